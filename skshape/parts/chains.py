"""Markov chains of labels round a closed curve, where the last label is followed by the first.

A ring of labels z has the weight ``prod_j exp(scores[j, z[j]]) * pairs[z[j], z[j + 1]]``.
"""

from collections import deque
from collections.abc import Iterator

import numpy as np

from skshape.arrays import FloatArray, IntArray


def _sum_backwards(
    scores: FloatArray, pairs: FloatArray
) -> Iterator[tuple[FloatArray, FloatArray]]:
    """From the last j down, sum out the labels after j: give weights [z[j], z[0]] and log scale."""
    peaks = scores.max(axis=-1, keepdims=True)
    weights, log_scale = np.exp(scores - peaks), peaks.sum(axis=(-2, -1))
    later: FloatArray = np.eye(len(pairs))
    for position in reversed(range(scores.shape[-2])):
        later = weights[..., position, :, None] * (pairs @ later)
        scale = later.max(axis=(-2, -1))
        later, log_scale = later / scale[..., None, None], log_scale + np.log(scale)
        yield later, log_scale


def log_partition(scores: FloatArray, pairs: FloatArray) -> FloatArray:
    """Give the log of the summed weights of all rings, for ``scores`` (..., n_labels, n_types)."""
    if not scores.shape[-2]:
        return np.zeros(scores.shape[:-2])
    whole, log_scale = deque(_sum_backwards(scores, pairs), maxlen=1)[0]
    return log_scale + np.log(np.trace(whole, axis1=-2, axis2=-1))


def draw_labels(
    scores: FloatArray, pairs: FloatArray, rng: np.random.RandomState | None
) -> IntArray:
    """Draw rings (n_rings, n_labels) exactly; without ``rng``, each likeliest label in turn."""
    labels, rows = np.zeros(scores.shape[:2], int), np.arange(len(scores))
    for position, (later, _) in enumerate([*_sum_backwards(scores, pairs)][::-1]):
        weights = later.diagonal(axis1=1, axis2=2)
        if position:
            weights = pairs[labels[:, position - 1]] * later[rows, :, labels[:, 0]]
        races = 1.0 if rng is None else rng.exponential(size=weights.shape)
        labels[:, position] = (weights / races).argmax(axis=1)
    return labels


def fit_pairs(rings: list[IntArray], chances: list[FloatArray]) -> FloatArray:
    """Give how many times more often each type follows each other than ``chances`` predict.

    Each array of ``rings`` is (n_rings, n_labels), with its chances (n_labels, n_types). The
    ratios shrink to 1 as far as their spread is what counting noise would give.
    """
    n_types = chances[0].shape[1]
    seen, expected = np.zeros((n_types, n_types)), np.full((n_types, n_types), 1e-9)
    for labels, chance in zip(rings, chances, strict=True):
        if labels.shape[1] > 1:
            np.add.at(seen, (labels, np.roll(labels, -1, axis=1)), 1)
            expected += len(labels) * chance.T @ np.roll(chance, -1, axis=0)
    spread = ((seen - expected) ** 2 / np.maximum(expected, 1)).sum()
    excess = spread - np.minimum(expected, 1).sum()
    prior = np.clip(expected.sum() / excess, 0.5, 1e6) if excess > 0 else 1e6
    return (seen + prior) / (expected + prior)
