"""Self-contained HTML pages."""

from skshape.plot.reports.evaluation import write_evaluation_report
from skshape.plot.reports.exploration import write_exploration_report
from skshape.plot.reports.regression import write_regression_report
from skshape.plot.reports.search import write_search_report

__all__ = [
    "write_evaluation_report",
    "write_exploration_report",
    "write_regression_report",
    "write_search_report",
]
