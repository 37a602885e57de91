"""Restore fragments: place each on its class, predict what is lost, and join the two."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from skshape.alignment.registration import SmoothCurves, sample_finely
from skshape.alignment.registration.splines import read_curves
from skshape.arrays import FloatArray
from skshape.curves import is_simple
from skshape.curves.crossings import untangle
from skshape.markov.breaks import Survivor, find_survivors
from skshape.markov.conditioning import ARC_POINTS, Prediction, predict_lost
from skshape.markov.placing import Places
from skshape.markov.uncrossing import follow_without_crossing

_TEMPERATURE = 2.0  # the likelihood takes neighbouring points to say more than they do
_MOST_PLACES = 16  # among one fragment's samples
_NOTHING_LOST = 0.02  # of the surviving length
_STRAIGHT = 0.005  # of the same: how far a stretch that adds nothing strays from its chord


class Placed(NamedTuple):
    """A fragment, and how likely each account of it is."""

    survivors: list[Survivor]
    arcs: FloatArray  # (n_survivors, ARC_POINTS, n_dims): the same, smooth and evenly spaced
    scores: FloatArray  # (n_survivors, n_readings, n_places)


def _place(fragment: FloatArray, places: Places) -> Placed:
    survivors = find_survivors(fragment) if places.comparison.closed else [Survivor(fragment)]
    stretches = [survivor.vertices for survivor in survivors]
    rules = places.comparison._replace(closed=False, directed=True, n_points=ARC_POINTS)
    smooth = SmoothCurves.of(sample_finely(stretches, rules), rules).points
    arcs = read_curves(smooth, np.linspace(0, 1, ARC_POINTS), False)
    scores = np.stack([places.log_likelihoods(arc) for arc in arcs])
    scores += np.reshape([survivor.log_odds for survivor in survivors], (-1, 1, 1))
    return Placed(survivors, arcs, scores)


def _predict(placed: Placed, choice: int, places: Places) -> tuple[Survivor, Prediction]:
    """Give the surviving stretch and what it lacks, under one account of the fragment."""
    survivor, reading, place = np.unravel_index(choice, placed.scores.shape)
    readings, ways = places.read(placed.arcs[survivor])
    mean, factors = predict_lost(places, readings[reading], places.ends[place])
    reflected, backwards = ways[reading]
    for lost in mean, factors:
        lost[..., 0] *= -1 if reflected else 1
        if backwards:
            lost[:] = np.flip(lost, axis=-2 if places.comparison.closed else -3).copy()
    return placed.survivors[survivor], Prediction(mean, factors)


def _length(curve: FloatArray) -> float:
    return float(np.linalg.norm(np.diff(curve, axis=0), axis=1).sum())


def _other_closures(prediction: Prediction) -> Iterator[FloatArray]:
    """Give the chord, and then ever wilder guesses."""
    [lost], rng = prediction.mean, np.random.RandomState(0)
    yield np.linspace(lost[0], lost[-1], len(lost))
    for spread in 0.5, 1, 2:
        yield from lost + spread * (prediction.draw(32, rng)[:, 0] - lost)


def _join(survivor: Survivor, lost: FloatArray, prediction: Prediction) -> FloatArray:
    """Add lost stretches to the surviving one. An outline is kept from crossing itself."""
    stretch = survivor.vertices
    if survivor.is_whole:
        return stretch.copy()
    matters = [_length(each) > _NOTHING_LOST * _length(stretch) for each in lost]
    if len(lost) == 2:
        after, before = (
            each[1:] if kept else each[:0] for each, kept in zip(lost, matters, strict=True)
        )
        return np.vstack([before[::-1], stretch, after])
    whole = np.vstack([stretch, lost[0, 1:-1]]) if matters[0] else stretch.copy()
    if not matters[0] or is_simple(whole, closed=True) or not is_simple(stretch, closed=False):
        return whole
    for closure in _other_closures(prediction):
        start = np.vstack([stretch, closure[1:-1]])
        if is_simple(start, closed=True):
            pinned = np.arange(len(whole)) < len(stretch)
            return follow_without_crossing(np.linspace(start, whole, 16), True, pinned)
    return untangle(whole)[0]


def _is_straight(lost: FloatArray, fragment: FloatArray) -> bool:
    """Say whether the class, too, runs straight where an outline seemed to be broken."""
    chord = np.linspace(lost[0], lost[-1], len(lost))
    return bool(np.linalg.norm(lost - chord, axis=1).max() < _STRAIGHT * _length(fragment))


def complete_fragment(fragment: FloatArray, places: Places) -> FloatArray:
    """Give the most likely whole curve."""
    placed = _place(fragment, places)
    survivor, prediction = _predict(placed, int(placed.scores.argmax()), places)
    if survivor.may_be_natural and _is_straight(prediction.mean[0], fragment):
        return fragment.copy()
    return _join(survivor, prediction.mean, prediction)


def draw_completions(task: tuple[FloatArray, int], places: Places, count: int) -> list[FloatArray]:
    """Draw whole curves for a fragment and a seed: first a place, and then the rest given it."""
    placed, rng = _place(task[0], places), np.random.RandomState(task[1])
    chances = softmax(placed.scores.ravel() / _TEMPERATURE)
    choices = np.resize(rng.choice(len(chances), _MOST_PLACES, p=chances), count)
    wholes = []
    for choice, n_drawn in zip(*np.unique(choices, return_counts=True), strict=True):
        survivor, prediction = _predict(placed, choice, places)
        wholes += [_join(survivor, lost, prediction) for lost in prediction.draw(n_drawn, rng)]
    return [wholes[index] for index in rng.permutation(count)]
