import numpy as np
import pytest
from numpy.testing import assert_allclose

from skshape import MahalanobisShapeRetriever, SE3MarkovClassifier, SE3MarkovModel
from skshape.curves import sample_curves
from skshape.markov import covariances
from tests.figures import flowers
from tests.markov.paper import PaperModel

PAPER = {"n_points": 10, "align": None, "lags": (1,), "n_components": 1, "shrinkage": 0}
X, Y = flowers(7, noise=0.1)
NEW = flowers(1, seed=1, noise=0.1)[0]


def sampled(curves):
    return sample_curves(curves, 10, closed=True, reorder=False).points


@pytest.fixture(autouse=True)
def negligible_floor(monkeypatch):
    monkeypatch.setattr(covariances, "_FLOOR", 1e-10)


@pytest.fixture(scope="module")
def literal():
    return {label: PaperModel(sampled(X)[label == Y]) for label in np.unique(Y)}


def test_means_directions_and_covariances(literal):
    model, paper = SE3MarkovModel(**PAPER).fit(X[:7]), literal["three"]
    directions = np.array(paper.directions)
    assert_allclose(model.step_means_[0, :, 0], paper.means, atol=1e-8)
    expected = directions.swapaxes(1, 2) @ paper.covariances @ directions
    assert_allclose(model.step_covariances_[0, :, 0], expected, atol=1e-9)
    assert_allclose(abs(model.principal_directions_[0, :, 0, :2]), abs(directions), atol=1e-6)


def test_likelihoods_differ_from_the_papers_by_one_constant_for_all_classes(literal):
    classifier = SE3MarkovClassifier(**PAPER, decision="likelihood").fit(X, Y)
    ours = np.array([model.score_samples(NEW) for model in classifier.models_.values()])
    theirs = np.array(
        [[paper.log_likelihood(x) for x in sampled(NEW)] for paper in literal.values()]
    )
    assert_allclose(ours - (ours - theirs)[2, 0], theirs, rtol=1e-4, atol=1e-4)
    assert classifier.predict(NEW).tolist() == classifier.classes_[theirs.argmax(axis=0)].tolist()


def test_equation_16(literal):
    ours = SE3MarkovModel(**PAPER).fit(X[:7]).mahalanobis(NEW[:2], NEW)
    theirs = [[literal["three"].similarity(a, b) for b in sampled(NEW)] for a in sampled(NEW[:2])]
    assert_allclose(ours, theirs, rtol=1e-4, atol=1e-9)


def test_the_retriever_ranks_by_equation_16_under_a_class(monkeypatch):
    monkeypatch.undo()
    retriever = MahalanobisShapeRetriever().fit(X, Y)
    expected = retriever.models_["four"].mahalanobis(NEW, X)
    distances, indices = retriever.kneighbors(NEW, 5, under_class="four")
    assert_allclose(distances, np.sort(expected)[:, :5], rtol=1e-4)
    assert_allclose(indices, np.argsort(expected)[:, :5])
