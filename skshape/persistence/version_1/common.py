"""The records of version 1 that several estimators hold."""

from typing import Annotated, Any, Literal, NamedTuple

from skshape.arrays import BoolArray, FloatArray


class Comparison(NamedTuple):
    """The shared parameters, as they were at the fit."""

    n_points: int
    closed: bool
    align: Literal["elastic", "start"] | None
    mirror: bool
    directed: bool
    normalize_size: bool
    normalize_rotation: bool

    def n_features(self, n_dims: int, n_lags: int = 5) -> int:
        """Give the length of a point's descriptor."""
        pose = (not self.normalize_size) + n_dims * (not self.normalize_rotation)
        return 2 * n_dims * n_lags - 2 + pose


class Samples(NamedTuple):
    """Curves at equal steps, centred, at unit RMS radius, and with x negated where mirrored."""

    points: Annotated[FloatArray, "n_curves, n_points, n_dims"]
    centres: Annotated[FloatArray, "n_curves, n_dims"]
    sizes: Annotated[FloatArray, "n_curves", "positive"]
    mirrored: Annotated[BoolArray, "n_curves"]


def with_attributes(estimator: Any, **fitted: Any) -> Any:
    """Give a new estimator its fitted attributes."""
    vars(estimator).update(fitted)
    return estimator
