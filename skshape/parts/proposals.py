"""The ways to cut each outline that the samplers choose among."""

from collections.abc import Iterable, Mapping
from itertools import product
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from skshape.alignment.comparison import Comparison
from skshape.arrays import FloatArray, IntArray
from skshape.parts.cutting import PROMINENCE, PartCount, as_complex, interpolate_ring, sort_places
from skshape.parts.outline import Outline
from skshape.parts.subtrees import ALONG, describe_parts

Cuts: TypeAlias = list[tuple[FloatArray, float]]
"""Ways to cut one outline: the places (n_parts, 3) and the log prior of each, the best first."""

_N_DOUBTFUL = 3  # the most peaks of an outline that may or may not be parts
_DOUBT = 0.6  # how far their log prominence may lie from the threshold
_ODDS = 10.0  # nats for each unit of that
_N_GUIDES = 4  # the most given cuts that are carried over, for a number of parts
_MATCHING = Comparison(
    n_points=128,
    closed=True,
    align="elastic",
    mirror=False,
    directed=False,
    normalize_size=True,
    normalize_rotation=True,
)


class CandidateCuts(NamedTuple):
    """Cuts with the same number of parts, one to a row, and the `Subtrees` that they give."""

    owners: IntArray  # the index of the outline
    ranks: IntArray  # the index among its cuts
    log_priors: FloatArray
    rings: np.ndarray  # the outline's complex samples
    places: FloatArray
    features: FloatArray
    directions: np.ndarray
    residual_variances: FloatArray

    def take(self, rows: slice | np.ndarray) -> "CandidateCuts":
        """Select some of the rows."""
        return CandidateCuts(*(field[rows] for field in self))  # type: ignore[arg-type]


def group_cuts(outlines: list[Outline], cuts: list[Cuts]) -> dict[int, CandidateCuts]:
    """Describe every cut of every outline, grouped by the number of parts."""
    rows: dict[int, list[tuple]] = {}
    for owner, outline in enumerate(outlines):
        for rank, (places, log_prior) in enumerate(cuts[owner]):
            row = owner, rank, log_prior, as_complex(outline.points), places
            rows.setdefault(len(places), []).append(row)
    groups = {}
    for count in sorted(rows):
        owners, ranks, log_priors, rings, places = map(np.array, zip(*rows[count], strict=True))
        subtrees = describe_parts(rings, places)
        groups[count] = CandidateCuts(owners, ranks, log_priors, rings, places, *subtrees)
    return groups


def _propose_by_evolution(outline: Outline, n_parts: PartCount) -> Cuts:
    """Give the cut of `find_parts`, then those with doubtful parts added or left out."""
    if n_parts != "auto":
        return [(outline.cut(n_parts), 0.0)]
    margins = np.abs(np.log(outline.peaks.prominences / PROMINENCE))
    doubtful = np.argsort(margins.round(6), kind="stable")[:_N_DOUBTFUL]
    doubtful, cuts = doubtful[margins[doubtful] < _DOUBT], []
    for flips in product((False, True), repeat=len(doubtful)):
        chosen, flipped = outline.peaks.choose("auto"), doubtful[list(flips)]
        chosen[flipped] ^= True
        cuts.append(
            (outline.cut_at(outline.peaks.indices[chosen]), -_ODDS * margins[flipped].sum())
        )
    return cuts


class CutOutline(NamedTuple):
    """A cut outline, whose cuts can be carried over to others by elastic matching."""

    descriptors: Annotated[FloatArray, "128, 18", "float32"]
    feet: Annotated[FloatArray, "n_parts, 2"]  # in laps

    @classmethod
    def of(cls, outline: Outline, places: FloatArray) -> "CutOutline":
        """Describe an outline with its cut."""
        return cls(describe_outlines([outline])[0, 0], places[:, ::2] / len(outline.points))

    def carry_to(self, outlines: list[Outline], descriptors: FloatArray) -> list[FloatArray]:
        """Give the matching places on other outlines, which `describe_outlines` has described."""
        paths, count = _MATCHING.paths(self.descriptors, descriptors)[1], _MATCHING.n_points
        leads = paths / count - np.arange(count) / count
        leads = (np.roll(leads, 1, axis=1) + leads + np.roll(leads, -1, axis=1)) / 3
        feet = self.feet + interpolate_ring(leads, np.tile(self.feet * count, (len(paths), 1, 1)))
        return [
            _add_tips(outline, laps * len(outline.points))
            for outline, laps in zip(outlines, feet, strict=True)
        ]


def describe_outlines(outlines: list[Outline]) -> FloatArray:
    """Give the descriptors (n_curves, 1, n_points, n_features) that `CutOutline` matches."""
    points = np.stack([outline.points for outline in outlines])
    sampled = _MATCHING._replace(align=None).sample(points)  # from the same first point
    return _MATCHING.describe(sampled.points[:, None], sampled.sizes)


def _add_tips(outline: Outline, feet: FloatArray) -> FloatArray:
    """Make places of feet (n_parts, 2): the tip is the point farthest from the base."""
    along = feet[:, :1] + np.diff(feet) * ALONG
    curves = interpolate_ring(as_complex(outline.points), along)
    farthest = np.abs(2 * curves - curves[:, :1] - curves[:, -1:]).round(6)[:, 1:-1].argmax(axis=1)
    places = np.column_stack([feet[:, 0], along[np.arange(len(feet)), farthest + 1], feet[:, 1]])
    return sort_places(places, len(outline.points))


def _read_spans(outline: Outline, spans: ArrayLike, name: str) -> FloatArray:
    """Check the spans that a user gives for an outline, and turn them into places."""
    expected = "(n_parts, 2): the start and end of each part, as fractions from 0 to 1"
    try:
        spans = np.asarray(spans, float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be None or {expected}.") from error
    if spans.size == 0:
        return np.empty((0, 3))
    if spans.ndim != 2 or spans.shape[1] != 2 or not ((spans >= 0) & (spans <= 1)).all():
        raise ValueError(f"{name} must be None or {expected}; got {spans}.")
    starts, ends = spans[np.argsort(spans[:, 0] % 1)].T % 1
    shares = (ends - starts) % 1
    if (shares == 0).any() or (shares > np.diff(starts, append=starts[0] + 1) + 1e-9).any():
        raise ValueError(
            f"{name} has parts that overlap or are empty: {spans.tolist()}. Each runs from its "
            "start to its end in the order of the curve's vertices."
        )
    feet = outline.to_places(np.column_stack([starts, starts + shares]))
    return _add_tips(outline, np.sort(feet, axis=1))


def check_spans(
    outlines: list[Outline], spans: Iterable[ArrayLike | None] | None
) -> dict[int, FloatArray]:
    """Give the places of the parts of each outline whose spans are given, by its index."""
    if spans is None:
        return {}
    if (
        isinstance(spans, Mapping)
        or not np.iterable(spans)
        or len(spans := list(spans)) != len(outlines)
    ):
        raise ValueError(
            f"spans must be a list with one entry for each of the {len(outlines)} curves. "
            "Put None for those whose parts are unknown."
        )
    return {
        index: _read_spans(outlines[index], given, f"spans[{index}]")
        for index, given in enumerate(spans)
        if given is not None
    }


def choose_guides(
    outlines: list[Outline], given: dict[int, FloatArray], n_parts: PartCount
) -> list[CutOutline]:
    """Make examples of a few given cuts, unless evolution would have found them all."""
    if all(_agree(outlines[index], places, n_parts) for index, places in given.items()):
        return []
    guides: list[CutOutline] = []
    for index, places in given.items():
        if sum(len(guide.feet) == len(places) for guide in guides) < _N_GUIDES:
            guides.append(CutOutline.of(outlines[index], places))
    return guides


def _agree(outline: Outline, given: FloatArray, n_parts: PartCount) -> bool:
    found, count = outline.cut(n_parts), len(outline.points)
    if len(found) != len(given) or not len(given):
        return len(found) == len(given)
    misses = np.abs((given[:, None, ::2] - found[:, ::2] + count / 2) % count - count / 2)
    return bool((misses.sum(axis=-1).min(axis=1) < 0.25 * (given[:, 2] - given[:, 0])).all())


def propose_cuts(
    outlines: list[Outline], n_parts: PartCount, guides: list[CutOutline]
) -> list[Cuts]:
    """Give the cuts of each outline: by evolution, or after the guides if there are any."""
    if not guides:
        return [_propose_by_evolution(outline, n_parts) for outline in outlines]
    descriptors = describe_outlines(outlines)
    costs = _MATCHING.costs(descriptors[:, 0], np.stack([guide.descriptors for guide in guides]))
    carried = [guide.carry_to(outlines, descriptors) for guide in guides]
    return [
        [(carried[guide][index], 0.0) for guide in np.argsort(row.round(5), kind="stable")]
        for index, row in enumerate(costs)
    ]
