"""Find the shapes in a gallery that are most like a query."""

from skshape.retrieval.retriever import MahalanobisShapeRetriever

__all__ = ["MahalanobisShapeRetriever"]
