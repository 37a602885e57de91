"""Outlines whose parts are known: bodies with limbs, stars, and draws from a planted grammar."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sklearn.utils import check_random_state

from skshape.arrays import FloatArray, IntArray, Seed
from skshape.curves import arc_lengths, is_simple
from skshape.parameters import check_count

_N_BODY, _N_SIDE, _N_CAP = 240, 24, 11
# Length, half width at the base, half width at the end, bend: a finger, a spike, a club, a hook.
_LIMB_TYPES = np.array(
    [[0.8, 0.15, 0.14, 0.0], [1.0, 0.24, 0.04, 0.0], [0.8, 0.11, 0.22, 0.0], [1.0, 0.15, 0.1, 0.9]]
)
PLANTED_TRANSITIONS = 0.1 + 0.6 * np.roll(np.eye(4), 1, axis=1)


class Bodies(NamedTuple):
    """Anticlockwise outlines, and the truth about their limbs in that order.

    Attributes
    ----------
    curves : list of ndarray of shape (n_vertices, 2)
    spans : list of ndarray of shape (n_limbs, 2)
        Where each limb starts and ends, in fractions of the arc length from the first vertex.
    tips : list of ndarray of shape (n_limbs, 2)
    types : list of ndarray of shape (n_limbs,)
        The kind of each limb; all 0 except from `make_grammar_bodies`.
    """

    curves: list[FloatArray]
    spans: list[FloatArray]
    tips: list[FloatArray]
    types: list[IntArray]


def _draw_limb(length: float, base: float, end: float, bend: float) -> np.ndarray:
    """Give a limb's outline as complex numbers, from -base * 1j out along x and back."""
    along = np.linspace(0, 1, _N_SIDE)
    headings = np.exp(1j * bend * along)
    spine = np.concatenate([[0], np.cumsum(headings[1:])]) * (length - end) / (_N_SIDE - 1)
    sideways = 1j * headings * (base + (end - base) * along)
    cap = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, _N_CAP + 2)[1:-1])
    return np.concatenate(
        [spine - sideways, spine[-1] + end * headings[-1] * cap, (spine + sideways)[::-1]]
    )


def _draw_body(limbs: FloatArray, rng: np.random.RandomState) -> tuple[FloatArray, ...]:
    """Set limbs round a lumpy ellipse, until none meet. Give the curve, spans and tips."""
    while True:
        angles = np.linspace(0, 2 * np.pi, _N_BODY, endpoint=False)
        phases, stretch = rng.uniform(0, 2 * np.pi, 2), np.sqrt(rng.uniform(1, 1.5))
        body = stretch * np.cos(angles + phases[0]) + 1j * np.sin(angles + phases[0]) / stretch
        body *= 1 + 0.03 * np.cos(3 * angles + phases[1])
        places = (np.arange(len(limbs)) + 0.5 + rng.uniform(-0.15, 0.15, len(limbs))) / len(limbs)
        pieces, done = [], 0
        for middle, limb in zip((places * _N_BODY).astype(int), limbs, strict=True):
            under = np.flatnonzero(np.abs(body - body[middle]) <= limb[1])
            first, last = under[0], under[-1]
            across = (body[last] - body[first]) / 2
            outline = _draw_limb(limb[0], abs(across), limb[2], limb[3])
            pieces += [body[done:first], body[first] + across - 1j * across / abs(across) * outline]
            done = last + 1
        pieces.append(body[done:])
        curve = np.concatenate(pieces).view(float).reshape(-1, 2)
        if all(map(len, pieces)) and is_simple(curve, closed=True):
            ends = np.cumsum([len(piece) for piece in pieces])[:-1].reshape(-1, 2) - [0, 1]
            lengths = arc_lengths(curve, closed=True)
            return curve, lengths[ends] / lengths[-1], curve[ends.sum(axis=1) // 2]


def _gather(drawn: Sequence[tuple[FloatArray, ...]], types: list[IntArray] | None = None) -> Bodies:
    curves, spans, tips = map(list, zip(*drawn, strict=True))
    return Bodies(curves, spans, tips, types or [np.zeros(len(tip), int) for tip in tips])


def _draw_counts(
    n_curves: int, count: int | tuple[int, int], name: str, bounds: tuple[int, int], rng: Seed
) -> IntArray:
    low, high = (count, count) if np.isscalar(count) else count  # type: ignore[misc]
    low = check_count(low, name, *bounds)
    high = check_count(high, name, low, bounds[1])
    return check_random_state(rng).randint(low, high + 1, check_count(n_curves, "n_curves"))


def make_bodies(
    n_curves: int = 100, *, n_limbs: int | tuple[int, int] = (2, 7), random_state: Seed = 0
) -> Bodies:
    """Draw oval bodies with limbs of random length, width, taper and bend.

    Parameters
    ----------
    n_curves : int, default=100
    n_limbs : int or (int, int), default=(2, 7)
        The number of limbs, or its least and greatest, from 1 to 8.
    random_state : int, RandomState or None, default=0

    Returns
    -------
    Bodies
        The outlines, with the true span, tip and type of each part.

    Examples
    --------
    >>> bodies = make_bodies(2, n_limbs=3)
    >>> bodies.tips[0].shape
    (3, 2)
    """
    rng, drawn = check_random_state(random_state), []
    for count in _draw_counts(n_curves, n_limbs, "n_limbs", (1, 8), rng):
        limbs = rng.uniform([0.5, 0.1, 0.4, -0.7], [1.4, 0.24, 1.1, 0.7], (count, 4))
        limbs[:, 2] *= limbs[:, 1]
        drawn.append(_draw_body(limbs, rng))
    return _gather(drawn)


def make_stars(
    n_curves: int = 100, *, n_arms: int | tuple[int, int] = (4, 12), random_state: Seed = 0
) -> Bodies:
    """Draw stars with straight edges and arms of slightly unequal length.

    Parameters
    ----------
    n_curves : int, default=100
    n_arms : int or (int, int), default=(4, 12)
        The number of arms, or its least and greatest, from 4 to 24.
    random_state : int, RandomState or None, default=0

    Returns
    -------
    Bodies
        The outlines, with the true span, tip and type of each part.

    Examples
    --------
    >>> make_stars(1, n_arms=5).curves[0].shape
    (10, 2)
    """
    rng, drawn = check_random_state(random_state), []
    for count in _draw_counts(n_curves, n_arms, "n_arms", (4, 24), rng):
        radii = np.tile([rng.uniform(0.3, 0.5), 1.0], count) * rng.uniform(0.9, 1.1, 2 * count)
        angles = np.arange(2 * count) * np.pi / count
        curve = radii[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
        notches = arc_lengths(curve, closed=True)[::2]
        spans = np.column_stack([notches[:-1], notches[1:]]) / notches[-1] % 1
        drawn.append((curve, spans, curve[1::2]))
    return _gather(drawn)


def make_grammar_bodies(
    n_curves: int = 100,
    *,
    n_limbs: int | tuple[int, int] = (4, 7),
    shuffle: bool = False,
    random_state: Seed = 0,
) -> Bodies:
    """Draw bodies whose limbs are fingers, spikes, clubs and hooks (types 0 to 3).

    The types form a Markov chain round the body: anticlockwise, each is followed by the next
    in that list with weight 0.7, and by any other with weight 0.1. The last limb is followed
    by the first. Each limb's proportions vary by 8%.

    Parameters
    ----------
    n_curves : int, default=100
    n_limbs : int or (int, int), default=(4, 7)
        The number of limbs, or its least and greatest, from 1 to 8.
    shuffle : bool, default=False
        Shuffle the types among all the limbs of all bodies: a control without a chain.
    random_state : int, RandomState or None, default=0

    Returns
    -------
    Bodies
        The outlines, with the true span, tip and type of each part.

    Examples
    --------
    >>> make_grammar_bodies(1, n_limbs=4).types[0].shape
    (4,)
    """
    rng = check_random_state(random_state)
    types: list[IntArray] = []
    counts = _draw_counts(n_curves, n_limbs, "n_limbs", (1, 8), rng)
    while len(types) < len(counts):
        chain = [rng.randint(4)]
        for _ in range(counts[len(types)]):
            chain.append(rng.choice(4, p=PLANTED_TRANSITIONS[chain[-1]]))
        if chain[-1] == chain[0]:
            types.append(np.array(chain[:-1]))
    if shuffle:
        types = np.split(rng.permutation(np.concatenate(types)), np.cumsum(counts)[:-1])
    drawn = [
        _draw_body(_LIMB_TYPES[chain] * rng.lognormal(0, 0.08, (len(chain), 4)), rng)
        for chain in types
    ]
    return _gather(drawn, types)
