"""The page that reports a classifier's evaluation."""

import os
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from skshape import SE3MarkovClassifier
from skshape.alignment import find_alignment, pairwise_shape_distances
from skshape.arrays import FloatArray, IntArray
from skshape.evaluation import Evaluation
from skshape.io import Shapes
from skshape.markov import SE3MarkovModel
from skshape.morphometrics import ProcrustesTransformer
from skshape.plot.drawing import BLUE, INK, ORANGE
from skshape.plot.evaluations import ConfusionDisplay, TuningDisplay
from skshape.plot.matches import shared_parameters
from skshape.plot.morphospace import MorphospaceDisplay
from skshape.plot.pages import MOST_PICTURED, picture, picture_with_specimens, specimen, write_page
from skshape.plot.reports.methods import describe_validation
from skshape.plot.reports.naming import short_names
from skshape.plot.sheets import ModesDisplay

_N_BESIDE = 3  # members of each of a mistake's two classes
_MOST_MEMBERS = 200  # of a class, to average or to look through
_FEWEST_DRAWN = 64  # points on a mean shape, however few the classifier needs
_MOST_CLASSES = 150  # beyond which pictures of every class cannot be read


def write_evaluation_report(
    path: str | os.PathLike[str],
    shapes: Shapes,
    evaluation: Evaluation,
    estimator: SE3MarkovClassifier | None = None,
    *,
    title: str = "Shapes",
) -> None:
    """Write a page of the scores, each class, the morphospace, the mistakes and the method.

    Parameters
    ----------
    path : str or path-like
        The HTML file to write. It replaces any of that name that is not read-only.
    shapes : Shapes
        As from `read_shapes`.
    evaluation : Evaluation
        Of those curves.
    estimator : SE3MarkovClassifier, optional
        The one that was evaluated, if it was not the default.
    title : str, default="Shapes"
        The page's heading.

    Examples
    --------
    >>> import tempfile
    >>> from skshape.datasets import load_glyphs
    >>> from skshape.evaluation import evaluate
    >>> letters = load_glyphs("PR")
    >>> evaluation = evaluate(letters, n_points=[16], mirror=[False], n_folds=2)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_evaluation_report(f"{folder}/letters.html", letters, evaluation)
    """
    if len(shapes) != len(evaluation.labels):
        raise ValueError(
            f"shapes has {len(shapes)} curves, but {len(evaluation.labels)} were scored."
        )
    shapes = replace(shapes, names=short_names(shapes))
    estimator = estimator or SE3MarkovClassifier(closed=shapes.closed)
    options = shared_parameters(estimator) | evaluation.tuning.best_params
    is_legible = len(evaluation.recall) <= _MOST_CLASSES
    is_tuned = not np.isnan(evaluation.tuning.errors).all()
    interval = "Wilson's, at a sample size reduced for errors that cluster in groups"
    write_page(
        path,
        "evaluation.html",
        title=title,
        methods=describe_validation(evaluation, options, "SE3MarkovClassifier", interval),
        read=shapes.summary(),
        evaluation=evaluation,
        classes=_classes(shapes, evaluation, options, is_legible),
        confusion=is_legible
        and picture(
            partial(ConfusionDisplay.from_evaluation, evaluation),
            "Counts of each true class against each predicted class",
        ),
        tuning=is_tuned
        and picture(
            partial(TuningDisplay.from_evaluation, evaluation), "Error against the number of points"
        ),
        morphospace=_morphospace(shapes, evaluation, options, is_legible),
        mistakes=_mistakes(shapes, evaluation, options),
    )


def _members(evaluation: Evaluation, label: Any) -> IntArray:
    members = np.flatnonzero(evaluation.labels == label)
    return members[:: -(-len(members) // _MOST_MEMBERS)]


def _classes(
    shapes: Shapes, evaluation: Evaluation, options: dict[str, Any], with_pictures: bool
) -> list[dict[str, Any]]:
    rows, baseline = [], evaluation.baseline_recall
    for label, recall in evaluation.recall.items():
        taken_for = evaluation.predicted[evaluation.labels == label]
        others, counts = np.unique(taken_for[taken_for != label], return_counts=True)
        row = {
            "label": label,
            "count": len(taken_for),
            "recall": recall,
            "baseline": baseline[label],
        }
        row["taken_for"] = f"{others[counts.argmax()]} ({counts.max()})" if len(others) else ""
        if with_pictures:
            members = [shapes.curves[index] for index in _members(evaluation, label)]
            model = SE3MarkovModel(**options, n_components=1)
            model.set_params(n_points=max(model.n_points, _FEWEST_DRAWN)).fit(members)
            draw = partial(ModesDisplay.from_estimator, model, 2, deviations=(-2, 0, 2))
            row["picture"] = picture(draw, f"Mean and modes of {label}")
        rows.append(row)
    return rows


def _morphospace(
    shapes: Shapes, evaluation: Evaluation, options: dict[str, Any], with_classes: bool
) -> Any:
    space = ProcrustesTransformer(**options).set_params(align=options["align"] and "start")
    features, labels = space.fit_transform(shapes.curves), evaluation.labels
    captions = [
        f"{name}\n{label}" + f"\ntaken for {predicted}" * bool(predicted != label)
        for name, label, predicted in zip(shapes.names, labels, evaluation.predicted, strict=True)
    ]
    return picture_with_specimens(
        partial(
            MorphospaceDisplay.from_features, space, features, labels if with_classes else None
        ),
        "Every specimen on the first two principal components",
        shapes.curves,
        captions,
        closed=options["closed"],
    )


def _mistakes(
    shapes: Shapes, evaluation: Evaluation, options: dict[str, Any]
) -> list[dict[str, Any]]:
    """List the mistakes, the most confident first, beside their likes in both classes."""
    wrong = evaluation.mistakes[np.argsort(-evaluation.confidences[evaluation.mistakes])]
    pictured, closed = wrong[:MOST_PICTURED], options["closed"]
    rows: dict[int, dict[str, Any]] = {
        index: {
            "name": shapes.names[index],
            "label": evaluation.labels[index],
            "predicted": evaluation.predicted[index],
            "confidence": evaluation.confidences[index],
        }
        for index in wrong
    }
    for index in pictured:
        rows[index]["itself"] = specimen(shapes.curves[index], "", closed=closed, colour=INK)
    sides = ("own", evaluation.labels, BLUE), ("other", evaluation.predicted, ORANGE)
    for side, classes, colour in sides:
        for label in np.unique(classes[pictured]):
            queries = pictured[classes[pictured] == label]
            found = _nearest(shapes, evaluation, queries, _members(evaluation, label), options)
            for index, nearest in zip(queries, found, strict=True):
                rows[index][side] = [
                    specimen(
                        _facing(shapes.curves[member], shapes.curves[index], options),
                        shapes.names[member],
                        closed=closed,
                        colour=colour,
                    )
                    for member in nearest
                ]
    return list(rows.values())


def _nearest(
    shapes: Shapes,
    evaluation: Evaluation,
    queries: IntArray,
    members: IntArray,
    options: dict[str, Any],
) -> list[IntArray]:
    """Give each query's nearest members among those that its classifier learnt from."""
    X, Y = ([shapes.curves[index] for index in rows] for rows in (queries, members))
    ranked = members[pairwise_shape_distances(X, Y, **options).argsort(axis=1)]
    return [
        row[evaluation.folds[row] != fold][:_N_BESIDE]
        for row, fold in zip(ranked, evaluation.folds[queries], strict=True)
    ]


def _facing(curve: FloatArray, reference: FloatArray, options: dict[str, Any]) -> FloatArray:
    switches = {name: value for name, value in options.items() if name != "n_jobs"}
    return find_alignment(curve, reference, **switches).transform(curve)
