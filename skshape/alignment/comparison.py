"""The shared parameters, and what they mean for sampling, describing and matching."""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

import numpy as np

from skshape.alignment.descriptors import describe_points
from skshape.alignment.matching import match_blocks, match_costs, match_paths
from skshape.arrays import FloatArray, IntArray
from skshape.compiling import contiguous, require_alike
from skshape.curves import Samples
from skshape.curves.arranging import Arranged, arrange
from skshape.curves.pixels import PixelFilter
from skshape.curves.polygons import Polygons
from skshape.curves.sampling import sample_arranged
from skshape.parameters import check_count, check_option
from skshape.threads import even_batches, run_each

MAX_POINTS = 1024
_FEWEST_PARTIAL = 16
_SWITCHES = "closed", "mirror", "directed", "normalize_size", "normalize_rotation"
LAGS = np.array([2, 4, 8, 14, 22]) / 64  # as fractions of the curve
_WARP_PENALTY = 0.08  # for each point skipped or repeated: about the cost of a good match
_SIZE_WEIGHT = 0.7  # twice the size is then about as far as an unrelated shape
POSE_WEIGHT = 0.4  # and so is a quarter turn


def first_least(costs: FloatArray) -> IntArray:
    """Give ``argmin`` over the last axis, with ties going to the first, whatever the rounding."""
    return (costs <= costs.min(axis=-1, keepdims=True) + 1e-5).argmax(axis=-1)


class Comparison(NamedTuple):
    """What counts as the same shape, and how finely shapes are compared.

    The fields are the parameters of `pairwise_shape_distances`, one of `sample_curves`, and the
    filter that traced outlines pass before they are sampled.
    """

    n_points: int
    closed: bool
    align: Literal["elastic", "start"] | None
    mirror: bool
    directed: bool
    normalize_size: bool
    normalize_rotation: bool
    in_phase: bool = False
    pixels: PixelFilter | None = None
    partial: bool = False

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, Any]) -> "Comparison":
        """Pick out and check the shared parameters."""
        n_points = check_count(parameters["n_points"], "n_points", 4, MAX_POINTS)
        check_option(parameters["align"], "align", ("elastic", "start", None))
        switches = {name: parameters[name] for name in _SWITCHES}
        switches["partial"] = parameters.get("partial", False)
        for name, value in switches.items():
            check_option(value, name, (True, False))
        switches = {name: bool(value) for name, value in switches.items()}
        if switches["partial"] and parameters["align"] is None:
            raise ValueError(
                "partial=True searches for where a piece lies, but align=None trusts the given "
                'order. Pass align="elastic".'
            )
        if switches["partial"] and n_points < _FEWEST_PARTIAL:
            raise ValueError(f"partial=True needs n_points of {_FEWEST_PARTIAL} or more.")
        return cls(n_points=n_points, align=parameters["align"], in_phase=True, **switches)

    @property
    def batch_size(self) -> int:
        """How many curves to match at once, so that memory and the wait for Ctrl-C stay small."""
        return min(max(2**12 // self.n_points, 2), 64)

    def hiding_pixels(self, curves: list[FloatArray], n_jobs: int | None) -> "Comparison":
        """Unless size counts, add a filter that keeps these curves' pixels from telling it."""
        if not self.normalize_size or curves[0].shape[1] == 3:
            return self
        return self._replace(pixels=PixelFilter.fit(curves, closed=self.closed, n_jobs=n_jobs))

    def filter(self, curves: list[FloatArray]) -> list[FloatArray]:
        """Give checked curves without their pixels."""
        return curves if self.pixels is None else self.pixels.apply(curves, closed=self.closed)

    def _switches(self) -> dict[str, bool]:
        return {"closed": self.closed, "reorder": self.align is not None, "mirror": self.mirror}

    def arrange(self, curves: Polygons) -> Arranged:
        """Do the part of sampling that is the same for any ``n_points``, with no filter."""
        return arrange(curves, directed=self.directed, **self._switches())

    def sample_arranged(self, curves: Arranged) -> Samples:
        """Finish what `arrange` began."""
        return sample_arranged(curves, self.n_points, in_phase=self.in_phase, **self._switches())

    def _sample_some(self, curves: list[FloatArray]) -> Samples:
        return self.sample_arranged(self.arrange(Polygons.of(self.filter(curves))))

    def sample(self, curves: list[FloatArray] | FloatArray, n_jobs: int | None = None) -> Samples:
        """Filter and sample checked curves."""
        groups = [curves[batch] for batch in even_batches(len(curves), 128)]
        parts = run_each(self._sample_some, groups, n_jobs=n_jobs)
        return Samples(*map(np.concatenate, zip(*parts, strict=True)))

    def readings(self, n_dims: int) -> list[tuple[bool, bool]]:
        """List the (reflected, reversed) ways to read a sampled curve that count as one shape."""
        reflections = (False, True) if self.mirror else (False,)
        if self.closed and n_dims == 2:  # these always run anticlockwise
            return [(reflected, reflected) for reflected in reflections]
        reversible = self.closed or not (self.directed or self.align is None)
        directions = (False, True) if reversible else (False,)
        return [(reflected, backwards) for reflected in reflections for backwards in directions]

    def read(self, points: FloatArray) -> FloatArray:
        """Give every reading of (n_curves, n_points, n_dims), on a new second axis."""
        readings = self.readings(points.shape[-1])
        backward_order = -np.arange(points.shape[1]) - (not self.closed)
        result = np.empty((len(points), len(readings), *points.shape[1:]))
        for index, (reflected, backwards) in enumerate(readings):
            result[:, index] = points[:, backward_order] if backwards else points
            if reflected:
                result[:, index, :, 0] *= -1
        return result

    def describe(
        self, points: FloatArray, sizes: FloatArray, lags: FloatArray = LAGS, local: bool = False
    ) -> FloatArray:
        """Turn (n_curves, ..., n_points, n_dims) into descriptors, with any pose that counts."""
        n_points = points.shape[-2]
        flat = points.reshape(-1, *points.shape[-2:])
        steps = np.maximum(np.rint(lags * n_points), 1).astype(np.int64)
        shape = describe_points(flat, steps, self.closed, local)
        features = [shape.reshape(*points.shape[:-1], shape.shape[-1])]
        if not self.normalize_size:
            log_sizes = _SIZE_WEIGHT * np.log(sizes)[(..., *[None] * (points.ndim - sizes.ndim))]
            features.append(np.broadcast_to(log_sizes, (*points.shape[:-1], 1)))
        if not self.normalize_rotation:
            mode: Any = "wrap" if self.closed else "clip"
            after, before = (points.take(np.arange(n_points) + k, -2, mode=mode) for k in (1, -1))
            length = np.linalg.norm(after - before, axis=-1, keepdims=True).mean(-2, keepdims=True)
            features.append(POSE_WEIGHT * (after - before) / (length + 1e-12))
        return features[0] if len(features) == 1 else np.concatenate(features, -1, dtype=np.float32)

    def n_features(self, n_dims: int, n_lags: int = len(LAGS)) -> int:
        """Give the length of a point's descriptor."""
        pose = (not self.normalize_size) + n_dims * (not self.normalize_rotation)
        return 2 * n_dims * n_lags - 2 + pose

    def _rules(self) -> tuple[float, bool]:
        penalty = _WARP_PENALTY if self.align == "elastic" else np.inf
        return penalty, self.align is None or not self.closed

    def costs(self, queries: FloatArray, gallery: FloatArray) -> FloatArray:
        """Match descriptors (..., n_points, n_features) with a gallery: (..., n_gallery)."""
        flat = contiguous(queries, np.float32).reshape(-1, *queries.shape[-2:])
        gallery = contiguous(gallery, np.float32)
        require_alike(flat.shape[1:], gallery.shape[1:])
        return match_costs(flat, gallery, *self._rules()).reshape(*queries.shape[:-2], len(gallery))

    def block_costs(
        self, queries: FloatArray, gallery: FloatArray, blocks: list[tuple[slice, slice]]
    ) -> list[FloatArray]:
        """Give the `costs` of each block: some of the queries and some of the gallery."""
        queries, gallery = (contiguous(each, np.float32) for each in (queries, gallery))
        return match_blocks(queries, gallery, blocks, *self._rules())

    def paths(self, template: FloatArray, readings: FloatArray) -> tuple[IntArray, IntArray]:
        """Match a template with descriptors (n_curves, n_readings, n_points, n_features).

        Returns each curve's best reading, and its point for each of the template's.
        """
        n_curves, n_readings = readings.shape[:2]
        require_alike(readings.shape[2:], template.shape)
        best: IntArray = np.zeros(n_curves, np.int64)
        if n_readings > 1:
            costs = self.costs(template, readings.reshape(-1, *template.shape))
            best = first_least(costs.reshape(n_curves, n_readings))
        return best, self.pair_paths(template[None], readings[np.arange(n_curves), best])

    def pair_paths(self, queries: FloatArray, others: FloatArray) -> IntArray:
        """Give the point of each of ``others`` for each point of its query, or of the only one."""
        queries, others = (contiguous(each, np.float32) for each in (queries, others))
        return match_paths(queries, others, *self._rules())
