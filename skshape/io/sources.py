"""List what there is to read, and name and label it."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from skshape.io.text import format_suffix

_CLUTTER = re.compile(
    r"\.|~\$|__MACOSX$|__pycache__$|thumbs\.db$|desktop\.ini$"
    r"|(read_?me|licen[cs]e|copying|citation|changelog)([^.]*\.(txt|md|rst)|$)",
    re.IGNORECASE,
)
_TRAILING_NUMBER = re.compile(r"[\s_.-]*(\(\d+\)|\d+)$")


@dataclass(slots=True)
class Source:
    """A file or an array to read."""

    data: Path | np.ndarray
    name: str
    subfolder: str = ""
    is_listed: bool = False
    """Whether it was found in a folder, and not asked for by name."""

    @property
    def suffix(self) -> str:
        """The suffix in lower case, which is empty for an array."""
        return format_suffix(self.data) if isinstance(self.data, Path) else ""

    @property
    def label(self) -> str:
        """The label of its objects, unless they have their own."""
        stem = self.data.stem if isinstance(self.data, Path) else self.name
        return self.subfolder or _TRAILING_NUMBER.sub("", stem) or stem


def is_clutter(name: str) -> bool:
    """Tell the files that systems and authors leave beside data."""
    return bool(_CLUTTER.match(name))


def list_sources(source: Any) -> list[Source]:
    """Expand a path, an array or a list of either. Files that share a name keep their folders."""
    sources: list[Source] = []
    for index, item in enumerate(_as_items(source)):
        if not isinstance(item, str | os.PathLike):
            sources.append(_from_array(item, f"mask-{index}"))
        elif (path := Path(item).expanduser()).is_dir():
            sources += _walk(path, "", set())
        elif path.exists():
            sources.append(Source(path, path.name))
        else:
            raise FileNotFoundError(f"There is no file or folder {item}.")
    files = [source for source in sources if isinstance(source.data, Path)]
    if max(Counter(file.name for file in files).values(), default=1) > 1:
        paths = [Path(os.path.abspath(str(file.data))) for file in files]
        root = os.path.commonpath([path.parent for path in paths])
        for file, path in zip(files, paths, strict=True):
            file.name = path.relative_to(root).as_posix()
    return sources


def _as_items(source: Any) -> list[Any]:
    if isinstance(source, str | os.PathLike) or not np.iterable(source):
        return [source]
    if hasattr(source, "__array__") and np.asarray(source).dtype.kind not in "OU":
        array = np.asarray(source)
        is_stack = array.ndim > 3 or (array.ndim == 3 and array.shape[2] not in (1, 3, 4))
        return list(array) if is_stack else [array]
    items = list(source)
    is_rows = items and isinstance(items[0], list | tuple) and np.ndim(items[0]) == 1
    return [items] if is_rows else items


def _from_array(item: Any, name: str) -> Source:
    array = np.asarray(item)
    if array.ndim == 2 and array.shape[1] in (2, 3) and len(np.unique(array)) > 2:
        raise ValueError(
            f"{name} has shape {array.shape}, like a curve and not a mask. "
            "Curves need no reading: give them to the estimator as they are."
        )
    return Source(array, name)


def _walk(folder: Path, subfolder: str, above: set[Path]) -> Iterator[Source]:
    """List a folder in natural order, following links except those that lead back up."""
    if (real := folder.resolve()) in above:
        return
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: _natural_key(entry.name))
    for entry in entries:
        if is_clutter(entry.name):
            continue
        if entry.is_dir():
            inner = f"{subfolder}/{entry.name}".lstrip("/")
            yield from _walk(folder / entry.name, inner, above | {real})
        elif entry.is_file() or entry.is_symlink():
            yield Source(folder / entry.name, entry.name, subfolder, is_listed=True)


def _natural_key(name: str) -> tuple[list[Any], str]:
    parts: list[Any] = re.split(r"(\d+)", name.casefold())
    parts[1::2] = map(int, parts[1::2])
    return parts, name
