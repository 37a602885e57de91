import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import average_precision_score

from skshape.metrics import bulls_eye, mean_average_precision, precision_at_k


def test_mean_average_precision_matches_scikit_learn(rng):
    queries, gallery, distances = rng.integers(0, 3, 6), np.arange(20) % 3, rng.random((6, 20))
    expected = [
        average_precision_score(gallery == q, -d) for q, d in zip(queries, distances, strict=True)
    ]
    assert_allclose(
        mean_average_precision(queries, gallery, np.argsort(distances)), np.mean(expected)
    )


def test_leaving_one_out_does_not_count_the_query():
    labels = list("aab")
    assert (
        mean_average_precision(labels, labels, [[1, 2], [2, 0], [0, 1]], leave_one_out=True) == 0.75
    )


def test_bulls_eye_looks_twice_as_deep_as_each_class_is_large():
    gallery = list("abbccc")
    assert bulls_eye(list("ab"), gallery, [[1, 2, 0, 3], [3, 4, 0, 1]]) == (0 + 0.5) / 2


def test_a_ranking_that_is_too_short_or_is_distances_is_refused():
    with pytest.raises(ValueError, match="needs 10 neighbours"):
        precision_at_k([0], [0, 1], [[0, 1]])
    with pytest.raises(ValueError, match="argsort"):
        bulls_eye([0], [0, 1], [[0.1, 0.2]])
