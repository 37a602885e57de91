"""Re-rank by diffusion on the gallery's sparse neighbour graph.

Each shape links to its nearest by the distance, and to its nearest by each term of the distance
alone. Run a short random walk on those links from a shape: its *profile* is the probability of
ending at each other shape. Two shapes are close if their profiles overlap, even when only a chain
of look-alikes joins them.
"""

from heapq import heappop, heappush
from typing import Annotated, NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.compiling import kernel
from skshape.retrieval.matching import least

_MOST_LINKS = 12  # so a class needs about ten members
_N_STEPS = 6
_PROFILE_LENGTH = 128  # the likeliest places are kept, so that memory is linear in the gallery
_ONE_WAY = 0.1  # what a link is worth if it is not returned
_FULL_OVERLAP = 0.3  # what is left of a distance where the profiles agree, so that order survives

Matches = list[tuple[IntArray, FloatArray]]


class Links(NamedTuple):
    """Each shape's nearest, by the distance and by each of its terms. Gaps are infinitely far."""

    members: Annotated[IntArray, "n_gallery, n_altered + 3, n_links", "< n_gallery"]
    distances: Annotated[FloatArray, "n_gallery, n_altered + 3, n_links", "infinite"]


class Graph(NamedTuple):
    """The gallery's links, and where the walk from each of its shapes ends."""

    links: Links
    places: Annotated[IntArray, "n_gallery, n_places", "< n_gallery"]
    masses: Annotated[FloatArray, "n_gallery, n_places", "float32", "non-negative"]


def find_links(matches: Matches) -> Links:
    """Keep the nearest of each query's candidates, as from `Matcher.match`."""
    shape = len(matches), len(matches[0][1]), _MOST_LINKS
    links = Links(np.zeros(shape, np.int32), np.full(shape, np.inf))
    for query, (candidates, rows) in enumerate(matches):
        nearest = np.stack([least(row, _MOST_LINKS) for row in rows])
        links.members[query, :, : nearest.shape[1]] = candidates[nearest]
        links.distances[query, :, : nearest.shape[1]] = np.take_along_axis(rows, nearest, axis=1)
    return links


@kernel
def offer_link(
    members: IntArray, distances: FloatArray, newcomer: int, others: IntArray, gaps: FloatArray
) -> None:
    """Put a new shape among the links of ``others``, wherever it is nearer than their last."""
    for column, other in enumerate(others):
        for term in range(len(gaps)):
            slot = members.shape[2]
            while slot > 0 and gaps[term, column] < distances[other, term, slot - 1]:
                slot -= 1
                if slot + 1 < members.shape[2]:
                    members[other, term, slot + 1] = members[other, term, slot]
                    distances[other, term, slot + 1] = distances[other, term, slot]
            if slot < members.shape[2]:
                members[other, term, slot] = newcomer
                distances[other, term, slot] = gaps[term, column]


def _moves(own: Links, gallery: Links) -> tuple[IntArray, FloatArray]:
    """Give where each shape's links lead, (n_curves, n_links in all), and their weights."""
    count = min(_MOST_LINKS, round(np.sqrt(len(gallery.members))))  # fewer in a small gallery
    members, distances = own.members[..., :count], own.distances[..., :count]
    reaches = gallery.distances[members, np.arange(members.shape[1])[:, None], count - 1]
    weights = np.where(distances <= reaches + 1e-5, 1.0, _ONE_WAY)
    weights[:, 0] *= weights.shape[1] - 1  # the distance counts as much as all its terms
    return members.reshape(len(members), -1), weights.reshape(len(members), -1)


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


def build_graph(links: Links) -> Graph:
    """Walk from every shape of the gallery."""
    n_curves = len(links.members)
    places: IntArray = np.zeros((n_curves, min(_PROFILE_LENGTH, n_curves)), np.int32)
    masses: FloatArray = np.zeros(places.shape, np.float32)
    places[:, 0], masses[:, 0] = np.arange(n_curves), 1
    moves = _moves(links, links)
    for _ in range(_N_STEPS):
        places, masses = _walk(*moves, places, masses)
    return Graph(links, places, masses)


def diffuse(matches: Matches, graph: Graph) -> list[FloatArray]:
    """Give new distances to each query's candidates. A query need not be in the gallery."""
    links, chances = _moves(find_links(matches), graph.links)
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
