"""The page that shows a search's hits."""

import os

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import Curves, FloatArray, IntArray
from skshape.curves import check_curves
from skshape.plot.matches import RetrievalDisplay, shared_parameters
from skshape.plot.pages import MOST_PICTURED, picture, write_page
from skshape.plot.reports.methods import describe_comparison
from skshape.retrieval import MahalanobisShapeRetriever


def write_search_report(
    path: str | os.PathLike[str],
    retriever: MahalanobisShapeRetriever,
    X: Curves,
    *,
    n_neighbors: int = 10,
    query_names: ArrayLike | None = None,
    gallery_names: ArrayLike | None = None,
    gallery_labels: ArrayLike | None = None,
    hits: tuple[FloatArray, IntArray] | None = None,
    novelty: ArrayLike | None = None,
) -> None:
    """Write a page with each query beside its hits, coloured by their correspondence.

    Parameters
    ----------
    path : str or path-like
    retriever : fitted MahalanobisShapeRetriever
    X : list of curves
        The queries.
    n_neighbors : int, default=10
    query_names, gallery_names : array-like, optional
        By default, their indices.
    gallery_labels : array-like, optional
        By default, any that the retriever has.
    hits : pair of ndarray, optional
        What ``kneighbors`` gave for ``X``, to save searching again.
    novelty : array-like of shape (n_queries,), optional
        What ``novelty`` gave, to show beside each query.

    Examples
    --------
    >>> import tempfile
    >>> from skshape.datasets import load_glyphs
    >>> letters = load_glyphs("PR")
    >>> retriever = MahalanobisShapeRetriever().fit(letters.curves, letters.labels)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_search_report(f"{folder}/hits.html", retriever, letters.curves[:1])
    """
    options, size = shared_parameters(retriever), retriever.n_samples_fit_
    options["partial"] = retriever.partial
    queries = check_curves(X, closed=False)
    distances, indices = retriever.kneighbors(queries, n_neighbors) if hits is None else hits
    own = np.arange(len(queries)) if query_names is None else np.asarray(query_names)
    names = (np.arange(size) if gallery_names is None else np.asarray(gallery_names))[indices]
    labels = retriever.labels_ if gallery_labels is None else gallery_labels
    labels = np.full(indices.shape, "") if labels is None else np.asarray(labels)[indices]
    gallery, rows = retriever.curves_, []
    for row, query in enumerate(queries):
        found = list(zip(map(str, labels[row]), names[row], strict=True))
        listed = ", ".join(f"{name} ({label})" if label else str(name) for label, name in found)
        rows.append({"name": own[row], "listed": f"Nearest: {listed}"})
        if novelty is not None:
            rows[-1]["novelty"] = np.asarray(novelty)[row]
        if row < MOST_PICTURED:
            captions = [f"{label}\n{name}".lstrip("\n") for label, name in found]
            display = RetrievalDisplay.from_hits(
                [query], gallery[indices[[row]]], distances[[row]], [captions], **options
            )
            rows[-1]["picture"] = picture(display.plot, rows[-1]["listed"])
    reranked = ", and re-ranked by diffusion" if retriever.rerank else ""
    methods = (
        f"The queries and a gallery of {size:,} shapes were {describe_comparison(options)}. Hits "
        f"were ranked by the distance of MahalanobisShapeRetriever{reranked}."
    )
    if retriever.partial:
        methods += (
            " A query that seemed a piece was matched with the stretch that suited it best. What "
            "did not match is drawn in grey."
        )
    write_page(path, "search.html", title="Search", methods=methods, rows=rows, n_gallery=size)
