"""Files of version 1: records that stand in for that release's classes, and their migrations.

The records are the format, and never change. Each migration turns one into today's estimator.
"""

from collections.abc import Callable
from typing import Any

from skshape.persistence.version_1 import markov, parts, predictors, shapelets

MIGRATIONS: dict[str, tuple[Any, Callable[[Any], Any]]] = {
    "MahalanobisShapeRetriever": (predictors.Retriever, predictors.migrate_retriever),
    "PartDictionary": (parts.Dictionary, parts.migrate_dictionary),
    "SE3MarkovClassifier": (predictors.Classifier, predictors.migrate_classifier),
    "SE3MarkovModel": (markov.Model, markov.migrate_model),
    "ShapeGrammar": (parts.GrammarEstimator, parts.migrate_grammar),
    "ShapeletTransformer": (shapelets.Transformer, shapelets.migrate_transformer),
    "TangentSpaceTransformer": (markov.Transformer, markov.migrate_transformer),
}
