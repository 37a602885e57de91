"""Pieces as queries to the classifier and the retriever."""

from copy import copy

import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal

import skshape
from skshape import MahalanobisShapeRetriever, SE3MarkovClassifier, pairwise_shape_distances
from skshape.alignment.partial.chords import _least_gaps
from skshape.retrieval import partial
from tests.pieces import arc, blob, fibre, moved, snapped

LINES = [np.linspace([0, 0], [3, 1], count) for count in (2, 100)]
LINES.append(LINES[1] + np.random.default_rng(0).normal(0, 0.003, (100, 2)))


@pytest.fixture(scope="module")
def outlines():
    """Give 32 training outlines of four classes, and 16 more."""
    rng = np.random.default_rng(0)
    plans, labels = rng.normal(0, 0.05, (4, 7, 2)) @ [1, 1j], np.arange(48) % 4
    curves = [moved(blob(rng, plans[label], 0.012), rng) for label in labels]
    return curves[:32], labels[:32], curves[32:], labels[32:]


@pytest.fixture(scope="module")
def classifier(outlines):
    return SE3MarkovClassifier(partial=True).fit(*outlines[:2])


@pytest.fixture(scope="module")
def retriever(outlines):
    return MahalanobisShapeRetriever(partial=True).fit(outlines[0])


def pieces_of(curves, rng):
    """Give halves either way round, and outlines with a straight break, in turn."""
    return [
        moved(snapped(c, rng.random(), 0.6) if k % 3 == 2 else arc(c, rng.random(), 0.5), rng)[
            :: 1 - 2 * (k % 2)
        ]
        for k, c in enumerate(curves)
    ]


def test_pieces_are_classified_and_familiar(classifier, outlines, rng):
    pieces = pieces_of(outlines[2], rng)
    assert classifier.score(pieces, outlines[3]) > 0.9
    assert np.median(classifier.predict_proba(pieces).max(axis=1)) > 0.9
    assert np.median(classifier.novelty(pieces)) < 0.8


def test_whole_queries_are_classified_as_before(classifier, outlines):
    plain = SE3MarkovClassifier().fit(*outlines[:2])
    familiar = [curve for curve in outlines[2] if plain.novelty([curve]) <= 0.5]
    assert_allclose(classifier.predict_proba(familiar), plain.predict_proba(familiar), atol=1e-6)
    assert_array_equal(classifier.predict(outlines[2]), plain.predict(outlines[2]))


def test_a_straight_line_tells_nothing_even_beside_squares(outlines):
    boxes = [np.array([[0, 0], [width, 0], [width, 1], [0, 1]]) for width in (3, 4, 5, 6)]
    X, y = outlines[0][:8] + boxes, [0] * 8 + [1] * 4
    classifier = SE3MarkovClassifier(partial=True).fit(X, y)
    assert_allclose(classifier.predict_proba(LINES), 0.5, atol=0.05)
    assert classifier.novelty(LINES).min() > 0.95
    assert MahalanobisShapeRetriever(partial=True).fit(X).novelty(LINES).min() > 0.95


def test_answers_ignore_pose_company_threads_and_the_training_order(classifier, outlines, rng):
    pieces = pieces_of(outlines[2][:6], rng)
    other = SE3MarkovClassifier(partial=True, n_jobs=2).fit(outlines[0][::-1], outlines[1][::-1])
    alone = [other.predict_log_proba([moved(piece[::-1], rng)])[0] for piece in pieces]
    assert_allclose(alone, classifier.predict_log_proba(pieces), atol=0.05)


@pytest.mark.parametrize("backend", ["threading", "loky"])
def test_workers_change_no_answer(backend, classifier, retriever, outlines, rng):
    pieces = pieces_of(outlines[2], rng) + outlines[2][:2]  # more than one batch of arcs

    def answers(n_jobs):
        return (
            copy(classifier).set_params(n_jobs=n_jobs).predict_log_proba(pieces),
            *copy(retriever).set_params(n_jobs=n_jobs).kneighbors(pieces, 3),
            pairwise_shape_distances(2 * pieces, outlines[0], partial=True, n_jobs=n_jobs),
        )

    with parallel_config(backend):
        shared = answers(2)
    for one, other in zip(answers(1), shared, strict=True):
        assert_array_equal(one, other)


def test_a_tiny_piece_is_doubted(classifier, retriever, outlines, rng):
    crumbs = [arc(curve, rng.random(), 0.02) for curve in outlines[2]]
    assert np.median(classifier.predict_proba(crumbs).max(axis=1)) < 0.5
    assert min(np.median(model.novelty(crumbs)) for model in (classifier, retriever)) > 0.95


def test_a_piece_finds_its_own_source_among_its_classmates(retriever, outlines, rng):
    distances, indices = retriever.kneighbors(pieces_of(outlines[0], rng), 3)
    assert (indices[:, 0] == np.arange(32)).mean() > 0.9
    assert (np.diff(distances) >= 0).all()


def test_whole_queries_are_ranked_as_before(retriever, outlines):
    plain = MahalanobisShapeRetriever().fit(outlines[0])
    same = retriever.kneighbors(outlines[2])[1] == plain.kneighbors(outlines[2])[1]
    assert same.all(axis=1).mean() > 0.8


def test_pieces_of_added_shapes_are_found(outlines, rng):
    retriever = MahalanobisShapeRetriever(partial=True).fit(outlines[0][:8])
    halves = [arc(curve, 0.3, 0.5) for curve in outlines[2][:4]]
    assert retriever.kneighbors(halves, 1)[1].max() < 8
    assert_array_equal(retriever.add(outlines[2]).kneighbors(halves, 1)[1][:, 0], range(8, 12))
    assert_array_equal(retriever.index(outlines[2]).kneighbors(halves, 1)[1][:, 0], range(4))


def test_a_shortlist_holds_the_source(outlines, monkeypatch):
    sizes = {"LARGEST_EXACT": 10, "_N_PIVOTS": 12, "_N_COMPARED": 24, "_N_MATCHED": 6}
    for name, size in sizes.items():
        monkeypatch.setattr(partial, name, size)
    retriever = MahalanobisShapeRetriever(partial=True).fit(outlines[0])
    indices = retriever.kneighbors([arc(curve, 0.3, 0.55) for curve in outlines[0]], 1)[1]
    assert len(retriever._piece_index().pivots) == 12
    assert (indices[:, 0] == np.arange(32)).mean() > 0.9


@pytest.mark.parametrize("closed", [True, False])
def test_chords_are_compared_at_every_start(closed, rng):
    wholes, lengths = rng.random((19, 20, 3), np.float32), rng.random((2, 5, 2), np.float32)
    tails, lags = rng.integers(0, 6, (2, 5)), rng.integers(1, 7, (2, 5))
    tails_at = tails[..., None] + np.arange(20)
    heads_at = tails_at + lags[..., None]
    chords = np.linalg.norm(wholes[:, heads_at % 20] - wholes[:, tails_at % 20], axis=-1)
    chords[:, (heads_at >= 20) & (not closed)] = np.inf
    expected = np.square(chords[..., None] - lengths[:, :, None]).sum(axis=2).min(axis=(2, 3))
    assert_allclose(_least_gaps(wholes, closed, 40 * lags + tails, lengths), expected, atol=1e-5)


@pytest.mark.parametrize("n_dims", [2, 3])
def test_truncated_fibres_are_classified_and_found(n_dims, rng):
    plans, labels = [fibre(rng, n_dims) for _ in range(3)], np.arange(18) % 3
    X = [moved(plans[label] + 0.2 * fibre(rng, n_dims), rng) for label in labels]
    parts = [
        moved(curve[start : start + 170], rng)
        for curve, start in zip(X, range(0, 126, 7), strict=True)
    ]
    classifier = SE3MarkovClassifier(closed=False, partial=True).fit(X[:12], labels[:12])
    assert classifier.score(parts[12:], labels[12:]) == 1
    found = MahalanobisShapeRetriever(closed=False, partial=True).fit(X).kneighbors(parts, 1)[1]
    assert (found[:, 0] == np.arange(18)).mean() > 0.9


def test_one_whole_for_each_class_is_enough(outlines):
    classifier = SE3MarkovClassifier(partial=True).fit(outlines[0][:4], outlines[1][:4])
    halves = [arc(curve, 0.1, 0.6) for curve in outlines[0][:4]]
    assert_array_equal(classifier.predict(halves), outlines[1][:4])
    alone = MahalanobisShapeRetriever(partial=True).fit(outlines[0][:1])
    assert alone.kneighbors([halves[0], outlines[0][1]], 1)[1].tolist() == [[0], [0]]


def test_partial_models_are_saved_and_rebuilt(classifier, retriever, outlines, tmp_path, rng):
    pieces = pieces_of(outlines[2][:3], rng)
    for model, answer in ((classifier, "predict_proba"), (retriever, "kneighbors")):
        skshape.save(model, tmp_path / answer)
        loaded, expected = skshape.load(tmp_path / answer), getattr(model, answer)(pieces)
        assert_array_equal(getattr(loaded, answer)(pieces), expected)
        loaded._rebuild()
        assert_allclose(getattr(loaded, answer)(pieces), expected, atol=0.01)


def test_training_curves_must_be_whole(outlines):
    halves = [arc(curve, 0, 0.5) for curve in outlines[0]]
    with pytest.raises(ValueError, match="looks open"):
        SE3MarkovClassifier(partial=True).fit(halves, outlines[1])
    with pytest.raises(ValueError, match="discriminant"):
        SE3MarkovClassifier(partial=True, decision="likelihood").fit(*outlines[:2])
