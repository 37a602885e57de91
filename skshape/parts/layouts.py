"""Levels 0 and 1 of an outline: its body, and the directions in which its parts leave it."""

from typing import Annotated, NamedTuple

import numpy as np
from scipy.linalg import block_diag, solve_triangular

from skshape.arrays import FloatArray, IntArray
from skshape.parts.cutting import interpolate_ring
from skshape.parts.proposals import CandidateCuts
from skshape.parts.subtrees import part_lengths

N_OBSERVED = 96  # the points of an outline that count as separate observations
NOISE = 0.05**2  # on each of their coordinates, in squared RMS radii
_N_DRAWN = 96  # the points of a body that is the whole outline
_N_STARTS = 64  # the first points that are tried on an outline without parts


def cyclic_shifts(n_parts: int) -> IntArray:
    """List the ways (n_shifts, n_parts) to deal the parts round a rule's slots, in order."""
    return (np.arange(n_parts or _N_STARTS)[:, None] + np.arange(n_parts)) % max(n_parts, 1)


def stretches(cuts: CandidateCuts) -> tuple[FloatArray, FloatArray]:
    """Give the starts and lengths in laps (n_cuts, n_shifts, n_slots, 2) of each part and its gap.

    The gap runs on to the next part. An outline without parts has one slot, with an empty part.
    """
    n_cuts, n_parts = cuts.directions.shape
    if not n_parts:
        starts = np.tile(np.arange(_N_STARTS)[:, None, None] / _N_STARTS, (n_cuts, 1, 1, 2))
        return starts, np.broadcast_to([0.0, 1.0], starts.shape)
    feet = cuts.places[..., ::2].reshape(n_cuts, -1) / cuts.rings.shape[1]
    lengths = np.maximum(np.diff(feet, append=feet[:, :1] + 1), 0)
    order = cyclic_shifts(n_parts)
    return feet.reshape(n_cuts, -1, 2)[:, order], lengths.reshape(n_cuts, -1, 2)[:, order]


def sample_stretches(
    rings: np.ndarray, starts: FloatArray, lengths: FloatArray, counts: IntArray
) -> np.ndarray:
    """Take ``counts`` points evenly along stretches (n_cuts, ..., n_stretches), ends included."""
    along = np.concatenate([np.linspace(0, 1, count) for count in counts])
    laps = np.repeat(starts, counts, axis=-1) + along * np.repeat(lengths, counts, axis=-1)
    return interpolate_ring(rings, laps * rings.shape[-1])


class Layout(NamedTuple):
    """The mean body and the mean directions of the parts, for one root rule.

    A deviation from it lists the x and then the y of the body's points, and then how far each
    part's tip has swung.

    Attributes
    ----------
    shares : ndarray of shape (n_slots, 2)
        The fractions of the outline in each part and in the gap after it.
    body : complex ndarray of shape (n_body_points,)
        Points along each gap in turn.
    directions : complex ndarray of shape (n_parts,)
    lengths : ndarray of shape (n_parts,)
    """

    shares: Annotated[FloatArray, "n_slots, 2", "non-negative"]
    body: Annotated[np.ndarray, "n_body_points", "complex128"]
    directions: Annotated[np.ndarray, "n_parts", "complex128"]
    lengths: Annotated[FloatArray, "n_parts", "positive"]

    def _axes(self) -> dict[str, int]:
        n_parts, n_body_points = len(self.lengths), int(self.counts.sum())
        return {
            "n_slots": max(n_parts, 1),
            "n_body_points": n_body_points,
            "n_entries": 2 * n_body_points + n_parts,
        }

    @property
    def counts(self) -> IntArray:
        """The number of the body's points in each gap."""
        return 2 + (_N_DRAWN * self.shares[:, 1] + 1e-4).astype(int)

    @property
    def weights(self) -> FloatArray:
        """The number of observations that each entry of a deviation moves."""
        parts, gaps = N_OBSERVED * self.shares.T
        body, ends = np.repeat(gaps / self.counts, self.counts), np.cumsum(self.counts)
        body[ends - self.counts] += parts / 2  # a part moves with its feet
        body[ends - 1] += np.roll(parts, -1) / 2
        return np.maximum(np.concatenate([body, body, parts[: len(self.lengths)] / 3]), 1e-3)

    def read(self, cuts: CandidateCuts) -> tuple[np.ndarray, np.ndarray]:
        """Give the bodies and directions (n_cuts, n_shifts, ...) of cuts, in every shift."""
        starts, lengths = stretches(cuts)
        bodies = sample_stretches(cuts.rings, starts[..., 1], lengths[..., 1], self.counts)
        return bodies, cuts.directions[:, cyclic_shifts(len(self.lengths))]

    def rotate(self, bodies: np.ndarray, directions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Turn bodies and directions to lie nearest the mean."""
        body, _, parts = np.split(self.weights, [len(self.body), 2 * len(self.body)])
        match = bodies @ (body * self.body.conj())
        match += directions @ (parts * self.lengths**2 * self.directions.conj())
        turn = np.exp(-1j * np.angle(match))[..., None]
        return turn * bodies, turn * directions

    def deviations(self, bodies: np.ndarray, directions: np.ndarray) -> FloatArray:
        """Give the deviations of bodies and directions from the mean, after `rotate`."""
        bodies, directions = self.rotate(bodies, directions)
        swings = self.lengths * np.angle(directions * self.directions.conj())
        return np.concatenate([(bodies - self.body).real, (bodies - self.body).imag, swings], -1)

    def deviate(self, deviations: FloatArray) -> tuple[np.ndarray, np.ndarray]:
        """Undo `deviations`."""
        x, y, swings = np.split(deviations, [len(self.body), 2 * len(self.body)], axis=-1)
        return self.body + x + 1j * y, self.directions * np.exp(1j * swings / self.lengths)

    def smooth_covariance(self) -> FloatArray:
        """Give the covariance of deviations before any data, with a variance of about one each.

        It is a smooth warp of the plane, which keeps thin stretches thin, and a Markov chain
        along the body.
        """
        arcs = np.cumsum(np.abs(self.body - np.roll(self.body, 1)))
        circle = np.exp(2j * np.pi * arcs / (arcs[-1] + 1e-9)) * arcs[-1] / (2 * np.pi)
        across, along = (np.abs(np.subtract.outer(each, each)) for each in (self.body, circle))
        body = (
            0.85 * np.exp(-(across**2)) + 0.14 * np.exp(-8 * along**2) + 0.01 * np.exp(-5 * along)
        )
        return block_diag(body, body, np.diag(2 * np.minimum(self.lengths, 1) ** 2))


def fit_layout(cuts: CandidateCuts, chosen: IntArray) -> tuple[Layout, FloatArray]:
    """Average cuts, each in its ``chosen`` shift. Give the layout and their deviations from it."""
    rows, order = np.arange(len(chosen)), cyclic_shifts(cuts.directions.shape[1])[chosen]
    starts, lengths = (each[rows, chosen] for each in stretches(cuts))
    directions = cuts.directions[rows[:, None], order]
    sizes = part_lengths(cuts.features[rows[:, None], order]).mean(axis=0)
    layout = Layout(lengths.mean(axis=0), np.empty(0), directions[0], sizes)
    bodies = sample_stretches(cuts.rings, starts[..., 1], lengths[..., 1], layout.counts)
    layout = layout._replace(body=bodies[0])
    for _ in range(3):
        body, direction = (each.mean(axis=0) for each in layout.rotate(bodies, directions))
        layout = layout._replace(body=body, directions=np.exp(1j * np.angle(direction)))
    return layout, layout.deviations(bodies, directions)


def whiten(covariance: FloatArray, n_parts: int, *, tree: bool, chain: bool) -> FloatArray:
    """Give the triangular matrix that makes deviations independent, keeping only some links.

    The body keeps all of its own. Each part's swing depends on the body if ``tree``, and on the
    swing of the part before it if ``chain``.
    """
    n_body = len(covariance) - n_parts
    whitener = np.zeros_like(covariance)
    factor = np.linalg.cholesky(covariance[:n_body, :n_body])
    body = whitener[:n_body, :n_body] = solve_triangular(factor, np.eye(n_body), lower=True)
    explained = tree * body @ covariance[:n_body, n_body:]
    rest = covariance[n_body:, n_body:] - explained.T @ explained
    given_body = np.hstack([-explained.T @ body, np.eye(n_parts)])
    for part in range(n_parts):
        slope = rest[part, part - 1] / rest[part - 1, part - 1] if chain and part else 0.0
        spread = np.sqrt(rest[part, part] - slope * rest[part, part - 1])
        whitener[n_body + part] = (given_body[part] - slope * given_body[part - 1]) / spread
    return whitener
