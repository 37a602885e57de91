import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import multivariate_normal
from sklearn.decomposition import PCA

from benchmarks.data import load, scramble, take
from skshape import SE3MarkovModel, TangentSpaceTransformer, se3
from skshape import pairwise_shape_distances as distances
from skshape.alignment import find_alignment
from skshape.curves import is_simple, signed_area
from skshape.datasets import load_glyphs
from skshape.markov.chain import fit_steps, leave_out
from tests.figures import CIRCLE, KINDS, flower, flowers, polar

every_kind = pytest.mark.parametrize(("closed", "n_dims"), KINDS)


def family(closed=True, n_dims=2, count=12, seed=0):
    return scramble(flowers(count, seed, closed=closed, n_dims=n_dims)[0][:count], closed=closed)


def misfit(curve, reference, **options):
    """The RMS gap between matched points, over the RMS radius."""
    found = find_alignment(curve, reference, **options)
    gaps = found.transform(found.points) - found.reference_points
    return np.sqrt(np.square(gaps).sum(axis=1).mean() / found.reference_points.var(axis=0).sum())


def assert_closed(curves):
    edges = np.linalg.norm(np.roll(curves, -1, axis=-2) - curves, axis=-1)
    assert (edges[..., -1] < 2 * edges[..., :-1].max(axis=-1)).all()


@every_kind
@pytest.mark.parametrize("mirror", [False, True])
def test_the_mean_of_copies_is_the_curve_itself(closed, n_dims, mirror, rng):
    curve = flower(3, rng, closed=closed, n_dims=n_dims)
    model = SE3MarkovModel(closed=closed, mirror=mirror).fit(scramble([curve] * 6, closed=closed))
    assert misfit(model.mean_shape_, curve, closed=closed) < 0.02
    assert len(model.modes_) == 0


def test_the_first_mode_is_the_planted_one(rng):
    def bean(amount):
        t = np.linspace(0, 2 * np.pi, 200, endpoint=False)
        return polar(1 + 0.3 * np.cos(t) ** 3 + 0.2 * np.sin(2 * t + 1) + amount * np.cos(4 * t))

    amounts = rng.normal(0.1, 0.02, 40)
    model = SE3MarkovModel().fit(scramble([bean(amount) for amount in amounts]))
    assert model.mode_variances_[0] > 0.7 * model.mode_variances_.sum()
    ends = model.shape_along_mode(0, [-2, 0, 2])
    truth = [bean(amounts.mean() + k * amounts.std()) for k in (-2, 0, 2)]
    assert distances(ends, truth).argmin(axis=1).tolist() in ([0, 1, 2], [2, 1, 0])
    assert_allclose(ends[1], model.mean_shape_)
    assert_closed(ends)


def test_modes_stop_short_of_crossing_themselves():
    model = SE3MarkovModel(n_points=128).fit(load_glyphs("E").curves)
    ends = np.sqrt(model.mode_variances_[0]) * np.outer([-2, 2], model.modes_[0])
    unmended = model._variation.chart.to_curves(ends)
    assert not all(is_simple(curve, closed=True) for curve in unmended)
    shapes = model.shape_along_mode(0, [-2, 2])
    assert all(is_simple(curve, closed=True) for curve in shapes)
    assert abs(shapes - unmended).max() < 0.25 * abs(model.mean_shape_ - unmended).max()


def test_the_mean_of_horses_is_as_near_to_them_as_the_most_central_horse(shared):
    X, y = load("mpeg7")
    horses = scramble(take(X, np.flatnonzero(y == "horse")))
    mean = SE3MarkovModel(n_points=128, mirror=True).fit(horses).mean_shape_
    central = distances(horses, mirror=True).sum(axis=1).min() / 19
    assert distances([mean], horses, mirror=True).mean() < central


@every_kind
def test_a_geodesic_runs_steadily_from_one_curve_to_the_other(closed, n_dims, rng):
    start, end = scramble(
        [flower(3, rng, closed=closed, n_dims=n_dims, noise=0.12) for _ in "ab"], closed=closed
    )
    path = SE3MarkovModel(closed=closed).fit([start]).geodesic(start, end, 5)
    assert max(misfit(path[0], start, closed=closed), misfit(path[-1], end, closed=closed)) < 0.05
    from_start, from_end = distances([start, end], path, closed=closed, n_points=512)
    assert (np.diff(from_start) > 0).all()
    assert (np.diff(from_end) < 0).all()


@every_kind
def test_samples_are_new_simple_members_of_the_class(closed, n_dims):
    X = family(closed, n_dims)
    model = SE3MarkovModel(closed=closed).fit(X)
    samples = model.sample(30, random_state=1)
    assert_array_equal(samples, model.sample(30, random_state=1))
    assert all(is_simple(curve, closed=closed) for curve in samples)
    real = np.median(np.sort(distances(X, closed=closed))[:, 1])
    assert 0.5 * real < np.median(distances(samples, X, closed=closed).min(axis=1)) < 2 * real
    if closed:
        assert_closed(samples)


def test_samples_face_as_the_mean_does():
    model = SE3MarkovModel(mirror=True).fit(family())
    for sample in model.sample(12):
        assert signed_area(sample) > 0
        assert_allclose(find_alignment(sample, model.mean_shape_).rotation, np.eye(2), atol=0.2)


def test_one_member_is_varied_and_not_copied(rng):
    curve = flower(4, rng)
    apart = distances(SE3MarkovModel().fit([curve]).sample(10), [curve])
    assert 0.03 < apart.min() < apart.max() < 0.4


def test_a_class_that_crosses_itself_says_so():
    t = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    model = SE3MarkovModel().fit(
        [np.column_stack([np.sin(t) + 0.3 * np.sin(t) ** 2, np.sin(2 * t)])]
    )
    with pytest.raises(ValueError, match=r"No simple curve.*simple=False"):
        model.sample()
    assert not is_simple(model.sample(simple=False)[0], closed=True)


def test_algorithm_2_draws_from_the_fitted_gaussians():
    model = SE3MarkovModel(n_points=12, closed=False, lags=(1,), n_components=1).fit(family(False))
    _, means, scatter = fit_steps(model.sample(4000, method="independent"), (1,), False)
    # The last point of an open curve shows no turn.
    assert_allclose(se3.embed(means)[:-1], model.step_means_[0, :-1], atol=0.01)
    expected = model.mixture_.chains[0].covariances[:-1]
    assert abs(scatter[:-1] / 4000 - expected).max() < 0.1 * expected.max()


def test_scores_are_gaussian_log_densities_in_space():
    X = family(False, 3)
    model = SE3MarkovModel(n_points=12, closed=False, n_components=1).fit(X)
    chain, [fit] = model.mixture_.chains[0], model.mixture_.fits(model._read(X[:1]))
    frames = se3.curve_to_frames(fit.aligned.points[0], closed=False)

    def score(roll):
        steps = se3.frames_to_steps(se3.roll_frames(frames, roll), closed=False, lags=model.lags_)
        pairs = zip(
            se3.log(steps, chain.means).reshape(-1, 6),
            chain.covariances.reshape(-1, 6, 6),
            strict=True,
        )
        return sum(multivariate_normal(cov=covariance).logpdf(r) for r, covariance in pairs)

    def bends(roll):
        return se3.frames_to_steps(se3.roll_frames(frames, roll), closed=False)[:, 1:3, 0]

    roll = np.arctan2((bends(np.pi / 2) * chain.bends).sum(), (bends(0.0) * chain.bends).sum())
    assert_allclose(model.score_samples(X[:1]), score(roll), rtol=1e-6)


def test_leaving_out_matches_a_refit(rng):
    vectors, model = (
        rng.normal(size=(8, 3)),
        SE3MarkovModel(n_components=1, shrinkage=0).fit(family(count=8)),
    )
    residual, other = vectors[0] - vectors.mean(axis=0), vectors[0] - vectors[1:].mean(axis=0)
    whole, rest = np.cov(vectors.T), np.cov(vectors[1:].T) * 6 / 7
    square, change = leave_out(
        model.mixture_.chains[0], residual @ np.linalg.solve(whole, residual)
    )
    assert_allclose(square, other @ np.linalg.solve(rest, other))
    assert_allclose(change, np.log(np.linalg.det(rest) / np.linalg.det(whole)) / 2)


def test_shares_add_up_and_point_at_the_oddity(rng):
    X = flowers(20)[0][:20]
    model, odd = SE3MarkovModel(n_components=1).fit(X[1:]), X[0].copy()
    odd[60:66] *= 1.35
    points, shares, log_likelihoods = model.explain([X[0], odd])
    assert_allclose(shares.sum(axis=1), model.mahalanobis([X[0], odd]))
    assert_allclose(log_likelihoods.sum(axis=1), model.score_samples([X[0], odd]))
    assert shares[1].sum() > 1.3 * shares[0].sum()
    assert np.linalg.norm(points[1, shares[1].argmax()] - odd[63]) < 0.45


def test_size_and_orientation_are_kept_when_they_count(rng):
    X = [5 * flower(3, rng) * [2, 1] for _ in range(8)]
    model = SE3MarkovModel(normalize_size=False, normalize_rotation=False).fit(X)
    for curve in model.mean_shape_, *model.sample(3), *model.sample(1, method="independent"):
        assert_allclose(np.ptp(curve, axis=0), np.ptp(X[0], axis=0), rtol=0.3)
    same, larger, turned = model.score_samples([X[0], 2 * X[0], X[0] @ [[0, 1], [-1, 0]]])
    assert same > max(larger, turned) + 100


@every_kind
@pytest.mark.parametrize("normalize", [True, False])
def test_tangent_vectors_give_their_curves_back(closed, n_dims, normalize):
    X = flowers(6, closed=closed, n_dims=n_dims)[0]
    space = TangentSpaceTransformer(
        closed=closed, normalize_size=normalize, normalize_rotation=normalize
    )
    vectors = space.fit_transform(X[:6])
    assert_allclose(vectors, space.transform(X[:6]))
    assert abs(vectors.mean(axis=0)).max() < 1e-3
    [new] = space.inverse_transform(space.transform([3 * X[6]]))
    assert misfit(new, X[6], closed=closed) < 0.08
    assert normalize or np.allclose(np.ptp(new, axis=0), 3 * np.ptp(X[6], axis=0), rtol=0.1)


def test_every_point_of_a_morphospace_is_a_closed_shape():
    X = [CIRCLE * [stretch, 1] for stretch in np.linspace(1.2, 3, 10)]
    space = TangentSpaceTransformer().fit(scramble(X))
    pca = PCA(2).fit(space.transform(X))
    assert abs(np.corrcoef(pca.transform(space.transform(X))[:, 0], np.arange(10))[0, 1]) > 0.95
    assert_closed(space.inverse_transform(pca.inverse_transform([[0.3, 0.1], [-0.2, -0.1]])))
