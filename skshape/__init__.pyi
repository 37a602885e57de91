from . import alignment as alignment
from . import curves as curves
from . import datasets as datasets
from . import evaluation as evaluation
from . import io as io
from . import markov as markov
from . import metrics as metrics
from . import parts as parts
from . import persistence as persistence
from . import plot as plot
from . import retrieval as retrieval
from . import se3 as se3
from . import shapelets as shapelets
from .alignment import pairwise_shape_distances as pairwise_shape_distances
from .io import read_shapes as read_shapes
from .markov import SE3MarkovClassifier as SE3MarkovClassifier
from .markov import SE3MarkovModel as SE3MarkovModel
from .markov import TangentSpaceTransformer as TangentSpaceTransformer
from .parts import PartDictionary as PartDictionary
from .parts import ShapeGrammar as ShapeGrammar
from .persistence import load as load
from .persistence import save as save
from .retrieval import MahalanobisShapeRetriever as MahalanobisShapeRetriever
from .shapelets import ShapeletTransformer as ShapeletTransformer

__version__: str
