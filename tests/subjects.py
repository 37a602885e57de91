"""Every estimator and public function on curves, behind one interface for the contract tests."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

import skshape
from skshape.alignment import find_alignment
from skshape.curves import check_curves
from skshape.parts import find_parts
from skshape.shapelets import find_shapelets


class Function(BaseEstimator):
    """Holds the references that a function compares with."""

    def __init__(self, closed=True, n_jobs=None):
        self.closed = closed
        self.n_jobs = n_jobs

    def fit(self, X, y=None):
        self.references_ = check_curves(X, closed=self.closed)[::4]
        return self


def _distances(held, X):
    return skshape.pairwise_shape_distances(X, held.references_, **held.get_params())


def _alignments(held, X):
    return [[find_alignment(x, held.references_[0], closed=held.closed).distance] for x in X]


def _shapelet_energies(held, X):
    energies = [find_shapelets(x, 4, closed=held.closed) for x in X]
    return [[s.energies.sum() / (s.energies.sum() + np.square(s.base).sum())] for s in energies]


def _part_measures(held, X):
    trees = [find_parts(x) for x in X]
    return [[len(tree), sum(p.width / p.length for p in tree.parts)] for tree in trees]


def _gallery_distances(retriever, X):
    return retriever.kneighbors_graph(X, retriever.n_samples_fit_, mode="distance").toarray()


class Subject(NamedTuple):
    name: str
    make: Callable
    answer: Callable  # gives numbers, one row for each curve, that depend on shape alone
    planar_outlines_only: bool = False
    one_at_a_time: bool = False
    tolerance: float = 1e-3

    def __call__(self, fitted, X):
        answers = np.asarray(self.answer(fitted, X), dtype=float)
        return answers.reshape(len(answers), -1)


def _with(estimator, **fixed):
    return lambda **options: estimator(**fixed, **options)


def _transform(estimator, X):
    return estimator.transform(X)


def _score(estimator, X):
    return estimator.score_samples(X)


Classifier, Retriever = skshape.SE3MarkovClassifier, skshape.MahalanobisShapeRetriever
ESTIMATORS = [
    Subject("classifier", Classifier, Classifier.predict_log_proba),
    Subject("likelihood", _with(Classifier, decision="likelihood"), Classifier.predict_log_proba),
    Subject("model", skshape.SE3MarkovModel, _score),
    Subject("tangent", _with(skshape.TangentSpaceTransformer, upright=False), _transform),
    Subject("procrustes", _with(skshape.ProcrustesTransformer, upright=False), _transform),
    Subject("elastic", skshape.ElasticShapeTransformer, _transform),
    Subject("retriever", Retriever, _gallery_distances),
    Subject("diffusion", _with(Retriever, rerank="diffusion"), _gallery_distances),
    Subject("fourier", skshape.EllipticFourierTransformer, _transform, True),
    Subject("shapelets", skshape.ShapeletTransformer, _transform),
    Subject(
        "dictionary", _with(skshape.PartDictionary, n_part_types=3, max_iter=5), _transform, True
    ),
    Subject("grammar", _with(skshape.ShapeGrammar, n_part_types=2, max_iter=3), _score, True),
]
SUBJECTS = [
    *ESTIMATORS,
    Subject("pairwise", Function, _distances),
    Subject("find_alignment", Function, _alignments, one_at_a_time=True),
    Subject("find_shapelets", Function, _shapelet_energies, one_at_a_time=True),
    Subject("find_parts", Function, _part_measures, True, one_at_a_time=True),
]
