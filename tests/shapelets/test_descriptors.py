import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

from skshape.curves import sample_curves
from skshape.shapelets.descriptors import Describer, lobe_filters, make_resolutions
from skshape.shapelets.pooling import learn_codebook
from tests.shapelets.shapes import KINDS, blob

COARSE, _, FINE = make_resolutions(258)


def sampled(rng, n_dims, closed, resolution=COARSE):
    return sample_curves([blob(rng, n_dims, closed)], resolution.n_points, closed=closed).points


def describe_slowly(points, resolution, closed):
    count, n_dims = points.shape
    filters = lobe_filters(resolution.n_widths).reshape(2 * resolution.n_widths, -1)
    step = np.sqrt((np.diff(points, axis=0) ** 2).sum(axis=1).mean())
    points = np.pad(points, [(0, 0), (0, 3 - n_dims)])

    def point(index):
        end = min(max(index, 0), count - 1)
        return points[index % count] if closed else 2 * points[end] - points[2 * end - index]

    def soft(vector):
        return vector / np.hypot(np.linalg.norm(vector), 0.05)

    for index in range(0, count, resolution.stride):
        lags = np.arange(filters.shape[1]) - filters.shape[1] // 2
        vectors = filters @ [point(index + lag) for lag in lags] / step
        tangent = soft(vectors[2 * resolution.tangent_level + 1])
        axes = [tangent, np.cross([0, 0, 1], tangent)]
        if n_dims == 3:
            binormal = soft(np.cross(tangent, vectors[-2]))
            axes = [tangent, binormal, np.cross(binormal, tangent)]
        vectors = [*vectors, *[points[index]] * resolution.sees_layout]
        place = [2 * index / (count - 1) - 1] * (resolution.sees_layout and not closed)
        yield [*np.inner(vectors, axes).ravel(), *tangent[:n_dims], *place]


@pytest.mark.parametrize("resolution", [COARSE, FINE])
@pytest.mark.parametrize(("n_dims", "closed"), KINDS)
def test_descriptors_match_a_sum_at_each_point(n_dims, closed, resolution, rng):
    points = sampled(rng, n_dims, closed, resolution)
    describer = Describer(resolution, n_dims, closed, oriented=True, mirror=False, directed=False)
    expected = list(describe_slowly(points[0], resolution, closed))
    assert_allclose(describer.describe(points)[0], expected, atol=1e-6)


def test_filters_ignore_position_and_measure_the_step_of_a_line():
    filters = lobe_filters(4)
    assert_allclose(filters @ (5 + 2 * np.arange(filters.shape[2])), [[0, 2]] * 4, atol=1e-12)


@pytest.mark.parametrize(("n_dims", "closed"), KINDS)
def test_signs_are_those_of_reversing_and_reflecting(n_dims, closed, rng):
    points = sampled(rng, n_dims, closed)
    describer = Describer(COARSE, n_dims, closed, oriented=True, mirror=True, directed=False)
    descriptors, (reversal, reflection) = describer.describe(points), describer.signs()
    assert_allclose(describer.describe(points[:, ::-1])[:, ::-1], descriptors * reversal, atol=5e-3)
    reflected = points * [-1, 1, 1][:n_dims]
    assert_allclose(describer.describe(reflected), descriptors * reflection, atol=1e-6)


def test_features_are_log_distances_to_the_nearest_descriptor(rng):
    describer = Describer(COARSE, 3, closed=False, oriented=False, mirror=True, directed=False)
    descriptors = np.concatenate([describer.describe(sampled(rng, 3, False)) for _ in range(5)])
    codebook, features = learn_codebook(descriptors, describer, 9, np.random.RandomState(0), None)
    assert codebook.prototypes.shape[:2] == (4, 9)
    nearest = [
        np.min([cdist(curve * codebook.scales, form) for form in codebook.prototypes], axis=(0, 1))
        for curve in descriptors
    ]
    logs = np.log(np.array(nearest) + 0.1)
    logs -= logs.mean(axis=0)
    assert_allclose(features, logs / np.sqrt((logs**2).sum(axis=1).mean()), atol=1e-5)
