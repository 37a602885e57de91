"""Draw new curves from a chain."""

from collections.abc import Callable

import numpy as np
from scipy.ndimage import gaussian_filter1d

from skshape import se3
from skshape.alignment.correspondence import align_pair
from skshape.arrays import FloatArray, IntArray
from skshape.curves.redrawing import draw_simple_curves
from skshape.markov.chain import Chain
from skshape.markov.chart import Chart, fit_chart, principal_modes
from skshape.markov.mixture import Mixture
from skshape.threads import batches

Draw = Callable[[int, np.random.RandomState], FloatArray]
_PRIOR_TURN, _PRIOR_STRETCH, _PRIOR_REACH = 0.08, 0.03, 1 / 24
_LARGEST_LOOP = 0.02  # of the area, among the loops that are mended
_MOST_TRIES = 1000  # for each simple curve


def independent_steps(chain: Chain, mixture: Mixture) -> Draw:
    """Algorithm 2: each step is drawn alone, so an outline does not come back to its start."""
    if 1 not in mixture.lags:
        raise ValueError("method='independent' chains steps of lag 1. Refit with 1 among the lags.")
    lag, comparison = mixture.lags.index(1), mixture.comparison
    factors = np.linalg.cholesky(chain.covariances[:, lag])
    first = chain.means[0, mixture.lags.index(0)] if 0 in mixture.lags else None

    def draw(count: int, rng: np.random.RandomState) -> FloatArray:
        noise = np.einsum("sij,csj->csi", factors, rng.standard_normal((count, *factors.shape[:2])))
        frames = se3.steps_to_frames(se3.exp(noise, chain.means[:, lag]), first)
        curves = frames[:, : comparison.n_points, :-1, -1]
        curves = curves - curves.mean(axis=1, keepdims=True)
        if comparison.normalize_size:
            return curves
        centre, spread = np.log(chain.members.sizes).mean(), np.sqrt(chain.log_size_variance)
        return curves * rng.lognormal(centre, spread, (count, 1, 1))

    return draw


def _smooth_noise(chart: Chart, count: int, rng: np.random.RandomState) -> FloatArray:
    """Give vectors that bend and stretch a curve gently, as a class of one member might vary."""
    n_edges, n_dims = len(chart.rotations), chart.reference.shape[1]
    reach, mode = _PRIOR_REACH * n_edges, "wrap" if chart.comparison.closed else "reflect"
    noise = gaussian_filter1d(rng.standard_normal((count, n_edges, n_dims)), reach, 1, mode=mode)
    noise *= [_PRIOR_TURN] * (n_dims - 1) + [_PRIOR_STRETCH]
    noise *= np.sqrt(max(2 * np.sqrt(np.pi) * reach, 1) / n_edges)
    return np.pad(noise.reshape(count, -1), [(0, 0), (0, chart.n_features - n_edges * n_dims)])


def joint_steps(chain: Chain, mixture: Mixture, facing: FloatArray) -> Draw:
    """Draw all the steps at once, along the chain's principal modes, in the pose of ``facing``."""
    comparison = mixture.comparison
    chart = fit_chart(chain.members, comparison)
    pose = align_pair([chart.mean_shape, facing], comparison)
    order = np.arange(comparison.n_points)
    if pose.mirrored and comparison.closed:
        order = -order
    modes, variances = principal_modes(chart.to_vectors(chain.members))
    # Few members span few modes, and would only be copied, so the prior fills in.
    prior_share = 1 / (1 + (variances > 1e-6).sum()) ** 2
    modes *= np.sqrt((1 - prior_share) * variances)[:, None]

    def draw(count: int, rng: np.random.RandomState) -> FloatArray:
        along = rng.standard_normal((count, len(modes))) @ modes
        curves = chart.to_curves(along + np.sqrt(prior_share) * _smooth_noise(chart, count, rng))
        return curves[:, order] @ pose.rotation.T

    return draw


def draw_curves(
    draws: list[Draw], mixture: Mixture, count: int, simple: bool, rng: np.random.RandomState
) -> FloatArray:
    """Draw from the chains by their weights, and redraw curves that must be simple and are not."""

    def draw(rows: IntArray, attempt: int = 0) -> FloatArray:
        counts = rng.multinomial(len(rows), mixture.weights)
        curves = np.concatenate([each(n, rng) for each, n in zip(draws, counts, strict=True) if n])
        return curves[rng.permutation(len(rows))]

    def draw_simple(n_curves: int) -> FloatArray:
        curves, failed = draw_simple_curves(
            draw,
            n_curves,
            closed=mixture.comparison.closed,
            n_attempts=_MOST_TRIES,
            largest_loop=_LARGEST_LOOP,
        )
        if failed.any():
            raise ValueError(
                f"No simple curve could be drawn: {_MOST_TRIES} draws in a row crossed themselves. "
                "If this class does cross itself, pass simple=False."
            )
        return curves

    # One curve comes first, so that a class that always crosses itself is refused at once.
    sizes = [1, *(rows.stop - rows.start for rows in batches(count - 1, 1024))]
    return np.concatenate([draw_simple(n) if simple else draw(np.arange(n)) for n in sizes])
