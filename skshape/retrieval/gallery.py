"""What a gallery keeps of each shape, which is also all that is needed of a query."""

from typing import Annotated, NamedTuple

import numpy as np

from skshape.arrays import BoolArray, FloatArray, IntArray
from skshape.curves import Samples


class GalleryCurves(NamedTuple):
    """The shapes as given, which are `Samples` about the origin."""

    points: Annotated[FloatArray, "n_gallery, n_points, n_dims", "float32"]
    sizes: Annotated[FloatArray, "n_gallery", "positive"]
    mirrored: Annotated[BoolArray, "n_gallery"]

    def take(self, index: slice | np.ndarray) -> "GalleryCurves":
        """Select some of the shapes."""
        return GalleryCurves(self.points[index], self.sizes[index], self.mirrored[index])

    @property
    def samples(self) -> Samples:
        """The same curves in double precision."""
        points = self.points.astype(np.float64)
        return Samples(points, np.zeros_like(points[:, 0]), self.sizes, self.mirrored)


class GalleryCodes(NamedTuple):
    """What the metric makes of each shape."""

    altered: Annotated[FloatArray, "n_gallery, n_altered, n_points, n_dims", "float32"]
    embeddings: Annotated[FloatArray, "n_gallery, n_embedded", "float32"]
    # These three are the embeddings in a quarter of the bytes, which a shortlist scans.
    digits: Annotated[IntArray, "n_gallery, n_embedded", "int8"]
    units: Annotated[FloatArray, "n_gallery", "float32", "positive"]
    half_squares: Annotated[FloatArray, "n_gallery", "float32"]  # of their lengths
    remoteness: Annotated[FloatArray, "n_gallery", "float32"]
    classes: Annotated[IntArray, "n_gallery", "non-negative"]  # the best-scoring known class
    scores: Annotated[FloatArray, "n_gallery", "float32", "non-negative"]  # 0 without labels
    novelties: Annotated[FloatArray, "n_gallery", "float32", "non-negative"]  # as the classifier's


def round_embeddings(
    embeddings: FloatArray, dtype: type[np.signedinteger] = np.int8
) -> tuple[IntArray, FloatArray, FloatArray]:
    """Give the ``digits``, ``units`` and ``half_squares`` of `GalleryCodes`."""
    units = np.abs(embeddings).max(axis=1, initial=1e-12) / np.iinfo(dtype).max
    digits = np.rint(embeddings / units[:, None])
    return digits.astype(dtype), units, np.square(digits).sum(axis=1) * units**2 / 2


class GalleryItems(NamedTuple):
    """Shapes with their codes."""

    curves: GalleryCurves
    codes: GalleryCodes

    @classmethod
    def from_arrays(cls, arrays: list[np.ndarray] | tuple[np.ndarray, ...]) -> "GalleryItems":
        """Undo `arrays`."""
        count = len(GalleryCurves._fields)
        return cls(GalleryCurves(*arrays[:count]), GalleryCodes(*arrays[count:]))

    @classmethod
    def join(cls, parts: list["GalleryItems"]) -> "GalleryItems":
        """Put galleries end to end."""
        fields = zip(*(part.arrays for part in parts), strict=True)
        return cls.from_arrays([np.concatenate(field) for field in fields])

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        """The bare arrays, which is the form that Dask sends to each worker only once."""
        return *self.curves, *self.codes

    @property
    def size(self) -> int:
        """How many shapes there are."""
        return len(self.curves.sizes)

    @property
    def views(self) -> list[FloatArray]:
        """The points (n_gallery, n_points, n_dims) of each view, as given first."""
        return [self.curves.points, *self.codes.altered.swapaxes(0, 1)]

    def take(self, index: slice | np.ndarray) -> "GalleryItems":
        """Select some of the shapes."""
        return GalleryItems.from_arrays([array[index] for array in self.arrays])
