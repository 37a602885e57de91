import numpy as np
import pyefd
import pytest
from numpy.testing import assert_allclose

from benchmarks.data import scramble
from skshape import EllipticFourierTransformer
from tests.figures import CIRCLE, SQUARE, flowers

X = scramble(flowers(4)[0])


def by_pyefd(outline, **options):
    return pyefd.elliptic_fourier_descriptors(np.vstack([outline, outline[:1]]), 20, **options)


def test_raw_coefficients_and_their_outlines_are_those_of_pyefd():
    transformer = EllipticFourierTransformer(normalize=False)
    features = transformer.fit_transform(X)
    assert_allclose(features, [by_pyefd(outline).ravel() for outline in X], atol=1e-10)
    theirs = pyefd.reconstruct_contour(by_pyefd(X[0]), num_points=51)[:-1]
    assert_allclose(transformer.inverse_transform(features, 50)[0], theirs, atol=1e-10)


def test_normalised_coefficients_are_those_of_pyefd():
    theirs = np.array([by_pyefd(outline, normalize=True).ravel() for outline in X])
    theirs *= theirs[:, :1]  # pyefd turns some outlines half round, to a1 = -1
    assert_allclose(EllipticFourierTransformer(start="first").fit_transform(X), theirs, atol=1e-10)
    alone = [EllipticFourierTransformer().fit_transform([outline])[0] for outline in X]
    assert_allclose(alone, theirs, atol=1e-10)


@pytest.mark.parametrize("outline", [X[0], SQUARE], ids=["flower", "square"])
def test_copies_of_an_outline_face_one_way_wherever_they_start(outline):
    features = EllipticFourierTransformer().fit_transform(scramble([outline] * 12))
    assert_allclose(features, features[[0] * 12], atol=1e-9)


def test_size_can_be_kept():
    transformer = EllipticFourierTransformer(1, normalize_size=False)
    assert_allclose(transformer.fit_transform([3 * CIRCLE]), [[3, 0, 0, 3]], atol=1e-3)


@pytest.mark.parametrize(
    ("outline", "message"),
    [(np.pad(CIRCLE, [(0, 0), (0, 1)]), "planar"), (np.vstack([CIRCLE] * 2), "twice round")],
)
def test_outlines_without_coefficients_are_refused(outline, message):
    with pytest.raises(ValueError, match=message):
        EllipticFourierTransformer().fit([outline])
