"""What the reports are made of: pictures, thumbnails and the page, all without scripts."""

import base64
import io
import os
import platform
import warnings
from collections.abc import Callable, Sequence
from importlib.metadata import version
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader
from markupsafe import Markup
from matplotlib import rc_context

from skshape import __version__
from skshape.arrays import FloatArray
from skshape.curves import resample
from skshape.io import atomic_write
from skshape.plot.drawing import BLUE, FittedFigure, flatten, shorten

MOST_PICTURED = 500  # mistakes or queries; the rest are listed without pictures
_MOST_VECTOR_DOTS = 3000  # more are drawn as pixels, which a browser shows faster
_MOST_HOVER_POINTS = 400_000  # of all the outlines behind one picture: about 2 MB
_THUMBNAIL_POINTS, _THUMBNAIL_WIDTH = 160, 200


def picture(draw: Callable[..., Any], alt: str) -> Markup:
    """Give the Display that ``draw(ax=...)`` makes as an SVG image, in which no script can run."""
    return _render(draw, alt)[0]


def picture_with_specimens(
    draw: Callable[..., Any],
    alt: str,
    curves: Sequence[FloatArray],
    captions: Sequence[Any] | np.ndarray,
    *,
    closed: bool,
) -> Markup:
    """Give a `picture` in which pointing at a dot shows that specimen's outline and caption.

    The dots are the Display's ``scores``, of shape (n_curves, 2).
    """
    image, display = _render(draw, alt)
    to_fractions = display.ax_.transData - display.figure_.transFigure
    places = to_fractions.transform(np.asarray(display.scores)[:, :2])
    shown = np.arange(len(places))
    if len(places) > _MOST_VECTOR_DOTS:  # a dot right under another cannot be pointed at
        cells = np.round(places * display.figure_.get_size_inches() * 32)
        shown = np.unique(cells, axis=0, return_index=True)[1]
    n_points = int(np.clip(_MOST_HOVER_POINTS // len(shown), 24, _THUMBNAIL_POINTS))
    spot = Markup('<span class="{}" style="left:{:.2%};top:{:.2%}"><b>{}{}</b></span>')
    spots = Markup().join(
        spot.format(
            "top " * int(y > 0.5) + "right" * int(x > 0.5),
            x,
            1 - y,
            _outline(curves[index], closed, n_points),
            shorten(captions[index], 200),
        )
        for index, (x, y) in zip(shown.tolist(), places[shown], strict=True)
    )
    return Markup('<div class="pointable">{}{}</div>').format(image, spots)


def specimen(curve: FloatArray, caption: Any, *, closed: bool, colour: str = BLUE) -> Markup:
    """Give a captioned thumbnail, far lighter than a `picture`. Put several in a ``.sheet``."""
    return Markup(
        '<figure class="specimen" style="color:{}">{}<figcaption>{}</figcaption></figure>'
    ).format(colour, _outline(curve, closed, _THUMBNAIL_POINTS), shorten(caption, 200))


def write_page(
    path: str | os.PathLike[str], template: str, *, title: str, methods: str, **fields: Any
) -> None:
    """Fill in a template, which ends with ``methods`` and the versions that were used."""
    environment = Environment(loader=PackageLoader("skshape.plot"), autoescape=True)
    environment.filters["percent"] = "{:.1%}".format
    libraries = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "NumPy", "SciPy"))
    versions = f"skshape {__version__} (Python {platform.python_version()}, {libraries})"
    page = environment.get_template(template).render(
        title=title, methods=methods, versions=versions, **fields
    )
    with atomic_write(path) as file:
        file.write(page.encode(errors="replace"))


def _render(draw: Callable[..., Any], alt: str) -> tuple[Markup, Any]:
    figure, buffer = FittedFigure(layout="constrained"), io.BytesIO()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "0"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser's fonts draw the text
        display = draw(ax=figure.add_subplot())
        dots = display.ax_.collections
        if sum(len(collection.get_offsets()) for collection in dots) > _MOST_VECTOR_DOTS:
            for collection in dots:
                collection.set_rasterized(len(collection.get_offsets()) > 1)
        metadata = dict.fromkeys(["Date", "Creator", "Type", "Format"])
        figure.savefig(buffer, format="svg", dpi=150, metadata=metadata)
    image = Markup('<img src="data:image/svg+xml;base64,{}" alt="{}">')
    return image.format(base64.b64encode(buffer.getvalue()).decode(), alt), display


def _outline(curve: FloatArray, closed: bool, n_points: int) -> Markup:
    """Draw a curve in whole steps across a small square."""
    [flat] = flatten(
        [curve if len(curve) <= n_points else resample(curve, n_points, closed=closed)]
    )
    flat = (flat - (flat.min(axis=0) + flat.max(axis=0)) / 2) * [1, -1]
    corners = np.round((flat / np.ptp(flat, axis=0).max() + 0.5) * _THUMBNAIL_WIDTH).astype(int)
    steps = " ".join(map(str, np.diff(corners, axis=0, prepend=0).ravel().tolist()))
    return Markup(
        f'<svg viewBox="0 0 {_THUMBNAIL_WIDTH} {_THUMBNAIL_WIDTH}">'
        f'<path d="m{steps.replace(" -", "-")}{"z" * closed}"/></svg>'
    )
