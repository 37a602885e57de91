"""Join elastic costs and the gap between embeddings into one distance."""

from typing import Annotated, NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.features.costs import NOISE
from skshape.retrieval.gallery import GalleryCodes

_SAME_CLASS = 2.0  # off the log distance: about the range of those within one class


class Blend(NamedTuple):
    """A weighted geometric mean, which is zero only where all its terms are, and its discounts."""

    # Of the cost in each view, the gap between the embeddings, and the cost in the best view.
    powers: Annotated[FloatArray, "n_altered + 3", "non-negative"]
    # Without this, plain shapes that are fairly near to everything would top every list.
    remoteness: Annotated[float, "non-negative"]
    same_class: Annotated[float, "non-negative"]

    @classmethod
    def even(cls, n_views: int) -> "Blend":
        """Weigh alike the curves as given, their embeddings and their best view."""
        return cls(np.array([1, *[0] * (n_views - 1), 1, 1]) / 3, 1 / 2, _SAME_CLASS)

    def for_gallery(self, gallery: GalleryCodes) -> "Blend":
        """Trust the classes less, the fewer of a gallery's shapes belong to them.

        Shapes of other classes would be drawn together at random. Known shapes have a mean novelty
        of a half, and others of nearly 1. A small gallery gets the benefit of the doubt.
        """
        known = 2 * (1 - float(gallery.novelties.mean())) + len(gallery.novelties) ** -0.5
        return self._replace(same_class=self.same_class * min(round(known, 2), 1) ** 3)

    def distances(
        self, costs: FloatArray, query: GalleryCodes, gallery: GalleryCodes, members: IntArray
    ) -> FloatArray:
        """Give, as rows, one query's distances to ``members``, their ``costs`` and their gaps."""
        gaps = np.linalg.norm(gallery.embeddings[members] - query.embeddings, axis=1)
        terms = np.vstack([costs, gaps, costs.min(axis=0)], dtype=np.float64)
        mean = np.exp(self.powers @ np.log(terms + NOISE))
        discount = self.remoteness * (query.remoteness + gallery.remoteness[members])
        is_same = gallery.classes[members] == query.classes
        discount += self.same_class * is_same * gallery.scores[members] * query.scores
        return np.vstack([np.maximum(mean - NOISE, 0) * np.exp(-discount), terms[:-1]])
