"""A flat chart of the shapes round a mean, in which every vector is a curve.

The coordinates are Demisse, Aouada and Ottersten's deformation of the mean, edge by edge: the log
of the rotation that turns it, and the change in the root of its length. Steps are the differences
between neighbouring rotations, so this is the chain's own information. Summed up like this, it
weighs a bend by how much of the curve it moves, and does not wrap round at a hairpin.
"""

from typing import Annotated, NamedTuple

import numpy as np
from scipy import fft

from skshape import se3
from skshape.alignment.comparison import Comparison
from skshape.alignment.registration import Registration
from skshape.alignment.registration.superimposing import procrustes_mean
from skshape.alignment.warping import fit_rotations
from skshape.arrays import FloatArray
from skshape.curves import Samples
from skshape.threads import batches, run_each

# Of the second difference: what is lost in joining points by chords, and in averaging over arcs.
_CHORD_LOSS, _AVERAGING_LOSS = 1 / 12, 1 / 24
_FINEST_HARMONIC = 24
_FRAMES_AT_ONCE = 40_000


class Chart(NamedTuple):
    """A mean shape, and the maps between aligned curves and vectors."""

    comparison: Comparison
    reference: Annotated[FloatArray, "n_points, n_dims"]  # what curves are turned to face
    rotations: Annotated[FloatArray, "n_edges, n_dims + 1, n_dims + 1"]  # each edge's mean frame
    root_lengths: Annotated[FloatArray, "n_edges", "non-negative"]
    log_size: float
    sharpening: Annotated[float, "non-negative"]  # the share of second differences given back
    finest_harmonic: Annotated[float, "positive"]  # finer wiggles are kept, but weigh less

    def _axes(self) -> dict[str, int]:
        return {"n_edges": self.comparison.n_points - (not self.comparison.closed)}

    @property
    def n_features(self) -> int:
        """The length of a vector: n_dims for each edge, then log size if that counts."""
        return self.root_lengths.size * self.reference.shape[1] + (
            not self.comparison.normalize_size
        )

    @property
    def mean_shape(self) -> FloatArray:
        """The curve at the origin."""
        return self.to_curves(np.zeros((1, self.n_features)))[0]

    def to_vectors(self, aligned: Samples) -> FloatArray:
        """Give (n_curves, n_features). A vector's length is about the RMS turn of the edges."""
        edges = _edges(_facing(aligned.points, self.reference, self.comparison), self.comparison)
        stretches = np.sqrt(np.linalg.norm(edges, axis=-1)) - self.root_lengths
        coordinates = np.dstack(
            [_turns(edges, self.rotations), stretches / self.root_lengths.mean()]
        )
        vectors = self._damped(coordinates, 1).reshape(len(edges), -1) / np.sqrt(edges.shape[1])
        if self.comparison.normalize_size:
            return vectors
        return np.column_stack([vectors, np.log(aligned.sizes) - self.log_size])

    def to_curves(self, vectors: FloatArray) -> FloatArray:
        """Give centred curves (n_curves, n_points, n_dims), closed if they should be."""
        n_edges, n_dims = len(self.rotations), self.reference.shape[1]
        coordinates = vectors[:, : n_edges * n_dims].reshape(-1, n_edges, n_dims) * np.sqrt(n_edges)
        coordinates = self._damped(coordinates, -1)
        lengths = (self.root_lengths + self.root_lengths.mean() * coordinates[..., -1]) ** 2
        edges = _turned(self.rotations, coordinates[..., :-1])[..., :n_dims, 0] * lengths[..., None]
        closed = self.comparison.closed
        curves = _sharpened(edges_to_curves(edges, closed=closed), self.sharpening, closed)
        if self.comparison.normalize_size:
            return curves
        return curves * np.exp(self.log_size + vectors[:, -1, None, None])

    def _damped(self, coordinates: FloatArray, power: int) -> FloatArray:
        """Scale down the fine harmonics of (n_curves, n_edges, n_dims), or with -1 undo that.

        The shorter an edge, the more a pixel turns it, so more points would mean more noise.
        """
        n_edges = coordinates.shape[1]
        if n_edges <= 2 * self.finest_harmonic:
            return coordinates
        closed = self.comparison.closed
        waves = (fft.rfft if closed else fft.dct)(coordinates, axis=1)
        harmonics = np.arange(waves.shape[1])[:, None] / (1 if closed else 2)
        waves /= (1 + (harmonics / self.finest_harmonic) ** 6) ** (power / 2)
        return fft.irfft(waves, n_edges, axis=1) if closed else fft.idct(waves, axis=1)


def edges_to_curves(edges: FloatArray, *, closed: bool) -> FloatArray:
    """Join (n_curves, n_edges, n_dims) end to end. A loop's gap is shared out by length."""
    if closed:
        lengths = np.linalg.norm(edges, axis=-1, keepdims=True)
        gaps = edges.sum(axis=1, keepdims=True)
        edges = (edges - gaps * lengths / lengths.sum(axis=1, keepdims=True))[:, :-1]
    curves = np.pad(edges.cumsum(axis=1), [(0, 0), (1, 0), (0, 0)])
    return curves - curves.mean(axis=1, keepdims=True)


def _sharpened(curves: FloatArray, amount: float, closed: bool) -> FloatArray:
    bends = np.roll(curves, 1, axis=1) - 2 * curves + np.roll(curves, -1, axis=1)
    if not closed:
        bends[:, [0, -1]] = 0
    return curves - amount * bends


def _edges(points: FloatArray, comparison: Comparison) -> FloatArray:
    edges = np.roll(points, -1, axis=-2) - points
    return edges if comparison.closed else edges[..., :-1, :]


def _facing(points: FloatArray, reference: FloatArray, comparison: Comparison) -> FloatArray:
    if not comparison.normalize_rotation:
        return points
    return points @ fit_rotations(points, reference).swapaxes(1, 2)


def _turns(edges: FloatArray, rotations: FloatArray) -> FloatArray:
    """Give the least turn from each frame's tangent to each edge, towards each of its normals."""
    seen = (edges.swapaxes(0, 1) @ rotations[:, :-1, :-1]).swapaxes(0, 1)
    if seen.shape[-1] == 2:
        return np.arctan2(seen[..., 1:], seen[..., :1])
    across = np.linalg.norm(seen[..., 1:], axis=-1, keepdims=True)
    any_normal = np.eye(seen.shape[-1] - 1)[0]
    ways = np.where(across > 0, seen[..., 1:] / np.maximum(across, 1e-300), any_normal)
    return ways * np.arctan2(across, seen[..., :1])


def _turned(rotations: FloatArray, turns: FloatArray) -> FloatArray:
    """Undo `_turns`, giving whole frames."""
    coordinates = np.zeros((*turns.shape[:-1], 6))
    coordinates[..., 2] = turns[..., 0]
    if turns.shape[-1] == 1:
        return se3.exp(coordinates[..., se3.PLANAR_COORDINATES], rotations)
    coordinates[..., 1] = -turns[..., 1]
    return se3.exp(coordinates, rotations)


def fit_chart(aligned: Samples, comparison: Comparison) -> Chart:
    """Centre a chart on the Karcher mean of a chain's members, facing as the first does."""
    reference = _facing(aligned.points, aligned.points[0], comparison).mean(axis=0)
    return _chart_at(reference, aligned, comparison, _CHORD_LOSS + _AVERAGING_LOSS)


def fit_registered_chart(
    registration: Registration, comparison: Comparison, n_jobs: int | None = None
) -> Chart:
    """Centre a chart on the Karcher mean of registered curves, facing as they do."""
    mean = procrustes_mean(registration.points, comparison.normalize_rotation)
    sharpening = 0.0 if comparison.align is None else _CHORD_LOSS
    reference = mean * np.sqrt(len(mean))
    return _chart_at(reference, registration.as_samples(), comparison, sharpening, n_jobs)


def _mean_edges(
    task: tuple[FloatArray, FloatArray],
) -> tuple[FloatArray, FloatArray]:
    """Give the Karcher mean frame and the mean root length of some edges, from rough frames."""
    edges, rotations = task
    mean = se3.karcher_mean(_turned(rotations, _turns(edges, rotations)))
    return mean, np.sqrt(np.linalg.norm(edges, axis=-1)).mean(axis=0)


def _chart_at(
    reference: FloatArray,
    aligned: Samples,
    comparison: Comparison,
    sharpening: float,
    n_jobs: int | None = None,
) -> Chart:
    edges = _edges(_facing(aligned.points, reference, comparison), comparison)
    rotations = se3.curve_to_frames(reference, closed=comparison.closed)[: edges.shape[1]]
    rotations[:, :-1, -1] = 0
    groups = batches(len(rotations), _FRAMES_AT_ONCE // len(edges))
    tasks = [(edges[:, some], rotations[some]) for some in groups]
    means = run_each(_mean_edges, tasks, n_jobs=n_jobs)
    rotations, root_lengths = map(np.concatenate, zip(*means, strict=True))
    log_size = float(np.log(aligned.sizes).mean())
    return Chart(
        comparison, reference, rotations, root_lengths, log_size, sharpening, _FINEST_HARMONIC
    )


def principal_modes(vectors: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Give the directions in which vectors vary, as rows, and the variance along each."""
    _, spreads, modes = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    variances = spreads**2 / max(len(vectors) - 1, 1)
    modes *= np.sign(modes[np.arange(len(modes)), np.abs(modes).argmax(axis=1)])[:, None]
    return modes[variances > 1e-12], variances[variances > 1e-12]
