import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

from benchmarks.data import scramble
from benchmarks.parts import match_types
from skshape.datasets.bodies import PLANTED_TRANSITIONS, make_grammar_bodies
from skshape.parts import PartDictionary

TRAIN, TEST = make_grammar_bodies(200, random_state=1), make_grammar_bodies(40, random_state=2)
SQUARE = [[0, 0], [1, 0], [1, 1], [0, 1]]


@pytest.fixture(scope="module")
def dictionary():
    return PartDictionary(n_part_types=4).fit(TRAIN.curves)


def test_planted_types_and_their_chain_are_recovered(dictionary):
    rand_index, error = match_types(dictionary, TEST, PLANTED_TRANSITIONS)
    assert rand_index > 0.9
    assert error < 0.08


def test_prototypes_are_the_planted_limbs(dictionary):
    prototypes = dictionary.prototypes_
    bases = np.linalg.norm(prototypes[:, -1] - prototypes[:, 0], axis=1)
    club, *_, spike = np.argsort(bases)
    assert bases[spike] / bases[club] == pytest.approx(0.24 / 0.11, rel=0.2)
    assert np.ptp(prototypes[club, :, 1]) > 1.5 * bases[club]
    assert (np.diff(dictionary.weights_) <= 0).all()


def test_counts_are_those_of_the_parse(dictionary):
    curves = [*TEST.curves[:8], SQUARE]
    counts = dictionary.transform(curves)
    assert_array_equal(
        counts, [np.bincount(t.types, minlength=4) for t in dictionary.parse(curves)]
    )
    assert_array_equal(counts.sum(axis=1), [*map(len, TEST.types[:8]), 0])
    assert_array_equal(counts, [dictionary.transform([curve])[0] for curve in curves])


def test_learning_ignores_pose_and_threads():
    model = PartDictionary(n_part_types=4)
    other = clone(model).set_params(n_jobs=2).fit(scramble(TEST.curves))
    assert_array_equal(model.fit_transform(TEST.curves), other.transform(TEST.curves))
    assert_allclose(model.prototypes_, other.prototypes_, atol=1e-8)


@pytest.mark.parametrize("curves", [[SQUARE], [TEST.curves[0]] * 3])
def test_too_few_parts_for_the_types_still_fit(curves):
    counts = PartDictionary(n_part_types=12).fit(curves).transform(TEST.curves[:2])
    assert counts.shape == (2, 12)
    assert_array_equal(counts.sum(axis=1), [len(types) for types in TEST.types[:2]])
