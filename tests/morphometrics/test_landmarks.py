"""Landmarks as anchors of the registration."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skshape import ProcrustesTransformer, TangentSpaceTransformer
from tests.figures import KINDS, flower


def marked(rng, vertices=(10, 45, 80, 110), count=8, **options):
    """Flowers, with landmarks at places that their shapes do not give away."""
    X = [flower(3, rng, n_vertices=200, **options) for _ in range(count)]
    return X, [curve[vertices + rng.integers(-8, 9, len(vertices))] for curve in X]


def assert_anchored(space, X, landmarks):
    points = space.register(X, landmarks).in_input_coordinates()
    assert_allclose(points[:, space.landmark_indices_], landmarks, atol=0.01)


@pytest.mark.parametrize("Space", [ProcrustesTransformer, TangentSpaceTransformer])
@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
@pytest.mark.parametrize("vertices", [(45,), (80, 20), (10, 45, 80, 110), (110, 80, 45, 10)])
def test_each_landmark_becomes_one_point_of_every_curve(Space, closed, n_dims, vertices, rng):
    X, landmarks = marked(rng, vertices, closed=closed, n_dims=n_dims)
    space = Space(closed=closed).fit(X[:6], landmarks=landmarks[:6])
    assert_anchored(space, X, landmarks)
    backwards = [curve[::-1] for curve in X]
    assert_allclose(space.transform(backwards, landmarks), space.transform(X, landmarks), atol=1e-3)
    assert np.linalg.norm(np.ptp(space.register(X, landmarks).points, axis=0)) < 0.7


def test_the_ends_of_directed_curves_may_be_landmarks_in_either_order(rng):
    X = marked(rng, closed=False)[0]
    for vertices, indices in ([0, 60, -1], [0, 63]), ([-1, 60, 0], [63, 0]):
        landmarks = [curve[vertices] for curve in X]
        space = ProcrustesTransformer(closed=False, directed=True).fit(X, landmarks=landmarks)
        assert space.landmark_indices_[::2].tolist() == indices
        assert_anchored(space, X, landmarks)


def test_landmarks_that_run_the_other_way_mark_a_mirror_image(rng):
    X, landmarks = marked(rng)
    X[2], landmarks[2] = X[2] * [-1, 1], landmarks[2] * [-1, 1]
    with pytest.raises(ValueError, match=r"landmarks\[2\] are out of order.*mirror=True"):
        ProcrustesTransformer().fit(X, landmarks=landmarks)
    found = ProcrustesTransformer(mirror=True).fit_register(X, landmarks)
    assert np.flatnonzero(found.mirrored).tolist() == [2]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda marks: marks * [[1], [0.5], [1], [1]], r"landmarks\[5\]\[1\] is off the curve"),
        (lambda marks: marks[[0, 2, 1, 3]], r"landmarks\[5\] are out of order"),
        (lambda marks: marks[[0, 1, 1, 3]], r"landmarks\[5\] are out of order.*distinct"),
        (lambda marks: marks[:3], r"landmarks\[5\] has 3 landmarks"),
        (lambda marks: marks * [[1], [1], [np.nan], [1]], r"landmarks\[5\]\[2\] is missing"),
        (lambda marks: None, r"landmarks\[5\] is None"),
        (lambda marks: [3, 50, 90, 120], r"landmarks\[5\] has shape \(4,\).*vertex numbers"),
    ],
)
def test_bad_landmarks_are_named_in_fit_and_in_transform(spoil, message, rng):
    X, landmarks = marked(rng)
    space = ProcrustesTransformer().fit(X, landmarks=landmarks)
    landmarks[5] = spoil(landmarks[5])
    for method in space.transform, space.fit:
        with pytest.raises(ValueError, match=message):
            method(X, landmarks=landmarks)


def test_fit_and_transform_must_have_the_same_landmarks(rng):
    X, landmarks = marked(rng)
    space = ProcrustesTransformer().fit(X, landmarks=landmarks)
    with pytest.raises(ValueError, match="fitted with landmarks"):
        space.transform(X)
    with pytest.raises(ValueError, match="has 3 landmarks, but had 4"):
        space.transform(X, [marks[:3] for marks in landmarks])
    with pytest.raises(ValueError, match="8 curves, but landmarks has 7"):
        space.transform(X, landmarks[:7])
    with pytest.raises(ValueError, match="fitted without landmarks"):
        space.fit(X).transform(X, landmarks)


def test_landmarks_are_routed_through_cross_validation(rng):
    """The classes differ in their landmarks alone."""
    pytest.importorskip("sklearn", "1.8", "its scorers do not pass metadata on to a Pipeline")
    (one, near), (other, far) = (marked(rng, (10, middle, 130), 10) for middle in (50, 90))
    with config_context(enable_metadata_routing=True):
        space = ProcrustesTransformer().set_fit_request(landmarks=True)
        steps = space.set_transform_request(landmarks=True), StandardScaler(), LogisticRegression()
        scores = cross_val_score(
            make_pipeline(*steps),
            one + other,
            [0] * 10 + [1] * 10,
            params={"landmarks": near + far},
        )
    assert scores.mean() == 1
