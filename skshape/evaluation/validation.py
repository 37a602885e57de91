"""Cross-validate a classifier with no leaks, tuning ``n_points`` and ``mirror`` inside."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import check_random_state

from skshape import SE3MarkovClassifier
from skshape.arrays import Curves, IntArray, Seed
from skshape.base import check_labels
from skshape.docstrings import parameters_of
from skshape.evaluation.baseline import plain_features, predict_baseline
from skshape.evaluation.grouping import Grouping
from skshape.evaluation.results import Evaluation, Tuning
from skshape.evaluation.sample import Sample, TooFewToValidateError, check_training_classes
from skshape.evaluation.study import Study
from skshape.io import Shapes

_ENOUGH_TO_HALVE = 1000  # curves, of which half rank the settings as two thirds would


class _Classes(NamedTuple):
    estimator: SE3MarkovClassifier
    sample: Sample
    names: np.ndarray
    codes: IntArray
    grouping: Grouping

    @classmethod
    def of(cls, X: Any, y: Any, estimator: SE3MarkovClassifier | None, groups: Any) -> "_Classes":
        if estimator is None:
            estimator = SE3MarkovClassifier(closed=X.closed if isinstance(X, Shapes) else True)
        sample = Sample.of(X, y, groups, estimator.closed)
        names, codes = _encode(sample.y, len(sample.curves))
        return cls(estimator, sample, names, codes, sample.group(codes))

    def fold(self, n_folds: int | None, usual: int, rng: np.random.RandomState) -> IntArray:
        folds = self.sample.fold(self.codes, self.grouping, n_folds, usual, rng)
        check_training_classes(self.names, self.codes, folds)
        return folds

    def study(self, n_jobs: int | None, progress: bool, **grid: Sequence[Any]) -> Study:
        data = self.sample.curves, self.codes, self.codes, self.grouping.ids
        return Study(self.estimator, grid, *data, n_jobs, progress)


def _encode(y: Any, n_curves: int) -> tuple[np.ndarray, IntArray]:
    given = np.asarray(y)
    if given.dtype.kind == "f" and np.isfinite(given).all() and (given % 1).any():
        raise ValueError("y holds measurements, not classes. Use evaluate_regression.")
    labels = check_labels(y, n_curves=n_curves)
    names, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    if "" in names.tolist():
        raise ValueError(
            f"y[{codes.argmin()}] is blank. Label that curve, or leave out all such: "
            'shapes[shapes.labels != ""].'
        )
    if (sizes >= 3).sum() < 2:
        raise TooFewToValidateError(
            f"Cross-validation needs two classes of 3 curves or more, but the labels are "
            f"{names[:5].tolist()}, with {sizes[:5].tolist()} curves. In a folder, give each class "
            "a subfolder, or name the files like oak-1.png. From a table, name a column of labels."
        )
    return names, codes


def evaluate(
    X: Curves | Shapes,
    y: ArrayLike | None = None,
    estimator: SE3MarkovClassifier | None = None,
    *,
    groups: ArrayLike | str | None = None,
    n_points: Sequence[int] = (32, 64, 128),
    mirror: Sequence[bool] = (False, True),
    n_folds: int | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Evaluation:
    """Predict every curve with a classifier that was tuned and fitted on the other folds.

    Copies of one shape, objects from one picture and the curves of one group stay in one fold.

    Parameters
    ----------
    X : Shapes or list of curves
        Pass the whole record from `read_shapes`, which knows each curve's picture.
    y : array-like of shape (n_curves,), optional
        By default, the record's labels.
    estimator : SE3MarkovClassifier, optional
        Gives the parameters that are not tuned, such as ``closed``.
    groups : array-like of shape (n_curves,) or str, optional
        Each curve's specimen, site or patient, or that column's name in the record's table.
    n_points, mirror : sequence
        The values to try.
    n_folds : int, optional
        By default 5, or fewer if there are fewer pictures.
    random_state : int, RandomState or None, default=0
        Draws the folds, which are stratified.
    n_jobs : int, optional
    progress : bool, default=False
        Show a progress bar on standard error.

    Returns
    -------
    Evaluation

    Raises
    ------
    ValueError
        If there are too few groups for the folds, or not two classes that each span two groups.
        Any other class that lies in one group gets a warning, and counts as mistakes.

    Examples
    --------
    >>> from skshape.datasets import load_glyphs
    >>> result = evaluate(load_glyphs("AS"), n_points=[16, 32], n_folds=2)
    >>> result.accuracy, result.chance
    (1.0, 0.5)
    """
    classes, rng = _Classes.of(X, y, estimator, groups), check_random_state(random_state)
    estimator, sample, names, codes, grouping = classes
    cautions = sample.check_classes(names, codes, grouping)
    folds = classes.fold(n_folds, 5, rng)
    for caution in cautions:
        warnings.warn(caution, stacklevel=2)
    study = classes.study(n_jobs, progress, n_points=n_points, mirror=mirror)
    predicted, confidences, tunings = study.cross_validate(folds, rng)
    features = plain_features(sample.curves, estimator, n_jobs)
    return Evaluation(
        labels=names[codes],
        predicted=names[predicted],
        baseline_predicted=names[predict_baseline(features, codes, folds, n_jobs)],
        folds=folds,
        groups=grouping.ids,
        kept_together=grouping.description,
        cautions=cautions,
        tunings=tunings,
        confidences=confidences,
    )


@parameters_of(evaluate)
def tune(
    X: Curves | Shapes,
    y: ArrayLike | None = None,
    estimator: SE3MarkovClassifier | None = None,
    *,
    groups: ArrayLike | str | None = None,
    n_points: Sequence[int] = (32, 64, 128),
    mirror: Sequence[bool] = (False, True),
    n_folds: int | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    progress: bool = False,
) -> Tuning:
    """Cross-validate each setting of ``n_points`` and ``mirror``, keeping groups whole.

    The best setting's error is optimistic, having been chosen; `evaluate` gives an honest one.

    Parameters
    ----------
    X, y, estimator, groups, n_points, mirror, random_state, n_jobs, progress
    n_folds : int, optional
        By default 3, or 2 if there are 1,000 curves or more, or only two pictures.

    Returns
    -------
    Tuning

    Examples
    --------
    >>> from skshape.datasets import load_glyphs
    >>> tune(load_glyphs("bd"), n_points=[16]).best_params
    {'mirror': False, 'n_points': 16}
    """
    classes = _Classes.of(X, y, estimator, groups)
    classes.sample.check_classes(classes.names, classes.codes, classes.grouping)
    usual = 2 if len(classes.codes) >= _ENOUGH_TO_HALVE else 3
    folds = classes.fold(n_folds, usual, check_random_state(random_state))
    return classes.study(n_jobs, progress, n_points=n_points, mirror=mirror).tune(folds)
