"""Re-rank by diffusion on the gallery's sparse neighbour graph.

Each shape links to its nearest neighbours by the distance and by each altered view alone. Its
*profile* is where a short random walk from it ends. Two shapes are close if their profiles overlap,
even when only a chain of intermediate shapes joins them.
"""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel
from skshape.retrieval.search import least

_MOST_LINKS = 9
_PROFILE_LENGTH = 128
_N_STEPS = 6
_ONE_WAY = 0.3  # what a link is worth if it is not returned
_OWN_WEIGHT = 3.0  # of the distance's links, against each other view's
_FULL_OVERLAP = 0.3  # what is left of a distance where the profiles agree, so that order survives


class Neighbourhoods(NamedTuple):
    """Each shape's nearest, by the distance and by each altered view."""

    members: IntArray  # (n_curves, n_views, n_links)
    distances: FloatArray  # the same shape
    scales: FloatArray  # (n_curves, n_views): the mean distance over twice as many


class Graph(NamedTuple):
    """What a query needs of the gallery in order to join its graph."""

    scales: FloatArray  # (n_curves, n_views)
    reaches: FloatArray  # the distance of each shape's last link
    totals: FloatArray  # the sum of its links' strengths
    places: IntArray  # (n_curves, profile_length): where its walk ends
    masses: FloatArray  # and how likely that is


def find_neighbourhoods(
    matches: list[tuple[IntArray, FloatArray]], n_gallery: int
) -> Neighbourhoods:
    """Keep the nearest of each query's candidates, as from `match`."""
    n_links = min(_MOST_LINKS, round(1.2 * np.sqrt(n_gallery)))
    members, distances = [], []
    for candidates, rows in matches:
        nearest = np.stack([least(row, 2 * n_links + 2) for row in rows])
        members.append(candidates[nearest[:, :n_links]])
        distances.append(np.take_along_axis(rows, nearest, axis=1) + 0.02)
    sorted_ = np.stack(distances)
    # A gallery shape is its own nearest: that link counts only as much as the next.
    sorted_[..., 0] = sorted_[..., min(1, sorted_.shape[-1] - 1)]
    return Neighbourhoods(np.stack(members), sorted_[..., :n_links], sorted_.mean(axis=-1))


def _strengths(near: Neighbourhoods, scales: FloatArray) -> FloatArray:
    theirs = scales[near.members, np.arange(scales.shape[1])[:, None]]
    return np.exp(-(near.distances**2) / (near.scales[..., None] * theirs)) + 1e-30


def _links(near: Neighbourhoods, graph: Graph) -> tuple[IntArray, FloatArray]:
    """Give each shape's links (n_curves, n_links in all) and the chance of taking each."""
    theirs = near.members, np.arange(graph.scales.shape[1])[:, None]
    strengths = _strengths(near, graph.scales)
    out = strengths / strengths.sum(axis=-1, keepdims=True)
    back = strengths / graph.totals[theirs] * (near.distances <= graph.reaches[theirs] + 1e-5)
    chances = _ONE_WAY * out + (1 - _ONE_WAY) * np.sqrt(out * np.minimum(back, 1))
    chances[:, 0] *= _OWN_WEIGHT
    return near.members.reshape(len(chances), -1), chances.reshape(len(chances), -1)


@kernel
def _walk(
    links: IntArray, chances: FloatArray, places: IntArray, masses: FloatArray
) -> tuple[IntArray, FloatArray]:
    """Mix the profiles at the ends of each row's links, and keep the heaviest places."""
    length = places.shape[1]
    new_places = np.zeros((len(links), length), np.int32)
    new_masses = np.zeros((len(links), length), np.float32)
    mixed, reached = np.zeros(places.max() + 1), np.empty(links.shape[1] * length, np.int64)
    for row in range(len(links)):
        count = 0
        for link in range(links.shape[1]):
            for slot in range(length):
                place = places[links[row, link], slot]
                mass = chances[row, link] * masses[links[row, link], slot]
                if mass > 0 and mixed[place] == 0:
                    reached[count] = place
                    count += 1
                mixed[place] += mass
        heaviest, total = [(0.0, 0)], 0.0
        for place in reached[:count]:
            heappush(heaviest, (mixed[place], place))
            if len(heaviest) > length:
                heappop(heaviest)
            mixed[place] = 0
        for mass, _ in heaviest:
            total += mass
        for slot, (mass, place) in enumerate(heaviest):
            new_places[row, slot], new_masses[row, slot] = place, mass / total
    return new_places, new_masses


def build_graph(near: Neighbourhoods) -> Graph:
    """Link the gallery's own neighbourhoods, and walk from every shape."""
    n_curves = len(near.scales)
    places: IntArray = np.zeros((n_curves, min(_PROFILE_LENGTH, n_curves)), np.int32)
    masses: FloatArray = np.zeros(places.shape, np.float32)
    places[:, 0], masses[:, 0] = np.arange(n_curves), 1
    totals = _strengths(near, near.scales).sum(axis=-1)
    graph = Graph(near.scales, near.distances[..., -1].copy(), totals, places, masses)
    links, chances = _links(near, graph)
    for _ in range(_N_STEPS):
        places, masses = _walk(links, chances, places, masses)
    return graph._replace(places=places, masses=masses)


def diffuse(matches: list[tuple[IntArray, FloatArray]], graph: Graph) -> list[FloatArray]:
    """Give new distances to each query's candidates. A query need not be in the gallery."""
    near = find_neighbourhoods(matches, len(graph.places))
    links, chances = _links(near, graph)
    # The walk needs only the profiles at the ends of these links, and the places that they name.
    needed, own_links = np.unique(links, return_inverse=True)
    reached, found = np.unique(graph.places[needed], return_inverse=True)
    own_masses = graph.masses[needed]
    own_places = found.astype(np.int32).reshape(own_masses.shape)
    ends, weights = _walk(own_links.reshape(links.shape), chances, own_places, own_masses)
    roots, distances = np.zeros(len(graph.places), np.float32), []
    for (candidates, rows), places, masses in zip(matches, reached[ends], weights, strict=True):
        roots[places[masses > 0]] = np.sqrt(masses[masses > 0])
        overlaps = np.einsum(
            "ij,ij->i", roots[graph.places[candidates]], np.sqrt(graph.masses[candidates])
        )
        roots[places] = 0
        distances.append((1 + _FULL_OVERLAP - overlaps) * np.sqrt(rows[0]))
    return distances
