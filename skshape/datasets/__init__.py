"""Real outlines that need no download, and generated ones whose parts are known."""

from skshape.datasets.bodies import Bodies, make_bodies, make_grammar_bodies, make_stars
from skshape.datasets.installed import load_cells, load_glyphs

__all__ = [
    "Bodies",
    "load_cells",
    "load_glyphs",
    "make_bodies",
    "make_grammar_bodies",
    "make_stars",
]
