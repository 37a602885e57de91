"""List what there is to read, and name and label it."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from skshape.io.text import format_suffix

_SYSTEM = re.compile(r"\.(?!\d)|~\$|(__MACOSX|__pycache__|thumbs\.db|desktop\.ini)$", re.IGNORECASE)
_NOTES = "read_?me|licen[cs]e|copying|citation|changelog"
_DOCUMENT = re.compile(rf"({_NOTES})([^.]*\.(md|rst))?$|read_?me[^.]*\.txt$", re.IGNORECASE)
_NOTE_OR_DATA = re.compile(
    rf"(({_NOTES})[^.\d]*|classes|labels|train|val|test)\.txt$", re.IGNORECASE
)
_TRAILING_NUMBER = re.compile(r"[\s_.-]*(\(\d+\)|\d+)$")
_SPLITS = {"train", "training", "test", "testing", "val", "valid", "validation"}


@dataclass(slots=True)
class Source:
    """A file or an array to read."""

    data: Path | np.ndarray
    name: str
    folder: str = ""
    """The folders that give its class, if any do."""
    is_listed: bool = False
    """Whether it was found in a folder or by a pattern, and not asked for by name."""
    suffix: str = field(init=False)
    """In lower case. It is empty for an array."""

    def __post_init__(self) -> None:
        self.suffix = format_suffix(self.data) if isinstance(self.data, Path) else ""

    @property
    def label(self) -> str:
        """The label of its objects, unless they have their own."""
        stem = self.name
        if isinstance(self.data, Path):
            is_packed = self.suffix != self.data.suffix.lower()
            stem = Path(self.data.stem).stem if is_packed else self.data.stem
        return self.folder or _TRAILING_NUMBER.sub("", stem) or stem

    @property
    def is_named_like_a_note(self) -> bool:
        """Whether it is a licence or the like, unless it turns out to hold curves."""
        return isinstance(self.data, Path) and bool(_NOTE_OR_DATA.match(self.data.name))


def is_clutter(name: str) -> bool:
    """Tell the files that systems and authors leave beside data."""
    return bool(_SYSTEM.match(name) or _DOCUMENT.match(name))


def list_sources(source: Any) -> list[Source]:
    """Expand a path, a pattern, an array or a list. Files that share a name keep their folders."""
    sources: list[Source] = []
    given: dict[tuple[str, ...], list[Source]] = {}
    items = _as_items(source)
    for index, item in enumerate(items):
        if not isinstance(item, str | os.PathLike):
            sources.append(_from_array(item, f"mask-{index}"))
            continue
        for path, is_match in _expand(item):
            if path.is_dir():
                folder, found = path, list(_walk(path, "", set()))
            elif (is_match or len(items) > 1) and is_clutter(path.name):
                continue
            else:
                folder, found = path.parent, [Source(path, path.name, is_listed=is_match)]
            given.setdefault(Path(os.path.abspath(folder)).parts, []).extend(found)
            sources += found
    for parts, name in _name_classes(list(given)).items():
        for file in given[parts]:
            file.folder = f"{name}/{file.folder}".strip("/")
    files = [source for source in sources if isinstance(source.data, Path)]
    if max(Counter(file.name for file in files).values(), default=1) > 1:
        paths = [Path(os.path.abspath(str(file.data))) for file in files]
        root = os.path.commonpath([path.parent for path in paths])
        for file, path in zip(files, paths, strict=True):
            file.name = path.relative_to(root).as_posix()
    return sources


def _expand(item: str | os.PathLike[str]) -> list[tuple[Path, bool]]:
    """Give a path or the matches of a pattern, each with whether it is a match."""
    if (path := Path(item).expanduser()).exists():
        return [(path, False)]
    matches = [Path(match) for match in glob.glob(str(path), recursive=True)]
    if not matches:
        raise FileNotFoundError(f"There is no file or folder {item}.")
    folders = {match for match in matches if match.is_dir()}
    return [
        (match, True)
        for match in sorted(matches, key=lambda match: list(map(_natural_key, match.parts)))
        if folders.isdisjoint(match.parents)
        and not any(map(_SYSTEM.match, set(match.parts) - set(path.parts)))
    ]


def _name_classes(folders: list[tuple[str, ...]]) -> dict[tuple[str, ...], str]:
    """Name the folders that were given by the last levels that tell them apart.

    There must be two beside their common parent. A split such as train and test is no class.
    """
    depth = _count_shared(folders)
    levels = {folder: folder[depth:] for folder in folders if folder[depth:]}
    tops = {parts[0].lower() for parts in levels.values()}
    if len(tops) > 1 and tops <= _SPLITS:
        levels = {folder: parts[1:] for folder, parts in levels.items()}
    distinct = set(levels.values())
    if len(distinct) < 2:
        return {}
    shared = _count_shared([parts[::-1] for parts in distinct])
    length = shared + 1
    while len({parts[-length:] for parts in distinct}) < len(distinct):
        length += 1
    return {folder: "/".join(parts[-length : -shared or None]) for folder, parts in levels.items()}


def _count_shared(paths: list[tuple[str, ...]]) -> int:
    """Count the first levels that all the paths have in common."""
    return len(list(takewhile(lambda level: len(set(level)) == 1, zip(*paths, strict=False))))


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
        if _SYSTEM.match(entry.name) if entry.is_dir() else is_clutter(entry.name):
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
