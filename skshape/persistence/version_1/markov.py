"""Version 1 of `SE3MarkovModel` and `TangentSpaceTransformer`."""

from typing import Annotated, Any, NamedTuple

from skshape import curves
from skshape.alignment import comparison
from skshape.arrays import FloatArray, IntArray
from skshape.markov import SE3MarkovModel, TangentSpaceTransformer, chain, chart, mixture
from skshape.markov.path_template import PathTemplate
from skshape.persistence.version_1.common import Comparison, Samples, with_attributes


class Chain(NamedTuple):
    """The Gaussians of one group of curves."""

    template: Annotated[FloatArray, "n_points, n_features", "float32"]
    members: Annotated[Samples, "n_curves = n_members"]
    bends: Annotated[FloatArray, "n_bends, 2"]
    means: Annotated[FloatArray, "n_steps, n_lags, n_dims + 1, n_dims + 1"]
    covariances: Annotated[FloatArray, "n_steps, n_lags, n_coordinates, n_coordinates"]
    log_size_variance: Annotated[float, "positive"]
    shrinkage: Annotated[float, "non-negative"]


class Mixture(NamedTuple):
    """The chains of one class, and the chain of each of its curves."""

    comparison: Comparison
    lags: Annotated[tuple[int, ...], "n_lags", "< n_points"]
    chains: Annotated[list[Chain], "n_chains"]
    assignments: Annotated[IntArray, "n_curves", "< n_chains"]


class Model(NamedTuple):
    """An `SE3MarkovModel`."""

    parameters: dict[str, Any]
    mixture_: Mixture
    samples_: Samples
    comparison_: Comparison
    n_dims_: int

    def _axes(self) -> dict[str, int]:
        n_steps = self.comparison_.n_points - (not self.comparison_.closed)
        return {
            "n_features": self.comparison_.n_features(self.n_dims_),
            "n_steps": n_steps,
            "n_bends": n_steps * (self.n_dims_ == 3),
            "n_coordinates": 3 * (self.n_dims_ - 1),
        }


class Chart(NamedTuple):
    """The mean shape's frames and edges."""

    comparison: Comparison
    reference: Annotated[FloatArray, "n_points, n_dims"]
    rotations: Annotated[FloatArray, "n_edges, n_dims + 1, n_dims + 1"]
    root_lengths: Annotated[FloatArray, "n_edges", "non-negative"]
    log_size: float


class Transformer(NamedTuple):
    """A `TangentSpaceTransformer`."""

    parameters: dict[str, Any]
    template_: Annotated[FloatArray, "n_points, n_features", "float32"]
    chart_: Chart
    mean_shape_: Annotated[FloatArray, "n_points, n_dims"]
    comparison_: Comparison
    n_dims_: int

    def _axes(self) -> dict[str, int]:
        return {
            "n_features": self.comparison_.n_features(self.n_dims_),
            "n_edges": self.comparison_.n_points - (not self.comparison_.closed),
        }


def migrate_model(old: Model) -> SE3MarkovModel:
    """Give today's model, with the same chains."""
    rules = comparison.Comparison(*old.comparison_)
    chains = [
        chain.Chain(**each._asdict())._replace(members=curves.Samples(*each.members))
        for each in old.mixture_.chains
    ]
    return with_attributes(
        SE3MarkovModel(**old.parameters),
        mixture_=mixture.Mixture(rules, old.mixture_.lags, chains, old.mixture_.assignments),
        samples_=curves.Samples(*old.samples_),
        fine_samples_=None,
        comparison_=rules,
        n_dims_=old.n_dims_,
    )


def migrate_transformer(old: Transformer) -> TangentSpaceTransformer:
    """Give today's transformer, with the same features."""
    rules = comparison.Comparison(*old.comparison_)
    return with_attributes(
        TangentSpaceTransformer(**old.parameters),
        template_=PathTemplate(rules, old.template_),
        chart_=chart.Chart(
            rules, *old.chart_[1:], sharpening=1 / 8, finest_harmonic=rules.n_points
        ),
        mean_shape_=old.mean_shape_,
        comparison_=rules,
        n_dims_=old.n_dims_,
    )
