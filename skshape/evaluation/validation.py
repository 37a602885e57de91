"""Nested cross-validation of the classifier over ``n_points`` and ``mirror``."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid
from sklearn.utils import check_random_state
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from skshape.arrays import Curves, FloatArray, IntArray, Seed
from skshape.base import check_labels
from skshape.curves import check_curves
from skshape.evaluation.results import Evaluation, Tuning
from skshape.markov import SE3MarkovClassifier
from skshape.parameters import check_count

_N_INNER_FOLDS = 2
_Trial = tuple[dict[str, Any], IntArray, IntArray]  # a setting, training rows and test rows


def _deal(labels: np.ndarray, n_folds: int, rng: np.random.RandomState) -> IntArray:
    """Deal each class round the folds. Unlike StratifiedKFold, this takes classes of any size."""
    shuffled, folds = rng.permutation(len(labels)), np.empty(len(labels), np.int64)
    folds[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % n_folds
    return folds


class _Study(NamedTuple):
    estimator: SE3MarkovClassifier
    curves: list[FloatArray]
    labels: IntArray
    settings: list[dict[str, Any]]
    n_jobs: int | None

    def _try(self, setting: dict[str, Any], train: IntArray, test: IntArray) -> FloatArray:
        model = clone(self.estimator).set_params(**setting, n_jobs=1)
        model.fit([self.curves[row] for row in train], self.labels[train])
        probabilities = np.zeros((len(test), self.labels.max() + 1))
        probabilities[:, model.classes_] = model.predict_proba([self.curves[row] for row in test])
        return probabilities

    def run(self, trials: Sequence[_Trial], bar: tqdm) -> list[FloatArray]:
        """Give each trial's probabilities for its test rows."""
        parallel = Parallel(n_jobs=self.n_jobs, prefer="threads", return_as="generator")
        results = []
        with threadpool_limits(None if self.n_jobs in (None, 1) else 1):
            for probabilities in parallel(delayed(self._try)(*trial) for trial in trials):
                results.append(probabilities)
                bar.update()
        return results

    def tune(self, rows: IntArray, n_folds: int, rng: np.random.RandomState, bar: tqdm) -> Tuning:
        """Cross-validate every setting on ``rows``."""
        folds = _deal(self.labels[rows], n_folds, rng)
        splits = [(rows[folds != fold], rows[folds == fold]) for fold in np.unique(folds)]
        results = self.run(
            [(setting, *split) for setting in self.settings for split in splits], bar
        )
        truth = self.labels[np.concatenate([test for _, test in splits])]
        probabilities = np.concatenate(results).reshape(len(self.settings), len(truth), -1)
        right = np.maximum(probabilities[:, np.arange(len(truth)), truth], 1e-4)
        errors = (probabilities.argmax(axis=-1) != truth).mean(axis=1)
        return Tuning(self.settings, errors, -np.log(right).mean(axis=1))


def _prepare(
    X: Curves,
    y: ArrayLike,
    estimator: SE3MarkovClassifier | None,
    grid: dict[str, Sequence[Any]],
    n_jobs: int | None,
) -> tuple[_Study, np.ndarray]:
    estimator = SE3MarkovClassifier() if estimator is None else estimator
    curves = check_curves(X, closed=estimator.closed)
    classes, labels = np.unique(check_labels(y, n_curves=len(curves)), return_inverse=True)
    if (np.bincount(labels) >= 3).sum() < 2:
        raise ValueError(
            f"Cross-validation needs two classes of 3 curves or more, but the labels are "
            f"{classes[:5].tolist()}, with {np.bincount(labels)[:5].tolist()} curves. In a folder, "
            "give each class a subfolder, or name the files like oak-1.png."
        )
    return _Study(estimator, curves, labels, list(ParameterGrid(grid)), n_jobs), classes


def tune(
    X: Curves,
    y: ArrayLike,
    estimator: SE3MarkovClassifier | None = None,
    *,
    n_points: Sequence[int] = (32, 64, 128),
    mirror: Sequence[bool] = (False, True),
    n_folds: int = 3,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Tuning:
    """Cross-validate each setting of ``n_points`` and ``mirror``. The parameters are `evaluate`'s.

    The best setting's error is optimistic, having been chosen; `evaluate` gives an honest one.
    """
    study, _ = _prepare(X, y, estimator, {"n_points": n_points, "mirror": mirror}, n_jobs)
    n_folds = min(check_count(n_folds, "n_folds", 2), len(study.curves))
    with tqdm(total=n_folds * len(study.settings), desc="Tuning", disable=not progress) as bar:
        return study.tune(
            np.arange(len(study.curves)), n_folds, check_random_state(random_state), bar
        )


def evaluate(
    X: Curves,
    y: ArrayLike,
    estimator: SE3MarkovClassifier | None = None,
    *,
    n_points: Sequence[int] = (32, 64, 128),
    mirror: Sequence[bool] = (False, True),
    n_folds: int = 5,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Evaluation:
    """Predict every curve with a classifier that was tuned and fitted on the other folds.

    Parameters
    ----------
    X : list of curves
    y : array-like of shape (n_curves,)
    estimator : SE3MarkovClassifier, optional
        Gives the parameters that are not tuned, such as ``closed``.
    n_points, mirror : sequence
        The values to try.
    n_folds : int, default=5
    random_state : int, RandomState or None, default=0
        Draws the folds, which are stratified.
    n_jobs : int, optional
    progress : bool, default=False
        Show a progress bar on standard error.

    Examples
    --------
    >>> from skshape.datasets import load_glyphs
    >>> glyphs = load_glyphs("AS")
    >>> evaluate(glyphs.curves, glyphs.labels, n_points=[16, 32], n_folds=2).accuracy
    1.0
    """
    study, classes = _prepare(X, y, estimator, {"n_points": n_points, "mirror": mirror}, n_jobs)
    n_folds = min(check_count(n_folds, "n_folds", 2), len(study.curves))
    rng = check_random_state(random_state)
    folds = _deal(study.labels, n_folds, rng)
    splits = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(n_folds)]
    n_fits = n_folds * (_N_INNER_FOLDS * len(study.settings) + 1)
    with tqdm(total=n_fits, desc="Cross-validating", unit="fit", disable=not progress) as bar:
        tunings = [study.tune(train, _N_INNER_FOLDS, rng, bar) for train, _ in splits]
        trials = [(t.best_params, *split) for t, split in zip(tunings, splits, strict=True)]
        in_fold_order = np.concatenate(study.run(trials, bar))
    probabilities = in_fold_order[np.argsort(np.argsort(folds, kind="stable"))]
    predicted = classes[probabilities.argmax(axis=1)]
    return Evaluation(classes[study.labels], predicted, probabilities.max(axis=1), folds, tunings)
