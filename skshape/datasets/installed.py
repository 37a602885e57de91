"""Real outlines that come with the packages that skshape depends on."""

import io
from importlib.util import find_spec
from pathlib import Path
from string import ascii_uppercase

import numpy as np

from skshape.curves import signed_area
from skshape.io import Shapes
from skshape.parameters import check_option

# The others hold symbols, or a few display glyphs.
_TEXT_FONTS = (
    "DejaVuSans.ttf",
    "DejaVuSans-*",
    "DejaVuSansMono*",
    "DejaVuSerif.ttf",
    "DejaVuSerif-*",
    "STIXGeneral*",
    "cm[br]10.ttf",
    "cmss10.ttf",
    "cmtt10.ttf",
)


def load_cells(labels: str = "both") -> Shapes:
    """Load the outlines of 650 mouse osteosarcoma cells, from Ashok Prasad's lab, via geomstats.

    Parameters
    ----------
    labels : {"both", "cell_line", "treatment"}, default="both"
        There are two cell lines and three treatments. The classes overlap.

    Returns
    -------
    Shapes
        Closed outlines, in pixels.

    Examples
    --------
    >>> load_cells()
    <Shapes: 650 closed 2-D curves with 6 labels>
    """
    check_option(labels, "labels", ("both", "cell_line", "treatment"))
    folder = Path(find_spec("geomstats").origin).parent / "datasets/data/cells"  # type: ignore
    blocks = (folder / "cells.txt").read_text().strip().split("\n\n")
    lines, treatments = (
        (folder / n).read_text().split() for n in ("cell_lines.txt", "treatments.txt")
    )
    both = [f"{line}-{treatment}" for line, treatment in zip(lines, treatments, strict=True)]
    return Shapes(
        curves=[np.loadtxt(io.StringIO(block)) for block in blocks],
        labels=np.array({"both": both, "cell_line": lines, "treatment": treatments}[labels]),
        names=np.array([f"cell-{index}" for index in range(len(blocks))]),
        closed=True,
        left_out={},
    )


def load_glyphs(letters: str = ascii_uppercase) -> Shapes:
    """Load the outer outline of each letter in each text font that ships with matplotlib.

    The fonts are 20 faces of DejaVu, STIX and Computer Modern.

    Parameters
    ----------
    letters : str, default="ABC...Z"
        ASCII letters or digits. Each is a class.

    Returns
    -------
    Shapes
        20 closed outlines for each letter, named by font. Holes are left out.

    Examples
    --------
    >>> load_glyphs("CS")
    <Shapes: 40 closed 2-D curves with 2 labels>
    """
    from matplotlib import get_data_path
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import TextPath

    if not (letters.isascii() and letters.isalnum()):
        raise ValueError(f"letters must be ASCII letters or digits; got {letters!r}.")
    folder = Path(get_data_path(), "fonts", "ttf")
    fonts = sorted(font for pattern in _TEXT_FONTS for font in folder.glob(pattern))
    curves, names, left_out = [], [], {}
    for letter in letters:
        for font in fonts:
            glyph = TextPath((0, 0), letter, size=1000, prop=FontProperties(fname=font))
            pieces = [np.asarray(piece) for piece in glyph.to_polygons()]
            curves.append(max(pieces, key=lambda piece: abs(signed_area(piece))))
            names.append(f"{font.stem}:{letter}")
            if len(pieces) > 1:
                left_out[names[-1]] = {"holes and smaller pieces": len(pieces) - 1}
    return Shapes(curves, np.repeat(list(letters), len(fonts)), np.array(names), True, left_out)
