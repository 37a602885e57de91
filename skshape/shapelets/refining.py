"""Move overlapping shapelets off the dictionary's grid, together, to where they fit best.

For given positions and widths the coefficients follow by least squares, so Levenberg-Marquardt
steps are taken in position and log width alone (variable projection).

Signals are held as rows of samples, in pairs: the base, each atom's cosine and sine, the target's
coordinates, and then each atom's derivatives by position and by log width. Eliminating the base
and the atoms from the rows' Gram matrix leaves the error, its gradient and its curvature.
"""

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel
from skshape.shapelets.atoms import SLACK, Atom, wave

_N_BASE = _N_TARGET = 4  # rows, padded with zeros to whole pairs
_N_STEPS = 3
_HELD = 1e30  # the stiffness of a value that is pulled against its bound


@kernel
def _fill_rows(
    places: FloatArray, atom: Atom, closed: bool, rows: FloatArray, spans: IntArray
) -> None:
    """Write the atoms at ``places`` (position, width), and each pair's first sample and count."""
    n_atoms, n_points = len(places), rows.shape[1]
    n_steps = n_points if closed else n_points - 1
    for index in range(n_atoms):
        centre, width = places[index, 0] * n_steps, places[index, 1] * n_steps
        first = int(np.ceil(centre - (atom.reach + SLACK) * width))
        last = int(np.floor(centre + (atom.reach + SLACK) * width))
        if not closed:
            first, last = max(first, 0), min(last, n_points - 1)
        own, slopes = _N_BASE + 2 * index, _N_BASE + 2 * n_atoms + _N_TARGET + 4 * index
        for pair in (own, slopes, slopes + 2):
            spans[pair // 2, 0], spans[pair // 2, 1] = (
                first % n_points,
                min(last - first + 1, n_points),
            )
            for sample in range(n_points):
                rows[pair, sample] = rows[pair + 1, sample] = 0.0
        scale, sample = 1 / np.sqrt(places[index, 1]), first % n_points
        # At equal steps the Gaussian and the wave follow by multiplication alone.
        step, offset = 1 / width, (first - centre) / width
        bell, ratio = np.exp(-0.5 * offset * offset), np.exp(-step * (offset + 0.5 * step))
        shrink, turn = np.exp(-step * step), np.exp(1j * atom.frequency * step)
        phase = scale * np.exp(1j * atom.frequency * offset)
        for _ in range(first, last + 1):
            cosine, sine, cosine_slope, sine_slope = wave(
                offset, bell, phase.real, phase.imag, atom
            )
            rows[own, sample] += cosine
            rows[own + 1, sample] += sine
            rows[slopes, sample] -= cosine_slope
            rows[slopes + 1, sample] -= sine_slope
            rows[slopes + 2, sample] -= offset * cosine_slope + 0.5 * cosine
            rows[slopes + 3, sample] -= offset * sine_slope + 0.5 * sine
            offset, bell, ratio, phase = offset + step, bell * ratio, ratio * shrink, phase * turn
            sample = sample + 1 if sample + 1 < n_points else 0


@kernel
def _fill_gram(rows: FloatArray, spans: IntArray, n_rows: int, gram: FloatArray) -> None:
    """Write the upper triangle of the rows' mean products, visiting only where both are not 0."""
    n_points = rows.shape[1]
    for one in range(0, n_rows, 2):
        first, count = spans[one // 2, 0], spans[one // 2, 1]
        for other in range(one, n_rows, 2):
            a = b = c = d = 0.0
            for lap in range(-n_points, n_points + 1, n_points):
                start = max(first, spans[other // 2, 0] + lap)
                stop = min(first + count, spans[other // 2, 0] + spans[other // 2, 1] + lap)
                for step in range(start, stop):
                    sample = np.uint64(step if step < n_points else step - n_points)
                    a += rows[one, sample] * rows[other, sample]
                    b += rows[one, sample] * rows[other + 1, sample]
                    c += rows[one + 1, sample] * rows[other, sample]
                    d += rows[one + 1, sample] * rows[other + 1, sample]
            gram[one, other], gram[one, other + 1] = a / n_points, b / n_points
            gram[one + 1, other], gram[one + 1, other + 1] = c / n_points, d / n_points


@kernel
def _eliminate(gram: FloatArray, n_pivots: int, n_rows: int) -> None:
    """Eliminate the first rows of a symmetric matrix from the rest, in its upper triangle."""
    for pivot in range(n_pivots):
        for row in range(pivot + 1, n_rows):
            if gram[pivot, row] != 0:
                factor = gram[pivot, row] / gram[pivot, pivot]
                for column in range(np.uint64(row), np.uint64(n_rows)):
                    gram[row, column] -= factor * gram[pivot, column]


@kernel
def _substitute(gram: FloatArray, n_pivots: int, column: int, solution: FloatArray) -> None:
    """Solve the eliminated system whose right-hand side is ``column``."""
    for pivot in range(n_pivots - 1, -1, -1):
        rest = gram[pivot, column]
        for later in range(pivot + 1, n_pivots):
            rest -= gram[pivot, later] * solution[later]
        solution[pivot] = rest / gram[pivot, pivot]


@kernel
def _solve(
    rows: FloatArray,
    spans: IntArray,
    n_rows: int,
    ridge: float,
    gram: FloatArray,
    weights: FloatArray,
) -> float:
    """Write the ridge weights (n_dims, n_pivots) of the base and the atoms, and give their cost."""
    n_dims, n_pivots = weights.shape
    _fill_gram(rows, spans, n_rows, gram)
    for pivot in range(n_pivots):
        gram[pivot, pivot] += ridge if pivot >= _N_BASE else 1e-300
    _eliminate(gram, n_pivots, n_rows)
    cost = 0.0
    for axis in range(n_dims):
        _substitute(gram, n_pivots, n_pivots + axis, weights[axis])
        cost += gram[n_pivots + axis, n_pivots + axis]
    return cost


@kernel
def _fill_normal_equations(gram: FloatArray, weights: FloatArray, system: FloatArray) -> None:
    """Write the Gauss-Newton matrix of the moves, with the descent direction as a last column."""
    n_dims, n_pivots = weights.shape
    n_moves, slopes = len(system) - 1, n_pivots + _N_TARGET
    for one in range(n_moves):
        for other in range(one, n_moves + 1):
            system[one, other] = 0.0
        for axis in range(n_dims):
            for part in range(2):
                row, weight = slopes + 2 * one + part, weights[axis, _N_BASE + one // 2 * 2 + part]
                system[one, n_moves] += weight * gram[n_pivots + axis, row]
                for other in range(one, n_moves):
                    column, own = slopes + 2 * other, _N_BASE + other // 2 * 2
                    system[one, other] += weight * (
                        gram[min(row, column), max(row, column)] * weights[axis, own]
                        + gram[row, column + 1] * weights[axis, own + 1]
                    )


@kernel
def _propose(
    places: FloatArray,
    system: FloatArray,
    damping: float,
    widths: FloatArray,
    closed: bool,
    trial: FloatArray,
) -> None:
    """Write the places after one damped step, within the curve and the range of ``widths``."""
    n_moves = len(system) - 1
    damped, moves = np.empty((n_moves + 1, n_moves + 1)), np.empty(n_moves)
    for row in range(n_moves + 1):
        for column in range(row, n_moves + 1):
            damped[row, column] = system[row, column]
        damped[row, row] += damping
    for index in range(len(places)):
        pull = system[2 * index, n_moves]
        if not closed and places[index, 0] == (1.0 if pull > 0 else 0.0):
            damped[2 * index, 2 * index] = _HELD
        pull = system[2 * index + 1, n_moves]
        if places[index, 1] >= widths[-1] if pull > 0 else places[index, 1] <= widths[0]:
            damped[2 * index + 1, 2 * index + 1] = _HELD
    _eliminate(damped, n_moves, n_moves + 1)
    _substitute(damped, n_moves, n_moves, moves)
    for index in range(len(places)):
        position = places[index, 0] + moves[2 * index] * places[index, 1]
        trial[index, 0] = position % 1.0 if closed else min(max(position, 0.0), 1.0)
        width = places[index, 1] * np.exp(moves[2 * index + 1])
        trial[index, 1] = min(max(width, widths[0]), widths[-1])


@kernel
def _add_rows(rows: FloatArray, weights: FloatArray, sign: float, signal: FloatArray) -> None:
    for axis in range(len(weights)):
        for row in range(weights.shape[1]):
            weight = sign * weights[axis, row]
            for sample in range(rows.shape[1]):
                signal[axis, sample] += weight * rows[row, sample]


@kernel
def refine(
    residual: FloatArray,
    places: FloatArray,
    coefficients: FloatArray,
    base: FloatArray,
    widths: FloatArray,
    atom: Atom,
    closed: bool,
    ridge: float,
) -> FloatArray:
    """Refit some shapelets and the base, changing the first three arguments in place.

    ``residual`` is (n_dims, n_points), ``places`` (n_atoms, 2) holds positions and widths, and
    ``coefficients`` is (n_atoms, n_dims, 2). The error plus ``ridge`` times the energy never rises.
    Returns the shapelets (n_atoms, n_dims, n_points).
    """
    (n_dims, n_points), n_atoms = residual.shape, len(places)
    n_pivots = _N_BASE + 2 * n_atoms
    n_linear = n_pivots + _N_TARGET
    n_rows = n_linear + 4 * n_atoms
    rows, spans = np.zeros((n_rows, n_points)), np.zeros((n_rows // 2, 2), np.int64)
    gram, system = np.zeros((n_rows, n_rows)), np.zeros((2 * n_atoms + 1, 2 * n_atoms + 1))
    weights, trial = np.zeros((n_dims, n_pivots)), np.zeros((n_atoms, 2))
    _fill_rows(places, atom, closed, rows, spans)
    for axis in range(n_dims):
        for row in range(2 * n_atoms):
            weights[axis, _N_BASE + row] = coefficients[row // 2, axis, row % 2]
    _add_rows(rows, weights, 1.0, residual)
    for signals, first in ((base, 0), (residual, n_pivots)):
        for row in range(len(signals)):
            spans[(first + row) // 2, 1] = n_points
            for sample in range(n_points):
                rows[first + row, sample] = signals[row, sample]
    lowest = _solve(rows, spans, n_rows, ridge, gram, weights)
    is_current, damping = True, 0.1
    for step in range(_N_STEPS):
        if is_current:
            _fill_normal_equations(gram, weights, system)
        _propose(places, system, damping * max(lowest, 1e-14), widths, closed, trial)
        _fill_rows(trial, atom, closed, rows, spans)
        cost = _solve(
            rows, spans, n_rows if step + 1 < _N_STEPS else n_linear, ridge, gram, weights
        )
        is_current = cost < lowest
        damping *= 0.3 if is_current else 8.0
        if is_current:
            lowest = cost
            for index in range(n_atoms):
                places[index, 0], places[index, 1] = trial[index, 0], trial[index, 1]
    if not is_current:
        _fill_rows(places, atom, closed, rows, spans)
        _solve(rows, spans, n_linear, ridge, gram, weights)
    _add_rows(rows, weights, -1.0, residual)
    shapelets = np.zeros((n_atoms, n_dims, n_points))
    for axis in range(n_dims):
        for row in range(2 * n_atoms):
            coefficients[row // 2, axis, row % 2] = weight = weights[axis, _N_BASE + row]
            for sample in range(n_points):
                shapelets[row // 2, axis, sample] += weight * rows[_N_BASE + row, sample]
    return shapelets
