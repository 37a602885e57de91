"""The features that the classifier and the retriever share."""

from skshape.features.transformer import ElasticShapeTransformer

__all__ = ["ElasticShapeTransformer"]
