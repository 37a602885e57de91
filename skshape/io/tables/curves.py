"""Tables of x, y and perhaps z: long, with one row per point, or wide."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.curves import check_curve
from skshape.io.closure import edge_lengths
from skshape.io.contents import Contents, ReadObject, SpecimenTableError
from skshape.io.geography import find_centre, project
from skshape.io.options import ReadOptions, negate_y
from skshape.io.tables import parting, wide
from skshape.io.tables.columns import NAME_THEM, split_name
from skshape.io.tables.layout import is_remark
from skshape.io.tables.numbers import is_number
from skshape.io.tables.plausibility import (
    JUMP,
    alignment,
    begins_far_off,
    find_second_curve,
    find_second_loop,
    is_pixel_list,
)
from skshape.io.tables.properties import describe_curves
from skshape.io.tables.roles import Roles, find_roles
from skshape.io.tables.rows import Rows, not_a_number, read_rows
from skshape.io.tables.values import are_names

_SUMMARY_WORDS = {"centroid", "center", "centre", "area", "perimeter", "perim"}


def read_table(texts: Iterator[str], options: ReadOptions) -> Contents:
    """Read the curves of a table, given in blocks of whole lines."""
    rows = read_rows(texts, options)
    roles = find_roles(rows, options)
    if rows.coordinates.are_degrees and not rows.coordinates.is_wide:
        rows.numbers[:, 0] = np.unwrap(rows.numbers[:, 0], period=360)  # across the date line
    contents = Contents()
    read = _read_wide if rows.coordinates.is_wide else _read_long
    contents.objects = read(rows, roles, options, contents.left_out)
    if not rows.is_own:
        _drop_padding(contents.objects, contents.left_out)
    if rows.coordinates.are_degrees and (np.nanmax(np.abs(rows.numbers[:, 1])) <= 90):
        for found in filter(lambda found: len(found.vertices), contents.objects):
            degrees = found.vertices[:, :2]
            found.vertices[:, :2] = project(degrees, find_centre(degrees))
    if options.is_y_down(usually=rows.coordinates.is_y_down):
        for found in contents.objects:
            found.vertices = negate_y(found.vertices)
    return contents


def _read_long(
    rows: Rows, roles: Roles, options: ReadOptions, left_out: Counter[str]
) -> list[ReadObject]:
    is_guessed = options.id_columns is None
    if not rows.is_own and options.coordinate_columns is None:
        _refuse_specimens(rows)
    keys = parting.find_keys(rows, roles) if is_guessed else roles.ids
    parts = parting.group_rows(rows, keys, roles.labels if is_guessed or keys else [])
    if not rows.is_own:
        parts = _drop_lone_rows(rows, keys, parts, left_out)
        parts = parting.sort_by_counter(rows, roles, parts)
    counted = [] if rows.columns or not is_guessed else parting.split_at_counts(rows.numbers)
    if counted:
        parts = counted
        left_out["rows of level and count"] = len(counted)
    elif is_guessed:
        _check_first_row(rows)
        parts = parting.part_groups(rows, roles, parts)
    objects = describe_curves(rows, roles._replace(ids=keys), parts)
    for found, part in zip(objects, parts, strict=True):
        found.vertices = rows.numbers[part]
        if not rows.is_own:
            _check_points(found.vertices, lines := rows.lines[part])
            if is_guessed:
                _check_parting(found.vertices, lines, is_alone=len(parts) == 1)
    _count_other_rows(rows, parts, left_out)
    holes = [found for found in objects if found.properties.get("hole") is True]
    left_out["holes"] += len(holes)
    return [found for found in objects if found.properties.get("hole") is not True]


def _drop_padding(objects: list[ReadObject], left_out: Counter[str]) -> None:
    """Drop the zeros that bring curves to one length: a jump to the origin, where they stay.

    One point at the origin could be a corner, so it counts only where other curves have several.
    """
    padded = []
    for found in objects:
        if len(points := found.vertices) > 3 and not points[-1].any() and points[0].any():
            end = np.flatnonzero(points.any(axis=1))[-1] + 1
            edges = edge_lengths(points[: end + 1])
            if end >= 3 and edges[-1] > JUMP * edges[:-1].max():
                padded.append((found, end))
    if any(len(found.vertices) > end + 1 for found, end in padded):
        for found, end in padded:
            left_out["points at the origin that pad a curve"] += int(len(found.vertices) - end)
            found.vertices = found.vertices[:end]


def _refuse_specimens(rows: Rows) -> None:
    """Refuse a list of objects and their measurements, whose rows follow no curve."""
    n_rows = len(rows.lines)
    varied = [i for i, column in rows.columns.items() if 2 * len(column.texts) > n_rows + 2]
    is_named = any(
        len(texts := rows.columns[i].texts[1:]) == n_rows and are_names(texts)
        for i in varied
        if rows.header[i]
    )
    words = {w for i in (*varied, *rows.coordinates.columns) for w in split_name(rows.header[i])}
    least = 0.3 if words & _SUMMARY_WORDS or not rows.coordinates.is_named else -0.1
    if (is_named or words & _SUMMARY_WORDS) and alignment([rows.numbers]) < least:
        raise SpecimenTableError(
            f"its rows look like specimens, and not like the points of a curve. If it does have "
            f"coordinates: {NAME_THEM}"
        )


def _drop_lone_rows(
    rows: Rows, keys: list[int], groups: list[IntArray], left_out: Counter[str]
) -> list[IntArray]:
    """Count the ids that have one point. One within a curve, or with its id, is a slip."""
    lone = [int(group[0]) for group in groups if len(group) == 1]
    if not lone:
        return groups
    if 2 * len(lone) > len(rows.lines):
        raise SpecimenTableError(
            "most of its rows have an id or a class of their own, as in a list of specimens. If "
            "they are the points of one curve, pass id_columns=[]."
        )
    owners = np.empty(len(rows.lines), int)
    for number, group in enumerate(groups):
        owners[group] = number
    for row in lone:
        texts = [column.texts[column.codes[row]] for column in rows.columns.values()]
        is_inside = 0 < row < len(owners) - 1 and owners[row - 1] == owners[row + 1]
        ids = np.array([rows.columns[key].codes[max(row - 1, 0) : row + 2] for key in keys])
        shares_id = bool(keys) and (np.diff(ids) == 0).all(axis=0).any()
        if (is_inside or shares_id) and not is_remark(texts[0]):
            raise ValueError(
                f"line {rows.lines[row]}: no other row has its id and label, {texts[:6]}. Correct "
                "the row or remove it, or name the right columns with id_columns=."
            )
    left_out["points"] += len(lone)
    return [group for group in groups if len(group) > 1]


def _check_points(points: FloatArray, lines: IntArray) -> None:
    if len(points) >= 12 and is_pixel_list(points):
        raise ValueError(
            f"line {lines[0]}: it lists every pixel of a region, and not the points along its "
            "outline. Read the mask or the ROI that it came from."
        )
    _check_order(points, f"the curve at line {lines[0]}")


def _check_parting(points: FloatArray, lines: IntArray, *, is_alone: bool) -> None:
    if len(points) < 8:
        return
    if row := find_second_loop(points) or (find_second_curve(points) if is_alone else 0):
        raise ValueError(
            f"line {lines[row]}: the points seem to end one curve and begin another. Name the "
            "columns that tell the curves apart with id_columns=, or put an empty row between "
            "them. If the table is one curve, pass id_columns=[]."
        )


def _check_first_row(rows: Rows) -> None:
    """Refuse whole numbers above a table without a header, if they lie far from its points."""
    head = rows.numbers[:200]
    if (
        not any(rows.header)
        and len(head) >= 12
        and not np.any(head[0] % 1)
        and begins_far_off(head)
    ):
        raise ValueError(
            f"line {rows.lines[0]}: it lies far from the points below, and could be a title or a "
            "count. Remove it, or pass id_columns=[] if it is a point."
        )


def _check_order(points: FloatArray, name: str) -> None:
    if len(points) < 12 or (points == points[0]).all():
        return
    try:
        check_curve(points, closed=False, name=name)
    except ValueError as error:
        raise ValueError(
            f"{error} If the rows are pixels, read their picture. If the wrong columns were "
            "taken, pass coordinate_columns= and id_columns=."
        ) from None


def _count_other_rows(rows: Rows, parts: list[IntArray], left_out: Counter[str]) -> None:
    """Account for each row that is not a point. Between two curves it may be a title."""
    if not rows.others:
        return
    starts = {int(part[0]) for part in parts}
    for line, other in rows.others.items():
        following = int(np.searchsorted(rows.lines, line))
        words = other.text.replace(",", " ").replace(";", " ").split()
        is_between = following in starts or following == len(rows.lines)
        if other.kind == "damaged" or (other.kind == "heading" and following not in starts):
            raise not_a_number(line, other.cell)
        if other.kind == "missing":
            left_out["missing points"] += bool(other.cell) or not is_between
        elif other.kind == "title":
            is_data = sum(is_number(word.lstrip("#%/")) for word in words) >= 2
            is_note = is_between or is_remark(other.text)
            left_out["rows that are not points"] += is_data or not is_note


def _read_wide(
    rows: Rows, roles: Roles, options: ReadOptions, left_out: Counter[str]
) -> list[ReadObject]:
    points = wide.find_points(rows)
    names = [index for index in rows.columns if index not in roles.counters and rows.header[index]]
    has_ids = bool(options.id_columns) or any(i in (*roles.ids, *roles.labels) for i in names)
    if len(points) != len(rows.lines):
        objects = [ReadObject(points[0], None, "1")]
    elif rows.coordinates.n_dims and wide.are_side_by_side(points, has_ids):
        firsts = rows.coordinates.columns[:: rows.coordinates.n_dims]
        curves = wide.drop_missing(points.swapaxes(0, 1), left_out)
        objects = [
            ReadObject(curve, None, wide.name_pair(rows.header[index]) or str(number))
            for number, (curve, index) in enumerate(zip(curves, firsts, strict=True), start=1)
        ]
    else:
        objects = describe_curves(rows, roles, list(np.arange(len(points))[:, None]))
        for found, curve in zip(objects, wide.drop_missing(points, left_out), strict=True):
            found.vertices = curve
    for found in objects:
        _check_order(found.vertices, f"curve {found.id}")
    left_out["rows that are not points"] += sum(
        row.kind != "header" and not is_remark(row.text) for row in rows.others.values()
    )
    return objects
