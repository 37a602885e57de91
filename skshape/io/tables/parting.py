"""Part the rows of a long table into curves.

Columns that are named as ids or classes part curves, and so does a point number that starts
again. Any other column, and any row that is not a point, only marks a place. It parts curves if
the points jump there or have come back round.
"""

import itertools
import math

import numpy as np
import pandas as pd

from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.io.closure import edge_lengths
from skshape.io.tables.plausibility import JUMP, RETURN, coarseness, rank_reading
from skshape.io.tables.roles import Roles
from skshape.io.tables.rows import Rows, TextColumn

_SAMPLED = 50


def find_keys(rows: Rows, roles: Roles) -> list[int]:
    """Give the id columns, less those that turn out to number the points."""
    keys = [index for index in roles.ids if not _changes_often(rows.columns[index].codes)]
    for index in sorted(set(roles.ids) - set(keys)):
        if rows.is_own or _is_interleaved(rows.numbers, rows.columns[index].codes):
            keys.append(index)
    return sorted(keys)


def _changes_often(codes: np.ndarray) -> bool:
    return not _is_sparse(codes) and 2 * int((codes[1:] != codes[:-1]).sum()) > len(codes)


def _is_sparse(codes: np.ndarray) -> bool:
    """Tell whether a column is filled in only at the top of each block."""
    is_filled = codes != 0
    return bool(is_filled.any() and not (is_filled[1:] & is_filled[:-1]).any())


def _is_interleaved(points: FloatArray, codes: np.ndarray) -> bool:
    """Tell whether rows with the same value make better curves than the rows in their order."""
    if 2 * len(np.unique(codes)) > len(codes):
        return False
    grouped = [points[codes == code] for code in pd.unique(codes)[:_SAMPLED] if code]
    starts = np.flatnonzero(codes == codes[0])[1 : _SAMPLED + 1]
    in_order = np.split(points, starts)[:_SAMPLED]
    ranks = [
        (rank_reading(curves), -coarseness(curves)) if max(map(len, curves)) > 2 else (-1, 0.0)
        for curves in (grouped, in_order)
    ]
    return ranks[0] > ranks[1]


def fill_down(codes: np.ndarray, starts: BoolArray | None = None) -> np.ndarray:
    """Give each blank the code above it, except on the rows that are ``starts``."""
    is_given = codes != 0 if starts is None else (codes != 0) | starts
    return codes[np.maximum.accumulate(np.arange(len(codes)) * is_given)]


def id_codes(column: TextColumn) -> np.ndarray:
    """Give the id of every row, also where it is written only at the top of its block."""
    return fill_down(column.codes) if _is_sparse(column.codes) else column.codes


def group_rows(rows: Rows, keys: list[int], labels: list[int]) -> list[IntArray]:
    """Gather the rows that have the same ids and class, wherever they stand."""
    groups = np.zeros(len(rows.lines), np.int64)
    for index in [*keys, *labels]:
        codes = id_codes(rows.columns[index])
        if index in labels and keys and not codes.all():  # a class given on some rows of a curve
            starts = np.diff(groups, prepend=-1) != 0
            codes = fill_down(codes, starts)
            codes = fill_down(codes[::-1], np.roll(starts, -1)[::-1])[::-1]
        groups = pd.factorize(groups * len(rows.columns[index].texts) + codes)[0]
    order = np.argsort(groups, kind="stable").astype(np.int32)
    return np.split(order, np.cumsum(np.bincount(groups))[:-1])


def sort_by_counter(rows: Rows, roles: Roles, groups: list[IntArray]) -> list[IntArray]:
    """Put each curve's points in the order of their numbers, as after a merge or a sort."""
    for index in roles.counters:
        values = _as_numbers(rows.columns[index])
        if values is not None and not np.isnan(values).any():
            if all((np.diff(values[group]) > 0).all() for group in groups):
                return groups
            if all(len(np.unique(values[group])) == len(group) for group in groups):
                return [group[np.argsort(values[group])] for group in groups]
    return groups


def _as_numbers(column: TextColumn) -> FloatArray | None:
    try:
        values = [float(text.replace(",", ".") or "nan") for text in column.texts]
    except ValueError:
        return None
    return np.array(values)[column.codes]


def part_groups(rows: Rows, roles: Roles, groups: list[IntArray]) -> list[IntArray]:
    """Cut the groups at the marks that part curves, and put the curves in the file's order."""
    order = np.concatenate(groups)
    # Each array of truth values below speaks of the step from a row in this order to the next.
    is_cut = np.zeros(len(order) - 1, bool)
    is_cut[np.cumsum([len(group) for group in groups[:-1]], dtype=int) - 1] = True
    marks = []
    for index, column in rows.columns.items():
        codes = column.codes[order]
        if _is_sparse(column.codes):
            marks.append(codes[1:] != 0)
            is_cut |= marks[-1] & (index in roles.ids)
        elif 3 * ((changes := codes[1:] != codes[:-1]) & ~is_cut).sum() < len(codes):
            marks.append(changes)
        else:
            values = _as_numbers(column)
            values = codes.astype(float) if values is None else values[order]
            if (rises := values[1:] > values[:-1]).mean() >= 0.5:
                marks.append(~rises & np.append(rises[1:], False))
                is_named = index in (*roles.counters, *roles.ids)
                is_cut |= marks[-1] & is_named & (values[1:] == np.nanmin(values))
    if rows.numbers.shape[1] == 3 and 3 * (
        slices := np.diff(rows.numbers[order, 2]) != 0
    ).sum() < len(order):
        marks.append(slices)
    skips = np.diff(rows.lines[order])
    is_gap = skips > np.quantile(skips[~is_cut], 0.6) if not is_cut.all() else is_cut
    is_marked = np.logical_or.reduce([is_gap, *marks]) & ~is_cut
    if is_marked.any():
        points = rows.numbers[order]
        has_jumped, has_returned = _find_breaks(points, is_cut, is_marked)
        is_break = has_jumped | has_returned

        def is_mostly(evidence: BoolArray, places: BoolArray) -> bool:
            return bool(2 * (places & evidence).sum() >= max(1, (places & ~is_cut).sum()))

        # A column parts curves at all its changes or at none. A separating row is judged alone,
        # but needs a jump if most are strays, and only a turn if most stand between open lines.
        is_parting = is_break if is_mostly(is_break, is_gap) else has_jumped
        if is_mostly(has_jumped & ~has_returned, is_gap) and (is_gap & has_jumped).sum() >= 3:
            is_parting = is_parting | _find_turns(points, is_gap)
        chosen = [places for places in marks if is_mostly(is_break, places)]
        is_cut = np.logical_or.reduce([is_cut, is_gap & is_parting, *chosen])
    return sorted(np.split(order, np.flatnonzero(is_cut) + 1), key=lambda part: part.min())


def _find_breaks(points: FloatArray, is_cut: BoolArray, is_marked: BoolArray) -> BoolArray:
    """Find the marked steps across which the points jump, and those before which they return."""
    edges = edge_lengths(points)
    evidence = np.zeros((2, len(edges)), bool)
    plain = np.append(np.where(is_cut | is_marked, 0, edges), 0)
    travelled = np.concatenate([[0], np.cumsum(plain)])
    stops = np.append(np.flatnonzero(is_cut | is_marked), len(edges))
    cuts = np.append(np.flatnonzero(is_cut), len(edges))
    ends = cuts[np.searchsorted(cuts, stops)].tolist()
    longest_before = np.maximum.reduceat(plain, np.append(0, stops[:-1] + 1)).tolist()
    start, longest = 0, 0.0
    for place, (step, following) in enumerate(itertools.pairwise(stops.tolist())):
        longest, end = max(longest, longest_before[place]), ends[place]
        if step < end:
            gap = math.dist(points[start], points[step])
            has_jumped = edges[step] > JUMP * max(longest, longest_before[place + 1]) > 0
            length = travelled[step] - travelled[start]
            has_returned = gap <= np.clip(RETURN * longest, 0.05 * length, 0.72 * length)
            # Points that only close the gap belong to this outline.
            ahead = end if gap <= longest else following
            goes_on = ahead - step >= 3 and travelled[ahead] - travelled[step] > 1.3 * gap
            evidence[0, step] = has_jumped and start < step and (has_returned or step < end - 1)
            evidence[1, step] = has_returned and goes_on and step - start >= 2
        if step == end or evidence[:, step].any():
            start, longest = step + 1, 0.0
    return evidence


def _find_turns(points: FloatArray, is_gap: BoolArray) -> BoolArray:
    """Find the gaps at which the points do not go straight on."""
    is_turn = np.zeros(len(is_gap), bool)
    for step in np.flatnonzero(is_gap[2:-2]) + 2:
        moves = np.diff(points[step - 1 : step + 3], axis=0)
        lengths = np.linalg.norm(moves, axis=1)
        goes_on = (moves[1:] * moves[:-1]).sum(axis=1) >= 0.5 * lengths[1:] * lengths[:-1]
        is_turn[step] = not goes_on.all()
    return is_turn


def split_at_counts(points: FloatArray) -> list[IntArray]:
    """Split where a row that counts the points heads each curve, as in MATLAB's contour matrix."""
    for column in (1, 0) if points.shape[1] == 2 else ():
        parts: list[IntArray] = []
        row = 0
        while row < len(points):
            count = points[row, column]
            if count % 1 or not 3 <= count < len(points) - row:
                break
            parts.append(np.arange(row + 1, row + 1 + int(count)))
            edges = edge_lengths(points[row : parts[-1][-1] + 1])
            if edges[0] < JUMP * edges[1:].max():
                break
            row += 1 + int(count)
        else:
            return parts
    return []
