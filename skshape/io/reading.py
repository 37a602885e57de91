"""One way in for files, folders and masks."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
from tqdm import tqdm

from skshape.curves import MAX_VERTICES
from skshape.io.closure import settle_closure
from skshape.io.contents import (
    BlankError,
    Contents,
    NotShapesError,
    OneOrSeveralError,
    SpecimenTableError,
)
from skshape.io.formats import IMAGE_SUFFIXES, SUFFIXES, read_file
from skshape.io.gathering import gather_shapes
from skshape.io.limits import check_limit
from skshape.io.options import Column, ReadOptions
from skshape.io.raster.masks import read_mask
from skshape.io.raster.pairs import find_photographs_with_masks
from skshape.io.shapes import Shapes
from skshape.io.sources import Source, list_sources
from skshape.io.text import TEXT_SUFFIXES
from skshape.parameters import check_option
from skshape.threads import batches, run_each

_FILES_PER_STEP = 64


def read_shapes(
    source: Any,
    *,
    objects: str = "auto",
    background: str = "auto",
    keep_cut: bool = False,
    id_columns: Column | Sequence[Column] | None = None,
    label_column: Column | None = None,
    coordinate_columns: Sequence[Column] | None = None,
    y_direction: str = "auto",
    closed: bool | str = "auto",
    on_error: str = "raise",
    n_jobs: int | None = None,
    progress: bool = False,
) -> Shapes:
    """Read one curve per object: the outer boundary of its largest piece, with y up.

    Parameters
    ----------
    source : path, array or list of either
        A file, a folder with its subfolders, a pattern such as ``"leaves/*/*.png"``, or masks and
        label images in memory. Files may be images, long or wide tables, TPS, NTS, Cellpose's
        outlines, napari's shapes, ImageJ ROIs, COCO, labelme, VIA, YOLO, GeoJSON, SVG, or
        ``.trk`` and ``.tck`` streamlines. Text files may be gzipped.
    objects : {"auto", "largest", "pieces", "labels"}, default="auto"
        What an object is in a picture: its largest piece, each separate piece, or each value.
        ``"auto"`` judges each picture, and raises where it could be read either way.
    background : {"auto", "dark", "light"}, default="auto"
        Which side of a picture is not the object. ``"auto"`` judges by the border, and refuses
        a photograph whose background is not plain.
    keep_cut : bool, default=False
        Whether to keep the objects that the frame cuts, in a picture of many objects.
    id_columns : str, int or list of them, optional
        The columns of a table that together tell one curve from another, by name or by position
        counted from 0. With an empty list, each table is one curve.
    label_column : str or int, optional
        The column of a table, or the property of an annotation, that holds the classes.
    coordinate_columns : list of str or int, optional
        The columns of a table that hold x, y and perhaps z, in that order.
    y_direction : {"auto", "up", "down"}, default="auto"
        Which way y points in tables, TPS, NTS and GeoJSON. ``"down"``, as in pixel coordinates,
        negates y. ``"auto"`` is up, unless the file comes from a program whose y points down.
    closed : bool or "auto", default="auto"
        Whether the curves are outlines. ``"auto"`` follows the majority. If they are, lines that
        their file marks as open are left out and counted, or joined up if there is nothing
        else. If they are not, each outline is kept as a path that ends where it began.
    on_error : {"raise", "skip"}, default="raise"
        Whether an unreadable file stops the run, or is counted in ``left_out``.
    n_jobs : int, optional
        How many files to read at once. It never changes the result.
    progress : bool, default=False
        Whether to show a progress bar on standard error.

    Returns
    -------
    Shapes
        A record of ``curves``, ``labels``, ``names``, ``closed``, ``table``, ``landmarks`` and
        ``left_out``.

    Raises
    ------
    ValueError
        Naming the file that cannot be read and the cause, or if no curve is found.
    ImportError
        With the install command, if a format needs an extra that is missing.

    Examples
    --------
    >>> cells = np.zeros((20, 30), dtype=int)
    >>> cells[2:8, 2:12], cells[10:18, 15:25] = 1, 2
    >>> shapes = read_shapes(cells)
    >>> shapes
    <Shapes: 2 closed 2-D curves with 1 label>
    >>> shapes.names.tolist()
    ['mask-0:1', 'mask-0:2']
    >>> np.ptp(shapes.curves[0], axis=0)
    array([10.,  6.])
    """
    check_option(objects, "objects", ("auto", "largest", "pieces", "labels"))
    check_option(background, "background", ("auto", "dark", "light"))
    check_option(closed, "closed", ("auto", True, False))
    check_option(on_error, "on_error", ("raise", "skip"))
    check_option(keep_cut, "keep_cut", (True, False))
    check_option(y_direction, "y_direction", ("auto", "up", "down"))
    options = ReadOptions(
        objects,
        background,
        bool(keep_cut),
        _as_columns(id_columns),
        label_column,
        _as_columns(coordinate_columns),
        y_direction,
    )
    sources = list_sources(source)
    with tqdm(total=len(sources), desc="Reading", unit="file", disable=not progress) as bar:
        files = _read_all(sources, options, on_error, n_jobs, bar)
    return gather_shapes(sources, files, settle_closure(files, closed))


def _as_columns(columns: Column | Sequence[Column] | None) -> tuple[Column, ...] | None:
    if columns is None:
        return None
    return (columns,) if isinstance(columns, str | int) else tuple(columns)


def _read_all(
    sources: list[Source], options: ReadOptions, on_error: str, n_jobs: int | None, bar: tqdm
) -> list[Contents]:
    """Read annotations before images, so as to pass over the photographs that they describe."""
    results: dict[int, Contents | ValueError] = {}

    def read(indices: list[int], options: ReadOptions = options) -> None:
        for batch in batches(len(indices), _FILES_PER_STEP):
            chosen = indices[batch]
            done = run_each(_read_one, [sources[i] for i in chosen], options, n_jobs=n_jobs)
            for index, result in zip(chosen, done, strict=True):
                is_among_others = sources[index].is_listed or len(sources) > 1
                if isinstance(result, BlankError) and is_among_others:
                    is_text = sources[index].suffix in TEXT_SUFFIXES
                    result = _passed_over("empty files" if is_text else "blank pictures")
                elif isinstance(result, NotShapesError) and is_among_others:
                    result = Contents() if sources[index].is_named_like_a_note else result
                # The other files may yet show that it is a note, or a field of several objects.
                can_wait = is_among_others and isinstance(
                    result, NotShapesError | OneOrSeveralError
                )
                if isinstance(result, ValueError) and on_error == "raise" and not can_wait:
                    raise _name_file(sources[index], result) from result
                results[index] = result
            bar.update(len(chosen))

    read([index for index, source in enumerate(sources) if source.suffix not in IMAGE_SUFFIXES])
    annotated = {
        PureWindowsPath(picture).name.casefold()
        for result in results.values()
        if isinstance(result, Contents)
        for picture in result.pictures
    }
    for index, source in enumerate(sources) if annotated else ():
        name = Path(source.name.casefold())
        if not annotated.isdisjoint([name.name, name.stem]) and _may_be_photograph(source):
            results[index] = _passed_over("photographs with annotations")
    unread = {
        s.data: i for i, s in enumerate(sources) if i not in results and isinstance(s.data, Path)
    }
    for path in find_photographs_with_masks(list(unread)):
        results[unread[path]] = _passed_over("photographs with masks")
    read([index for index in range(len(sources)) if index not in results])
    bar.update(len(sources) - bar.n)
    if options.objects != "largest" and _are_fields(results.values()):
        sparse = [index for index, result in results.items() if _is_unlike_a_field(result)]
        bar.total += len(sparse)
        read(sparse, options._replace(is_field=True))
    return _settle_errors(sources, [results[index] for index in range(len(sources))], on_error)


def _may_be_photograph(source: Source) -> bool:
    return source.suffix in IMAGE_SUFFIXES or source.suffix not in SUFFIXES


def _are_fields(results: Iterable[Contents | ValueError]) -> bool:
    """Tell whether most pictures hold several objects, as the fields of a microscope do."""
    votes = [vote for file in results if isinstance(file, Contents) for vote in file.hold_several]
    return 2 * sum(votes) > len(votes)


def _is_unlike_a_field(result: Contents | ValueError) -> bool:
    if isinstance(result, Contents):
        return not all(result.hold_several)
    return isinstance(result, OneOrSeveralError)


def _read_one(source: Source, options: ReadOptions) -> Contents | ValueError:
    if source.is_listed and source.suffix not in SUFFIXES:
        return _passed_over("files of other formats")
    try:
        if isinstance(source.data, Path):
            contents = read_file(source.data, options)
            return contents if source.suffix in IMAGE_SUFFIXES else _check_objects(contents)
        return read_mask(source.data, options)
    except (ImportError, MemoryError):
        raise
    except ValueError as error:
        return error
    except Exception as error:  # each format's library has its own ways to fail on damage
        failure = ValueError(f"it cannot be read ({type(error).__name__}: {error}).")
        failure.__cause__ = error
        return failure


def _passed_over(reason: str) -> Contents:
    return Contents(left_out=Counter({reason: 1}))


def _check_objects(contents: Contents) -> Contents:
    """Check a file's curves, leave out those that are one point, and make their ids unique."""
    kept = []
    for found in contents.objects:
        vertices = found.vertices = np.ascontiguousarray(found.vertices, dtype=np.float64)
        check_limit(len(vertices), MAX_VERTICES, "vertices in one curve")
        if not np.isfinite(vertices).all():
            raise ValueError(f"object {found.id} has NaN or infinity among its coordinates.")
        if len(vertices) > 1 and (vertices[1:] != vertices[:-1]).any():
            kept.append(found)
    contents.left_out["points"] += len(contents.objects) - len(kept)
    contents.objects = kept
    if len(uses := Counter(found.id for found in kept)) < len(kept):
        for number, found in enumerate(kept, start=1):
            found.id += f"#{number}" if uses[found.id] > 1 else ""
    return contents


def _name_file(source: Source, error: ValueError) -> ValueError:
    where = source.data if isinstance(source.data, Path) else source.name
    cure = ' To read the other files, pass on_error="skip".' if source.is_listed else ""
    return ValueError(f"{where}: {' '.join(str(error).split())}{cure}")


def _settle_errors(
    sources: list[Source], results: list[Contents | ValueError], on_error: str
) -> list[Contents]:
    """Count or raise the errors. A file without shapes is a note if no file like it has any."""
    pairs = list(zip(sources, results, strict=True))
    in_use = {s.suffix for s, result in pairs if isinstance(result, Contents) and result.objects}
    files = []
    for source, result in pairs:
        if isinstance(result, Contents):
            files.append(result)
        elif isinstance(result, SpecimenTableError) and in_use:
            files.append(_passed_over("tables of specimens"))
        elif isinstance(result, NotShapesError) and in_use and source.suffix not in in_use:
            files.append(_passed_over("files without shapes"))
        elif on_error == "skip":
            files.append(_passed_over(f"unreadable: {' '.join(str(result).split()).rstrip('.')}"))
        else:
            raise _name_file(source, result) from result
    return files
