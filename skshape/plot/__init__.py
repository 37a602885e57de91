"""Pictures of shapes and models, as scikit-learn Displays, and HTML reports."""

from skshape.plot.decompositions import PartTreeDisplay, ShapeScriptDisplay
from skshape.plot.dendrogram import DendrogramDisplay
from skshape.plot.evaluations import ConfusionDisplay, PredictionDisplay, TuningDisplay
from skshape.plot.matches import AlignmentDisplay, RetrievalDisplay
from skshape.plot.means import GroupMeansDisplay
from skshape.plot.models import UnusualnessDisplay
from skshape.plot.morphospace import MorphospaceDisplay
from skshape.plot.registered import RegistrationDisplay
from skshape.plot.reports import (
    write_evaluation_report,
    write_exploration_report,
    write_regression_report,
    write_search_report,
)
from skshape.plot.sheets import ContactSheetDisplay, ModesDisplay, SamplesDisplay

__all__ = [
    "AlignmentDisplay",
    "ConfusionDisplay",
    "ContactSheetDisplay",
    "DendrogramDisplay",
    "GroupMeansDisplay",
    "ModesDisplay",
    "MorphospaceDisplay",
    "PartTreeDisplay",
    "PredictionDisplay",
    "RegistrationDisplay",
    "RetrievalDisplay",
    "SamplesDisplay",
    "ShapeScriptDisplay",
    "TuningDisplay",
    "UnusualnessDisplay",
    "write_evaluation_report",
    "write_exploration_report",
    "write_regression_report",
    "write_search_report",
]
