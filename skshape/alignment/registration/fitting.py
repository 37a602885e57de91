"""Find the mean of a sample by registering the curves with it until it stops moving."""

from typing import NamedTuple

import numpy as np
from joblib import effective_n_jobs

from skshape.alignment.comparison import Comparison, first_least
from skshape.alignment.registration.landmarks import choose_anchors
from skshape.alignment.registration.limbs import have_limbs
from skshape.alignment.registration.smoothing import SmoothCurves, low_pass, standardize
from skshape.alignment.registration.splines import even_positions, interpolate, read_curves
from skshape.alignment.registration.starts import (
    UPRIGHT_TURN,
    Hold,
    Starts,
    find_starts,
    turn_angles,
)
from skshape.alignment.registration.template import Template
from skshape.alignment.registration.upright import FIRM_HOLD, axes_agree, is_mixed, needed_hold
from skshape.alignment.registration.warps import with_directions
from skshape.arrays import FloatArray, IntArray
from skshape.parameters import check_option
from skshape.se3.motions import nearest_rotations
from skshape.threads import batches, run_each

_MOST_CURVES = 500  # that shape a template
_N_SEEDS = 3
_FEWEST_FOR_THREADS = 100  # curves; with fewer, a round is mostly Python, which threads fight over
_MOST_ROUNDS, _ROUNDS_AT_ONCE = 50, 3
_MOST_ELASTIC_ROUNDS = 8
_CHANCE = 4.0  # times the squared error: the asymmetry that is put down to chance
_TOLERANCE = 1e-4  # of a mean's size


def _by_centrality(curves: SmoothCurves) -> IntArray:
    """Sort curves from the most typical to the least, by what no pose or start changes."""
    radii = np.sqrt(np.einsum("cpi,cpi->cp", curves.guides, curves.guides))
    spectra = np.abs(np.fft.rfft(radii)[:, :12])
    distances = np.linalg.norm(spectra - spectra.mean(axis=0), axis=1)
    # Two curves are equally far from their mean, and copies of one shape differ only in pose.
    return np.lexsort((*curves.points[:, 0].T, spectra.sum(axis=1).round(6), distances.round(6)))


def _may_be_symmetric(template: Template) -> bool:
    comparison = template.comparison
    is_outline = comparison.closed and template.rigid_mean.shape[1] == 2
    is_free = comparison.align is not None and comparison.normalize_rotation
    return is_outline and is_free and not comparison.mirror and not len(template.anchors)


def _without_chance_asymmetry(mean: FloatArray, squared_error: float) -> FloatArray:
    """Shrink a mean towards its mirror image, as far as its sampling error explains the difference.

    Where specimens share no plan, as flakes do not, a chance lean of the mean would decide which
    way round some of them go, and another sample would decide otherwise. Any columns after the
    first two are directions.
    """
    comparison = Comparison(len(mean), True, "start", False, False, True, True)
    points = standardize(mean[:, :2])[0]
    starts = find_starts((points * [-1, 1])[None, ::-1], points, comparison, Hold())
    pairs = np.hsplit(mean[::-1], mean.shape[1] // 2)
    # The image is read backwards, so its directions are reversed as well as reflected.
    images = (pair * signs for pair, signs in zip(pairs, [(-1, 1), (1, -1)], strict=False))
    lean = (mean - np.hstack([starts.read(image[None], True)[0] for image in images])) / 2
    return mean - lean * min(_CHANCE * squared_error / (np.square(lean).sum() + 1e-300), 1)


class _Trial(NamedTuple):
    """A rigid mean on its way from one seed."""

    template: Template
    rounds_left: int = _MOST_ROUNDS
    misfit: float = np.inf  # the curves' mean


def _settle(trial: _Trial, guides: FloatArray, places: FloatArray | None) -> _Trial:
    """Iterate the rigid mean for a few rounds.

    A curve that fits nearly as well two ways round counts both ways. Otherwise each would hold
    the mean to the way that it first happened to fall.
    """
    template, n_rounds = trial.template, min(trial.rounds_left, _ROUNDS_AT_ONCE)
    for _ in range(n_rounds):
        starts = template.find_starts(guides, places, hedge=True)
        mean = standardize(starts.total(guides, template.comparison.closed))[0]
        held = starts.weights * (np.abs(turn_angles(starts.rotations)) <= UPRIGHT_TURN)
        if template.upright and held.any():  # it stands as the curves do on average
            mean = mean @ nearest_rotations(np.tensordot(held, starts.rotations, 1))
        change = np.linalg.norm(mean - template.rigid_mean)
        misfit = float(starts.weights @ starts.misfits / len(guides))
        was_slack = template.upright and template.hold.slack > 2 * misfit
        template = template._replace(rigid_mean=mean, hold=template.hold._replace(slack=misfit))
        if change < _TOLERANCE and not was_slack:
            return _Trial(template, 0, misfit)
    return _Trial(template, trial.rounds_left - n_rounds, misfit)


def _fit_rigid(
    blanks: list[Template], guides: FloatArray, places: FloatArray | None, n_jobs: int | None
) -> list[tuple[Template, float]]:
    """Settle each blank from each of the most central curves, and keep its mean that fits best."""
    closed, seeds = blanks[0].comparison.closed, guides[:_N_SEEDS]
    trials = []
    for blank in blanks:
        if places is not None:  # a seed must have its landmarks where the anchors are
            starts = blank._replace(rigid_mean=guides[0]).find_starts(guides[:1], places[:1])
            seeds = standardize(starts.read(guides[:1], closed) @ starts.rotations)[0]
        trials += [_Trial(blank._replace(rigid_mean=seed)) for seed in seeds]
    n_jobs = n_jobs if len(guides) >= _FEWEST_FOR_THREADS else 1
    # The trials take turns, since three would keep one of two workers idle for half of the time.
    while going := [rank for rank, trial in enumerate(trials) if trial.rounds_left]:
        going.sort(key=lambda rank: -trials[rank].rounds_left)
        del going[effective_n_jobs(n_jobs) :]
        done = run_each(_settle, [trials[rank] for rank in going], guides, places, n_jobs=n_jobs)
        for rank, trial in zip(going, done, strict=True):
            trials[rank] = trial
    groups = [trials[rows] for rows in batches(len(trials), len(seeds))]
    best = [own[first_least(np.array([100 * trial.misfit for trial in own]))] for own in groups]
    return [(trial.template, trial.misfit) for trial in best]


def _from_farthest_point(mean: FloatArray) -> FloatArray:
    """Start an outline where it lies farthest from its centre, such as at a tip."""
    squares = np.square(low_pass(mean[None], 8, True)[0]).sum(axis=1) * len(mean)
    at = int(first_least(-squares))
    before, here, after = squares.take([at - 1, at, at + 1], mode="wrap")
    shift = np.clip(0.5 * (after - before) / max(2 * here - before - after, 1e-5), -1, 1)
    positions = even_positions(len(mean), True) + (at + shift) / len(mean)
    return standardize(read_curves(mean[None], positions, True)[0])[0]


def _improve_warps(
    task: tuple[FloatArray, Starts, FloatArray | None], template: Template
) -> tuple[FloatArray, Starts, FloatArray]:
    return task[0], *template.find_warps(*task)


def _elastic_mean(fields: FloatArray, warps: FloatArray, template: Template) -> FloatArray:
    """Average warped curves, and space the mean's points so that the warps average to none."""
    closed, (n_curves, count, n_fields) = template.comparison.closed, fields.shape
    vectors = read_curves(fields, warps[:, :count], closed).reshape(n_curves, -1, n_fields // 2)
    if template.comparison.normalize_rotation:
        assert template.elastic_mean is not None
        rotations = nearest_rotations(template.elastic_mean.reshape(vectors.shape[1:]).T @ vectors)
        vectors = vectors @ rotations.swapaxes(1, 2) @ nearest_rotations(rotations.sum(axis=0))
    average, even = warps.mean(axis=0), np.linspace(0, 1, warps.shape[1])
    if closed:
        average, even = (np.r_[row[:-1] - 1, row[:-1], row + 1] for row in (average, even))
    centred = interpolate(even_positions(count, closed), average, even)
    mean = read_curves(vectors.mean(axis=0).reshape(1, count, -1), centred, closed)[0]
    if _may_be_symmetric(template):
        return _without_chance_asymmetry(mean, vectors.var(axis=0).sum() / n_curves)
    return mean


def _fit_elastic(
    template: Template, guides: FloatArray, places: FloatArray | None, n_jobs: int | None
) -> Template:
    """Iterate the elastic mean."""
    closed = template.comparison.closed
    tasks: list[tuple[FloatArray, Starts, FloatArray | None]] = [
        (
            guides[rows],
            template.find_starts(guides[rows], None if places is None else places[rows]),
            None,
        )
        for rows in batches(len(guides), 128)
    ]

    def read_fields() -> FloatArray:
        matched = [starts.read(some, closed) for some, starts, _ in tasks]
        return with_directions(np.concatenate(matched), closed)

    fields, has_limbs = read_fields(), places is None and have_limbs(guides)
    # The rigid mean blurs limbs, so there the curve that is nearest to it takes its place.
    nearest = first_least(100 * np.concatenate([starts.misfits for _, starts, _ in tasks]))
    mean = fields[nearest] if has_limbs else fields.mean(axis=0)
    for _ in range(_MOST_ELASTIC_ROUNDS):
        template = template._replace(elastic_mean=mean, has_limbs=has_limbs)
        tasks = run_each(_improve_warps, tasks, template, n_jobs=n_jobs)
        fields, previous = read_fields() if has_limbs else fields, mean
        mean = _elastic_mean(fields, np.concatenate([task[2] for task in tasks]), template)
        if np.linalg.norm(mean - previous) < 10 * _TOLERANCE * np.linalg.norm(mean):
            break
    return template._replace(elastic_mean=mean)


def fit_template(
    curves: SmoothCurves,
    comparison: Comparison,
    upright: bool | str = "auto",
    places: FloatArray | None = None,
    n_jobs: int | None = None,
) -> Template:
    """Find what a sample is to be registered with. The order of its curves changes nothing.

    The mean of an upright sample stands as the sample does. Another takes the pose of a central
    curve. ``places`` are the positions of any landmarks.
    """
    check_option(upright, "upright", ("auto", True, False))
    n_curves, _, n_dims = curves.guides.shape
    anchors = np.empty(0, int) if places is None else choose_anchors(places, comparison, n_dims)
    order = _by_centrality(curves)

    def spread(count: int) -> tuple[FloatArray, FloatArray | None]:
        rows = order[np.linspace(0, n_curves - 1, min(n_curves, count)).round().astype(int)]
        return curves.guides[rows], None if places is None else places[rows]

    some = spread(_MOST_CURVES)
    free = Template(comparison, False, Hold(), anchors, some[0][0], None, False)
    blanks = [free] if upright in ("auto", False) else []
    if axes_agree(some[0]) if upright == "auto" else upright:
        blanks.append(free._replace(upright=True, hold=Hold(FIRM_HOLD, slack=1.0)))
    fits = _fit_rigid(blanks, *some, n_jobs)
    template, misfit = fits[0] if len(fits) > 1 and is_mixed(fits[0][0], *some) else fits[-1]
    if _may_be_symmetric(template):
        mean = _without_chance_asymmetry(template.rigid_mean, 2 * misfit / len(some[0]))
        template = template._replace(rigid_mean=standardize(mean)[0])
    if comparison.closed and comparison.align is not None and places is None:
        template = template._replace(rigid_mean=_from_farthest_point(template.rigid_mean))
    if upright == "auto" and template.upright:
        template = template._replace(hold=needed_hold(template, *spread(4 * _MOST_CURVES)))
    if comparison.align == "elastic":
        return _fit_elastic(template, *some, n_jobs)
    return template
