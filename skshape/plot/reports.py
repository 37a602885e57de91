"""Self-contained HTML pages."""

import base64
import io
import os
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from matplotlib import rc_context
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from skshape.arrays import Curves, FloatArray
from skshape.evaluation import Evaluation
from skshape.io import Shapes, atomic_write
from skshape.markov import SE3MarkovClassifier, SE3MarkovModel, TangentSpaceTransformer
from skshape.plot.drawing import Display
from skshape.plot.evaluations import ConfusionDisplay, TuningDisplay
from skshape.plot.matches import RetrievalDisplay
from skshape.plot.models import MorphospaceDisplay
from skshape.plot.sheets import ModesDisplay
from skshape.retrieval import MahalanobisShapeRetriever
from skshape.retrieval.gallery import without_own

MOST_PICTURED = 500  # mistakes or queries; the rest are listed without pictures
_N_MATCHES = 5


def _picture(draw: Callable[..., Display]) -> str:
    """Give a Display as the address of an SVG image, in which no script can run."""
    figure, buffer = Figure(layout="constrained"), io.BytesIO()
    figure.set_size_inches(draw(ax=figure.add_subplot()).figsize)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw the text
        figure.savefig(
            buffer, format="svg", metadata=dict.fromkeys(["Date", "Creator", "Type", "Format"])
        )
    return "data:image/svg+xml;base64," + base64.b64encode(buffer.getvalue()).decode()


def _write_page(path: str | os.PathLike[str], template: str, **fields: Any) -> None:
    environment = Environment(loader=PackageLoader("skshape.plot"), autoescape=True)
    page = environment.get_template(template).render(**fields)
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))


def _hits(
    retriever: MahalanobisShapeRetriever,
    queries: list[FloatArray],
    found: tuple[FloatArray, np.ndarray],
    query_names: Any,
    gallery_names: np.ndarray,
) -> list[dict[str, Any]]:
    rows = []
    for row, (distances, indices) in enumerate(zip(*found, strict=True)):
        names = gallery_names[indices]
        rows.append({"name": query_names[row], "hits": names.tolist()})
        if row < MOST_PICTURED:
            hits = [queries[row]], distances[None], indices[None], [query_names[row]], [names]
            rows[-1]["picture"] = _picture(RetrievalDisplay.from_hits(retriever, *hits).plot)
    return rows


def _mistakes(
    shapes: Shapes, evaluation: Evaluation, options: dict[str, Any]
) -> list[dict[str, Any]]:
    wrong = evaluation.mistakes
    if not len(wrong):
        return []
    retriever = MahalanobisShapeRetriever(**options).fit(shapes.curves)
    queries = [shapes.curves[index] for index in wrong]
    distances, indices = retriever.kneighbors(queries, min(_N_MATCHES + 1, len(shapes)))
    found = without_own(distances, indices, wrong)
    names = np.array(
        [f"{label}\n{name}" for label, name in zip(shapes.labels, shapes.names, strict=True)]
    )
    rows = _hits(retriever, queries, found, names[wrong], names)
    for row, index in zip(rows, wrong, strict=True):
        row.update(name=shapes.names[index], label=shapes.labels[index])
        row.update(predicted=evaluation.predicted[index], confidence=evaluation.confidences[index])
    return rows


def write_evaluation_report(
    path: str | os.PathLike[str],
    shapes: Shapes,
    evaluation: Evaluation,
    estimator: SE3MarkovClassifier | None = None,
    *,
    title: str = "Shapes",
) -> None:
    """Write a page of accuracy, confusions, tuning, means and modes, morphospace and mistakes.

    Parameters
    ----------
    path : str or path-like
    shapes : Shapes
        As from `read_shapes`.
    evaluation : Evaluation
        Of those curves and labels.
    estimator : SE3MarkovClassifier, optional
        The one that was evaluated, if it was not the default.
    title : str, default="Shapes"
    """
    given = (estimator or SE3MarkovClassifier(closed=shapes.closed)).get_params()
    options = {name: given[name] for name in TangentSpaceTransformer().get_params()}
    options |= evaluation.tuning.best_params
    classes = []
    for label in np.unique(shapes.labels):
        members = np.flatnonzero(shapes.labels == label)
        model = SE3MarkovModel(**options, n_components=1).fit([shapes.curves[i] for i in members])
        picture = _picture(partial(ModesDisplay.from_estimator, model, 2, deviations=(-2, 0, 2)))
        right = int((evaluation.predicted[members] == label).sum())
        classes.append({"label": label, "count": len(members), "right": right, "picture": picture})
    space = TangentSpaceTransformer(**options).fit(shapes.curves)
    _write_page(
        path,
        "evaluation.html",
        title=title,
        read=shapes.summary(),
        summary=evaluation.summary(),
        folds=evaluation.fold_accuracies,
        confusion=_picture(partial(ConfusionDisplay.from_evaluation, evaluation)),
        tuning=_picture(partial(TuningDisplay.from_evaluation, evaluation)),
        classes=classes,
        morphospace=_picture(
            partial(MorphospaceDisplay.from_estimator, space, shapes.curves, shapes.labels)
        ),
        mistakes=_mistakes(shapes, evaluation, options),
    )


def write_search_report(
    path: str | os.PathLike[str],
    retriever: MahalanobisShapeRetriever,
    X: Curves,
    *,
    n_neighbors: int = 10,
    query_names: ArrayLike | None = None,
    gallery_names: ArrayLike | None = None,
) -> None:
    """Write a page with each query beside its hits, coloured by their correspondence.

    Names default to indices.
    """
    queries = retriever._check_new(X)
    found = retriever.kneighbors(queries, n_neighbors)
    own = np.arange(len(queries)) if query_names is None else np.asarray(query_names)
    theirs = (
        np.arange(retriever.n_samples_fit_) if gallery_names is None else np.asarray(gallery_names)
    )
    rows = _hits(retriever, queries, found, own, theirs)
    _write_page(path, "search.html", title="Search", rows=rows, n_gallery=retriever.n_samples_fit_)
