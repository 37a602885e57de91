"""From raw outlines to their parts."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from skshape.arrays import Curves, FloatArray
from skshape.curves import check_curve, check_curves
from skshape.curves.evolution import only_outlines, sample_outlines
from skshape.docstrings import parameters_of
from skshape.parts.cutting import PROMINENCE, PartCount, check_part_count
from skshape.parts.measuring import COLUMNS, measure_at
from skshape.parts.outline import Outline, evolve_outlines
from skshape.parts.tree import PartTree

if TYPE_CHECKING:
    import pandas as pd


def find_parts(
    curve: ArrayLike,
    n_parts: PartCount = "auto",
    *,
    prominence: float = PROMINENCE,
    n_points: int = 256,
) -> PartTree:
    """Find the lobes, limbs or protrusions of a closed planar outline.

    The outline shrinks by curvature flow until it is convex, and the parts are the stretches
    that travel farther than their surroundings. A convex outline has none.

    Parameters
    ----------
    curve : array-like of shape (n_vertices, 2)
        It may have spurs and small loops, but not be a figure of eight.
    n_parts : int or "auto", default="auto"
        ``"auto"`` finds those that stand out by ``prominence``. A number takes that many of the
        most prominent, however faint, or all if there are fewer.
    prominence : float, default=0.2
        In RMS radii of the outline. Lower it to count shallow lobes or teeth.
    n_points : int, default=256
        Samples along the outline, from 32 to 2048. A part needs about five of them.

    Returns
    -------
    PartTree

    See Also
    --------
    measure_parts : A table of the parts of many outlines.

    References
    ----------
    Dubinskiy and Zhu, "A multi-scale generative model for animate shapes and parts", ICCV 2003.

    Examples
    --------
    >>> angles = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    >>> radii = 1 + 0.4 * np.cos(5 * angles)
    >>> tree = find_parts(np.column_stack([radii * np.cos(angles), radii * np.sin(angles)]))
    >>> tree
    <PartTree: 5 parts>
    >>> np.linalg.norm(tree.parts[0].tip).round(2).item()
    1.4
    >>> len(find_parts(tree.remove(0), n_parts=4))
    4
    """
    check_part_count(n_parts, prominence)
    with only_outlines():
        curve = check_curve(curve)
    outline = Outline(curve, sample_outlines([curve], n_points, name="curve"), "curve")
    return PartTree(outline, outline.cut(n_parts, prominence))


def _measure_outline(outline: Outline, n_parts: PartCount, prominence: float) -> FloatArray:
    return measure_at(outline, outline.to_fractions(outline.cut(n_parts, prominence)))


@parameters_of(find_parts)
def measure_parts(
    X: Curves,
    n_parts: PartCount = "auto",
    *,
    prominence: float = PROMINENCE,
    n_points: int = 256,
    n_jobs: int | None = None,
) -> "pd.DataFrame":
    """Tabulate the parts of many outlines, one row for each part.

    Parameters
    ----------
    X : list of array-like of shape (n_vertices, 2)
        Closed planar outlines.
    n_parts, prominence, n_points
    n_jobs : int, optional
        The number of threads, as in scikit-learn. It never changes a result.

    Returns
    -------
    DataFrame
        ``curve``, the index in ``X``; ``part``; and the columns of `PartTree.to_frame`.
        ``curve`` is categorical, so its ``value_counts`` include outlines without parts.

    Examples
    --------
    >>> from skshape.datasets.bodies import make_stars
    >>> square = [[0, 0], [1, 0], [1, 1], [0, 1]]
    >>> table = measure_parts([square, *make_stars(2, n_arms=6).curves])
    >>> table["curve"].value_counts(sort=False).tolist()
    [0, 6, 6]
    """
    import pandas as pd

    check_part_count(n_parts, prominence)
    with only_outlines():
        measure = partial(_measure_outline, n_parts=n_parts, prominence=prominence)
        blocks = evolve_outlines(check_curves(X), n_points, n_jobs, measure)
    owners = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
    table = pd.DataFrame(np.concatenate(blocks), columns=list(COLUMNS))
    table.insert(0, "curve", pd.Categorical(owners, categories=range(len(blocks))))
    table.insert(1, "part", np.concatenate([np.arange(len(block)) for block in blocks]))
    return table
