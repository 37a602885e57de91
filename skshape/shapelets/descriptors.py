"""Dense coefficients: the lobe's response at every point, in that point's own frame."""

from functools import cache
from typing import NamedTuple

import numpy as np

from skshape.alignment.comparison import Comparison
from skshape.arrays import FloatArray
from skshape.compiling import kernel
from skshape.curves import sample_curves
from skshape.curves.pixels import PixelFilter
from skshape.shapelets.atoms import evaluate_atoms, sample_positions

_SOFTNESS = 0.05  # an axis fades out below this length, rather than turn at random


class Resolution(NamedTuple):
    """One resolution at which curves are described."""

    name: str
    n_points: int
    stride: int  # between the points that are described
    n_widths: int  # lobes of 1, 2, 4, ... samples
    tangent_level: int  # the width that gives each point's tangent
    sees_layout: bool  # whether descriptors say where in the whole shape they lie
    share: float  # of the prototypes
    weight: float  # the RMS length of its features


def make_resolutions(n_points: int) -> list[Resolution]:
    """Give the resolutions of the layout, the limbs and the margin, the last at ``n_points``."""
    coarse = min(n_points, 64)
    medium = round(np.sqrt(coarse * n_points))
    stride = 2 if n_points > 256 else 1
    return [
        Resolution("coarse", coarse, 1, 4, 2, sees_layout=True, share=0.625, weight=1.0),
        Resolution("medium", medium, 1, 4, 2, sees_layout=False, share=0.25, weight=0.5),
        Resolution("fine", n_points, stride, 3, 1, sees_layout=False, share=0.125, weight=0.4),
    ]


@cache
def lobe_filters(n_widths: int) -> FloatArray:
    """Give taps (n_widths, 2, n_taps) that ignore position, and turn a line into its step."""
    widths = 2.0 ** np.arange(n_widths)
    offsets = np.arange(1 - 3 * widths[-1], 3 * widths[-1])
    cosines, sines = evaluate_atoms(offsets, 0 * widths, widths, closed=False).T
    windows = np.hypot(cosines, sines)
    cosines = cosines - windows * (cosines.sum(axis=1) / windows.sum(axis=1))[:, None]
    return np.ascontiguousarray(np.stack([cosines, sines], 1) / (sines @ offsets)[:, None, None])


@kernel
def _convolve(padded: FloatArray, filters: FloatArray, scale: float, vectors: FloatArray) -> None:
    """Write the coefficients of one curve (n_dims, n_padded) as (2 * n_widths, 3, n_points)."""
    middle, n_points = filters.shape[2] // 2, vectors.shape[2]
    for level in range(len(filters)):
        for axis in range(len(padded)):
            for point in range(n_points):
                here = padded[axis, np.uint64(middle + point)]
                vectors[2 * level, axis, point] = scale * filters[level, 0, middle] * here
                vectors[2 * level + 1, axis, point] = 0.0
            for lag in range(1, 3 << level):
                even = scale * filters[level, 0, middle + lag]
                odd = scale * filters[level, 1, middle + lag]
                for point in range(n_points):
                    ahead = padded[axis, np.uint64(middle + lag + point)]
                    behind = padded[axis, np.uint64(middle - lag + point)]
                    vectors[2 * level, axis, point] += even * (ahead + behind)
                    vectors[2 * level + 1, axis, point] += odd * (ahead - behind)


@kernel
def _soft_unit(x: float, y: float, z: float) -> tuple[float, float, float]:
    scale = 1 / np.sqrt(x * x + y * y + z * z + _SOFTNESS**2)
    return scale * x, scale * y, scale * z


@kernel
def _turn_into_frames(
    vectors: FloatArray, tangent: int, normal: int, stride: int, n_dims: int, out: FloatArray
) -> None:
    """Write each vector along the tangent, across it, and in space along the normal too."""
    for row in range(len(out)):
        at = row * stride
        tx, ty, tz = _soft_unit(
            vectors[tangent, 0, at], vectors[tangent, 1, at], vectors[tangent, 2, at]
        )
        if n_dims == 2:
            for index in range(len(vectors)):
                x, y = vectors[index, 0, at], vectors[index, 1, at]
                out[row, 2 * index], out[row, 2 * index + 1] = tx * x + ty * y, tx * y - ty * x
        else:
            x, y, z = vectors[normal, 0, at], vectors[normal, 1, at], vectors[normal, 2, at]
            bx, by, bz = _soft_unit(ty * z - tz * y, tz * x - tx * z, tx * y - ty * x)
            nx, ny, nz = by * tz - bz * ty, bz * tx - bx * tz, bx * ty - by * tx
            for index in range(len(vectors)):
                x, y, z = vectors[index, 0, at], vectors[index, 1, at], vectors[index, 2, at]
                out[row, 3 * index] = tx * x + ty * y + tz * z
                out[row, 3 * index + 1] = bx * x + by * y + bz * z
                out[row, 3 * index + 2] = nx * x + ny * y + nz * z
        first = len(vectors) * n_dims
        if out.shape[1] >= first + n_dims:
            out[row, first], out[row, first + 1] = tx, ty
            if n_dims == 3:
                out[row, first + 2] = tz


@kernel
def _describe(
    padded: FloatArray,
    filters: FloatArray,
    tangent_level: int,
    sees_layout: bool,
    stride: int,
    out: FloatArray,
) -> None:
    n_curves, n_dims, n_padded = padded.shape
    margin = filters.shape[2] // 2
    n_points, n_lobes = n_padded - 2 * margin, 2 * len(filters)
    vectors = np.zeros((n_lobes + sees_layout, 3, n_points))
    for curve in range(n_curves):
        squares = 0.0
        for axis in range(n_dims):
            for point in range(margin, margin + n_points - 1):
                step = padded[curve, axis, point + 1] - padded[curve, axis, point]
                squares += step * step
            if sees_layout:
                for point in range(n_points):
                    vectors[n_lobes, axis, point] = padded[curve, axis, margin + point]
        _convolve(padded[curve], filters, np.sqrt((n_points - 1) / squares), vectors)
        _turn_into_frames(vectors, 2 * tangent_level + 1, n_lobes - 2, stride, n_dims, out[curve])


class Describer(NamedTuple):
    """How the descriptors of one resolution are laid out, and how they change with the curve.

    A descriptor holds the cosine and sine coefficients at each width, then if the resolution sees
    the layout the offset from the centroid, all in the point's frame. The tangent follows if
    ``oriented``, and last the place along an open curve.
    """

    resolution: Resolution
    n_dims: int
    closed: bool
    oriented: bool
    mirror: bool
    directed: bool

    @property
    def _sees_ends(self) -> bool:
        return self.resolution.sees_layout and not self.closed

    def describe(self, points: FloatArray) -> FloatArray:
        """Turn centred samples (n_curves, n_points, n_dims) into float32 descriptors."""
        resolution, filters = self.resolution, lobe_filters(self.resolution.n_widths)
        margins = (0, 0), (0, 0), (filters.shape[2] // 2,) * 2
        rows = np.ascontiguousarray(points.swapaxes(1, 2))
        if self.closed:
            padded = np.pad(rows, margins, "wrap")
        else:
            padded = np.pad(rows, margins, "reflect", reflect_type="odd")
        at = sample_positions(resolution.n_points, closed=self.closed)[:: resolution.stride]
        out = np.empty((len(points), len(at), len(self.signs()[0])), np.float32)
        _describe(
            padded,
            filters,
            resolution.tangent_level,
            resolution.sees_layout,
            resolution.stride,
            out,
        )
        if self._sees_ends:
            out[:, :, -1] = 2 * at - 1
        return out

    def signs(self) -> tuple[FloatArray, FloatArray]:
        """Give the sign that each feature takes when a curve is reversed, and when x is negated."""
        vectors = [1, -1] * self.resolution.n_widths + [1] * self.resolution.sees_layout
        reversal = [sign * axis for sign in vectors for axis in (-1, -1, 1)[: self.n_dims]]
        reflection = [1, -1, 1][: self.n_dims] * len(vectors)
        if self.oriented:
            reversal, reflection = (
                reversal + [-1] * self.n_dims,
                reflection + [-1, 1, 1][: self.n_dims],
            )
        if self._sees_ends:
            reversal, reflection = [*reversal, -1], [*reflection, 1]
        return np.array(reversal, np.float32), np.array(reflection, np.float32)

    def symmetries(self) -> FloatArray:
        """Give the signs (n_symmetries, n_features) under which a descriptor counts as the same."""
        reversal, reflection = self.signs()
        signs = [np.ones_like(reversal)]
        if self.closed and self.n_dims == 2:  # always anticlockwise, so the two come together
            return np.array(signs + [reversal * reflection] * self.mirror)
        if self.closed or not self.directed:
            signs.append(reversal)
        return np.array(signs + [each * reflection for each in signs] * self.mirror)

    def fit_scales(self, descriptors: FloatArray) -> FloatArray:
        """Give factors that even out the features, and make their variances sum to about one."""
        spreads = descriptors.std(axis=(0, 1), dtype=np.float64)
        n_lobes = 2 * self.n_dims * self.resolution.n_widths
        lobes = spreads[:n_lobes].reshape(self.resolution.n_widths, -1)
        # Some features are constant, such as the twist of a flat curve. Their noise stays small.
        np.maximum(lobes, 0.1 * lobes.max(axis=1, keepdims=True), out=lobes)
        spreads[n_lobes:] = 0.5
        return (1 / np.maximum(spreads, 1e-3) / np.sqrt(len(spreads))).astype(np.float32)


def make_describers(comparison: Comparison, n_dims: int) -> list[Describer]:
    """Give the describer of each resolution."""
    oriented = not comparison.normalize_rotation
    switches = comparison.closed, oriented, comparison.mirror, comparison.directed
    return [
        Describer(resolution, n_dims, *switches)
        for resolution in make_resolutions(comparison.n_points)
    ]


def describe_curves(
    curves: list[FloatArray], describers: list[Describer], pixel_filter: PixelFilter | None
) -> list[FloatArray]:
    """Give the descriptors of checked curves in each resolution, and last the curves' log sizes."""
    fine = describers[-1]
    if pixel_filter is not None:
        curves = pixel_filter.apply(curves, closed=fine.closed)
    samples = sample_curves(
        curves,
        fine.resolution.n_points,
        closed=fine.closed,
        directed=fine.directed,
        mirror=fine.mirror,
    )
    points, described = samples.points, [np.log(samples.sizes)]
    for describer in reversed(describers):
        # Each measures arc length afresh, so noise that it cannot see does not stretch it.
        if (count := describer.resolution.n_points) < points.shape[1]:
            points = sample_curves(points, count, closed=fine.closed, reorder=False).points
        described.append(describer.describe(points))
    return described[::-1]
