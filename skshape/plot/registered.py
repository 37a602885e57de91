"""A registered sample, and how far each specimen was turned."""

from typing import Any, Self

import numpy as np
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from skshape.alignment.registration import Registration
from skshape.arrays import BoolArray, Curves, FloatArray
from skshape.curves import as_path
from skshape.docstrings import parameters_of
from skshape.plot.drawing import BLUE, COLOURS, GREY, INK, Display, draw_lines, flatten, write
from skshape.plot.legends import add_legend, legend_width
from skshape.plot.spaces import check_transformer

_TURNED = np.radians(60)
_MOST_DRAWN, _MOST_NAMED = 300, 10
_RED = COLOURS[5]


def find_turned(angles: FloatArray, n_dims: int = 2) -> BoolArray:
    """Mark the specimens that were turned by over 60 degrees more than the usual amount.

    There is a usual amount only if half of the sample lies within 30 degrees of it. In space
    the usual amount can only be none, since equal angles there may be about different axes.
    """
    if n_dims == 3:
        return (angles > _TURNED) & (np.median(angles) < _TURNED / 2)
    turns = np.exp(1j * angles)
    gaps = np.abs(np.angle(turns / np.exp(1j * np.radians(np.arange(0, 360, 10)))[:, None]))
    near = gaps < _TURNED / 2
    usual = near.sum(axis=1).argmax()
    if 2 * near[usual].sum() < len(angles):
        return np.zeros(len(angles), dtype=bool)
    return np.abs(np.angle(turns / turns[near[usual]].mean())) > _TURNED


class RegistrationDisplay(Display):
    """Registered curves over one another, beside a dial of how far each was turned.

    A dot marks each curve's first point. Where most specimens were laid down alike, those that
    registration turned by over 60 degrees more are red, and named.

    Parameters
    ----------
    points : ndarray of shape (n_curves, n_points, n_dims)
    angles : ndarray of shape (n_curves,)
        In radians.
    names : ndarray of shape (n_curves,)
    closed : bool

    Attributes
    ----------
    turned : ndarray of bool of shape (n_curves,)

    Examples
    --------
    >>> from skshape import ProcrustesTransformer
    >>> from skshape.datasets import load_glyphs
    >>> letters = load_glyphs("R").curves
    >>> letters[3] = -letters[3]
    >>> space = ProcrustesTransformer(upright=False).fit(letters)
    >>> np.flatnonzero(RegistrationDisplay.from_estimator(space, letters).turned)
    array([3])
    """

    def __init__(
        self, points: FloatArray, angles: FloatArray, names: np.ndarray, closed: bool
    ) -> None:
        self.points, self.angles, self.names, self.closed = points, angles, names, closed
        self.turned = find_turned(angles, points.shape[2])
        self.figsize = (8.0 + legend_width(self._legend()[1], 4.2), 4.2)

    @classmethod
    def from_estimator(
        cls,
        transformer: Any,
        X: Curves,
        *,
        landmarks: Curves | None = None,
        names: ArrayLike | None = None,
        ax: Any = None,
    ) -> Self:
        """Register curves with a fitted transformer.

        Parameters
        ----------
        transformer : ProcrustesTransformer or TangentSpaceTransformer
        X : list of curves
        landmarks : list of array-like of shape (n_landmarks, 2 or 3), optional
            The curves' landmarks, if the transformer was fitted with some.
        names : array-like of shape (n_curves,), optional
            What the specimens are called, in place of their indices.
        ax : matplotlib Axes, optional

        Returns
        -------
        RegistrationDisplay
        """
        check_transformer(transformer, "register")
        found, closed = transformer.register(X, landmarks), transformer.comparison_.closed
        return cls.from_registration(found, closed=closed, names=names, ax=ax)

    @classmethod
    @parameters_of(from_estimator)
    def from_registration(
        cls,
        registration: Registration,
        *,
        closed: bool = True,
        names: ArrayLike | None = None,
        ax: Any = None,
    ) -> Self:
        """Draw what ``register`` or ``fit_register`` gave.

        Parameters
        ----------
        registration : Registration
        closed : bool, default=True
        names, ax

        Returns
        -------
        RegistrationDisplay
        """
        count = len(registration.points)
        titles = np.arange(count) if names is None else np.asarray(names)
        if len(titles) != count:
            raise ValueError(f"There are {count} curves, but {len(titles)} names.")
        return cls(registration.points, registration.angles, titles, closed).plot(ax)

    def _legend(self) -> tuple[list[Line2D], list[str]]:
        entries = [(INK, "mean"), (BLUE, "specimens")]
        if count := self.turned.sum():
            names = ", ".join(map(str, self.names[self.turned])) if count <= _MOST_NAMED else ""
            entries.append((_RED, f"{count} turned{names and ': '}{names}"))
        return [Line2D([], [], color=colour) for colour, _ in entries], [n for _, n in entries]

    def _draw(self, ax: Any) -> list[Any]:
        usual, odd = np.flatnonzero(~self.turned), np.flatnonzero(self.turned)
        shown = np.concatenate([rows[:: len(rows) // _MOST_DRAWN + 1] for rows in (usual, odd)])
        curves = np.array(flatten([self.points.mean(axis=0), *self.points[shown]]))
        mean, *lines = (as_path(c, self.closed) for c in curves / np.abs(curves).max())
        colours = np.where(self.turned, _RED, BLUE)
        alphas = np.clip(10 / np.where(self.turned[shown], len(odd), len(usual)), 0.12, 0.8)
        starts = np.array([line[0] for line in lines])
        # On the dial, a specimen that was not turned lies at the top, and an odd one far out.
        distances = np.linalg.norm(self.points - self.points.mean(axis=0), axis=(1, 2))
        hub, rim = np.array([2.3, 0.0]), np.linspace(0, 2 * np.pi, 121)
        dial = hub + 0.85 * _heading(rim)
        radii = 0.25 + 0.55 * distances / (distances.max() or 1)
        area = np.clip(6000 / len(radii), 1, 12)
        artists = [
            draw_lines(ax, lines, colors=colours[shown], alpha=alphas, linewidths=0.7),
            draw_lines(ax, [mean], colors=INK, linewidths=2),
            draw_lines(ax, [dial], colors=GREY, linewidths=0.8),
            ax.scatter(*starts.T, s=8, c=colours[shown], lw=0, zorder=3),
            ax.scatter(*(hub + radii[:, None] * _heading(self.angles)).T, s=area, c=colours, lw=0),
            write(ax, hub[0], -1.15, "Turn, with unusual shapes nearer the rim", width=50),
        ]
        for degrees in 0, 90, 180, -90:
            x, y = hub + 0.97 * _heading(np.radians([degrees]))[0]
            artists.append(write(ax, x, y, f"{degrees}°"))
        ax.update_datalim([(-1, -1.2), (3.35, 1.05)])
        ax.margins(0.01)
        return [*artists, add_legend(ax, *self._legend())]


def _heading(angles: FloatArray) -> FloatArray:
    return np.column_stack([-np.sin(angles), np.cos(angles)])
