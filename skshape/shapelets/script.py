"""A curve written as a base and a list of shapelets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import FloatArray
from skshape.curves import MAX_VERTICES
from skshape.docstrings import parameters_of
from skshape.parameters import check_count
from skshape.shapelets.atoms import evaluate_atoms, evaluate_base, sample_positions
from skshape.threads import batches

Index: TypeAlias = int | slice | Sequence[int] | np.ndarray


class LobeGeometry(NamedTuple):
    """Each shapelet as a unit atom that is stretched, sheared and then turned.

    The unit atom has its tip one unit along x, and is one unit across in y.

    Attributes
    ----------
    directions : ndarray of shape (n_shapelets, n_dims)
        Unit vectors from the foot of each lobe to its tip.
    lengths : ndarray of shape (n_shapelets,)
        How far the tip is moved, in the curve's units.
    widths : ndarray of shape (n_shapelets,)
        The extent across the direction, in the curve's units. In the plane it is negative where
        the lobe is drawn clockwise.
    shears : ndarray of shape (n_shapelets,)
        How far one flank leads the other along the direction, in the curve's units.
    """

    directions: FloatArray
    lengths: FloatArray
    widths: FloatArray
    shears: FloatArray


@dataclass(frozen=True, eq=False, repr=False)
class ShapeScript:
    """A curve as a sum of an ellipse, or a line, and local shapelets.

    ``script[:5]`` keeps the first five shapelets. Slicing, `drop` and `scale` return new scripts
    and leave the other shapelets as they are, so only the edited stretch of the curve moves.

    Attributes
    ----------
    centre : ndarray of shape (n_dims,)
    base : ndarray of shape (n_dims, 2), or (n_dims, 1) if open
        Maps the unit circle to the ellipse, or is half of the line.
    positions, widths : ndarray of shape (n_shapelets,)
        In fractions of the curve's length, from its first vertex.
    coefficients : ndarray of shape (n_shapelets, n_dims, 2)
        The affine map of each atom, whose cosine and sine have unit norm.
    atom : {"lobe", "paper"}
    closed : bool
    pauses : ndarray of shape (n_pauses, 2)
        The stretches of the original's length that were one-pixel spurs. Positions do not count
        them, and `to_curve` waits there to keep in step with the original.

    Examples
    --------
    >>> lobe = np.array([[[0.1, 0.0], [0.0, 0.02]]])
    >>> script = ShapeScript(np.zeros(2), np.eye(2), np.array([0.0]), np.array([0.04]), lobe)
    >>> script.evaluate([0.0, 0.5]).round(2)
    array([[ 1.46,  0.  ],
           [-1.  ,  0.  ]])
    >>> script.scale(0, 2.0).evaluate([0.0, 0.5]).round(2)
    array([[ 1.92,  0.  ],
           [-1.  ,  0.  ]])
    """

    centre: FloatArray
    base: FloatArray
    positions: FloatArray
    widths: FloatArray
    coefficients: FloatArray
    atom: str = "lobe"
    closed: bool = True
    pauses: FloatArray = field(default_factory=lambda: np.empty((0, 2)))

    def __len__(self) -> int:
        return len(self.positions)

    def __iter__(self) -> Iterator[Self]:
        return (self[index] for index in range(len(self)))

    def __repr__(self) -> str:
        kind = f"{'closed' if self.closed else 'open'} {len(self.centre)}-D curve"
        return f"<ShapeScript of a {kind}: {len(self)} shapelets, atom={self.atom!r}>"

    def __getitem__(self, index: Index) -> Self:
        chosen = self._select(index)
        return replace(
            self,
            positions=self.positions[chosen],
            widths=self.widths[chosen],
            coefficients=self.coefficients[chosen],
        )

    def _select(self, index: Index) -> np.ndarray:
        return np.arange(len(self))[index].reshape(-1)

    @property
    def energies(self) -> FloatArray:
        """The mean squared displacement due to each shapelet: its squared coefficients, summed."""
        return (self.coefficients**2).sum(axis=(1, 2))

    @property
    def geometry(self) -> LobeGeometry:
        """The direction, length, width and shear of each shapelet, as a `LobeGeometry`."""
        unit = evaluate_atoms(np.linspace(0, 3, 601), [0], [1], atom=self.atom, closed=False)
        extents = np.abs(unit).max(axis=(0, 1)) * [1, 2] / np.sqrt(self.widths)[:, None]
        frames, upper = np.linalg.qr(self.coefficients * extents[:, None])
        signs = np.where(upper[:, 0, :1] < 0, -1.0, 1.0)
        across = upper[:, 1, 1]
        widths = (
            across * np.linalg.det(frames) * signs[:, 0] if len(self.centre) == 2 else abs(across)
        )
        lengths, shears = (signs * upper[:, 0]).T
        return LobeGeometry(signs * frames[:, :, 0], lengths, widths, shears)

    def drop(self, index: Index) -> Self:
        """Leave out one shapelet, or several.

        Parameters
        ----------
        index : int, slice, or array-like of int or bool
            Which shapelets.

        Returns
        -------
        ShapeScript
            A new script.
        """
        return self[np.delete(np.arange(len(self)), self._select(index))]

    @parameters_of(drop)
    def scale(self, index: Index, factor: float) -> Self:
        """Multiply the size of one shapelet, or several, by ``factor``.

        Parameters
        ----------
        index
        factor : float
            0 flattens a lobe, and a negative factor turns it inside out.

        Returns
        -------
        ShapeScript
            A new script.
        """
        if not np.isfinite(factor):
            raise ValueError(f"factor must be finite; got {factor}.")
        coefficients = np.array(self.coefficients, np.float64)
        coefficients[self._select(index)] *= factor
        return replace(self, coefficients=coefficients)

    def restarted(self, start: float, way: int) -> Self:
        """Renumber the positions along the curve.

        Parameters
        ----------
        start : float
            What position 0 becomes, as a fraction of the curve's length.
        way : {1, -1}
            With -1 the positions run backwards.

        Returns
        -------
        ShapeScript
            A new script, which draws the same curve.
        """
        positions, base = start + way * self.positions, way * self.base
        if self.closed:
            cosine, sine = np.cos(2 * np.pi * start), np.sin(2 * np.pi * start)
            positions, base = (
                positions % 1,
                self.base @ [[cosine, sine], [-way * sine, way * cosine]],
            )
        return replace(
            self, base=base, positions=positions, coefficients=self.coefficients * [1, way]
        )

    @parameters_of(evaluate_atoms)
    def evaluate(self, at: ArrayLike) -> FloatArray:
        """Give points of the curve (Dubinskiy and Zhu, equation 6).

        Parameters
        ----------
        at

        Returns
        -------
        ndarray of shape (n_points, n_dims)
        """
        at = np.array(at, np.float64, ndmin=1)
        points = evaluate_base(at, closed=self.closed) @ self.base.T
        for rows in batches(len(at), 4096):
            atoms = evaluate_atoms(
                at[rows], self.positions, self.widths, atom=self.atom, closed=self.closed
            )
            points[rows] += np.tensordot(atoms, self.coefficients, axes=([1, 2], [0, 2]))
        return points + self.centre

    def to_curve(self, n_points: int = 256) -> FloatArray:
        """Rebuild the curve, at equal steps of the original's arc length.

        Parameters
        ----------
        n_points : int, default=256
            How many points to give.

        Returns
        -------
        ndarray of shape (n_points, n_dims)
        """
        n_points = check_count(n_points, "n_points", 2, MAX_VERTICES)
        at = sample_positions(n_points, closed=self.closed)
        if len(self.pauses):
            knots = np.concatenate([[0.0], self.pauses.ravel(), [1.0]])
            moves = np.diff(knots, prepend=0.0)
            moves[::2] = 0.0
            at = np.interp(at, knots, moves.cumsum() / moves.sum())
        return self.evaluate(at)
