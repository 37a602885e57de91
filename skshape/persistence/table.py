"""The only classes that a model file may name.

These names, the records' fields and the estimators' fitted attributes are the file format.
Changing any of them needs a new version and a migration; moving a class to another module does not.
"""

from typing import Any

from skshape.alignment.comparison import Comparison
from skshape.alignment.evidence import Evidence
from skshape.curves import Samples
from skshape.markov import SE3MarkovClassifier, SE3MarkovModel, TangentSpaceTransformer
from skshape.markov.chain import Chain
from skshape.markov.chart import Chart
from skshape.markov.mixture import Mixture
from skshape.parts import PartDictionary, ShapeGrammar
from skshape.parts.layouts import Layout
from skshape.parts.proposals import Example
from skshape.parts.roots import Grammar, Root
from skshape.parts.rules import PartTypes
from skshape.retrieval import MahalanobisShapeRetriever
from skshape.retrieval.diffusion import Graph
from skshape.retrieval.metric import Entries, Metric
from skshape.shapelets import ShapeletTransformer
from skshape.shapelets.descriptors import Describer, View
from skshape.shapelets.pooling import Codebook

ESTIMATORS: dict[str, Any] = {
    estimator.__name__: estimator
    for estimator in (
        MahalanobisShapeRetriever,
        PartDictionary,
        SE3MarkovClassifier,
        SE3MarkovModel,
        ShapeGrammar,
        ShapeletTransformer,
        TangentSpaceTransformer,
    )
}
RECORDS: dict[str, Any] = {
    record.__name__: record
    for record in (
        *(Chain, Chart, Comparison, Evidence, Mixture, Samples),
        *(Entries, Graph, Metric),
        *(Codebook, Describer, View),
        *(Example, Grammar, Layout, PartTypes, Root),
    )
}
