"""Version 1 of `ShapeletTransformer`."""

from typing import Annotated, Any, NamedTuple

from skshape.arrays import FloatArray
from skshape.persistence.version_1.common import with_attributes
from skshape.shapelets import ShapeletTransformer, descriptors, pooling


class View(NamedTuple):
    """One resolution."""

    name: str
    n_points: int
    stride: int
    n_widths: int
    tangent_level: int
    sees_layout: bool
    share: float
    weight: float


class Describer(NamedTuple):
    """The layout of one resolution's descriptors."""

    view: View
    n_dims: int
    closed: bool
    oriented: bool
    mirror: bool
    directed: bool


class Codebook(NamedTuple):
    """The prototypes of one resolution."""

    scales: Annotated[FloatArray, "n_features", "float32"]
    prototypes: Annotated[FloatArray, "n_symmetries, n_prototypes, n_features", "float32"]
    means: Annotated[FloatArray, "n_prototypes"]
    gain: float


class Transformer(NamedTuple):
    """A `ShapeletTransformer`."""

    parameters: dict[str, Any]
    describers_: Annotated[list[Describer], "3"]
    codebooks_: Annotated[list[Codebook], "3"]
    log_size_: tuple[float, float] | None
    n_dims_: int


def migrate_transformer(old: Transformer) -> ShapeletTransformer:
    """Give today's transformer, with the same features."""
    fine = old.describers_[-1]
    as_fitted = ShapeletTransformer(
        n_points=fine.view.n_points,
        closed=fine.closed,
        mirror=fine.mirror,
        directed=fine.directed,
        normalize_size=old.log_size_ is None,
        normalize_rotation=not fine.oriented,
    )
    return with_attributes(
        ShapeletTransformer(**old.parameters),
        comparison_=as_fitted._comparison(),
        describers_=[
            descriptors.Describer(descriptors.Resolution(*each.view), *each[1:])
            for each in old.describers_
        ],
        codebooks_=[pooling.Codebook(*codebook) for codebook in old.codebooks_],
        log_size_=old.log_size_,
        pixel_filter_=None,
        n_dims_=old.n_dims_,
    )
