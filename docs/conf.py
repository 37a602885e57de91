"""Build with ``sphinx-build -W docs docs/_build``, which also runs the gallery's examples."""

from sphinx_gallery.sorting import ExplicitOrder

import skshape

project, release = "skshape", skshape.__version__
extensions = [
    "myst_parser",
    "numpydoc",
    "sphinx.ext.autodoc",
    "sphinx.ext.autosummary",
    "sphinx_gallery.gen_gallery",
]
exclude_patterns = ["_build", "_templates", "examples"]
templates_path = ["_templates"]
default_role = "py:obj"
myst_heading_anchors = 3
suppress_warnings = ["ref.ref", "ref.term"]  # inherited docstrings link into scikit-learn's manual

autodoc_member_order = "bysource"
autodoc_typehints = "none"
autosummary_ignore_module_all = False
autosummary_context = {"top_level": skshape.__all__}
numpydoc_show_class_members = False

sphinx_gallery_conf = {
    "examples_dirs": "examples",
    "gallery_dirs": "gallery",
    "within_subsection_order": ExplicitOrder(
        [
            f"plot_{name}.py"
            for name in (
                "leaf_study",
                "cells",
                "search",
                "fragments",
                "fibres",
                "parts",
                "markov_model",
                "shapelets",
                "grammar",
            )
        ]
    ),
    "run_stale_examples": True,  # an example can break when only the library has changed
    "capture_repr": ("_repr_html_",),
    "ignore_repr_types": r"skshape|sklearn",
    "remove_config_comments": True,
    "download_all_examples": False,
    "write_computation_times": False,
}

html_theme = "pydata_sphinx_theme"
html_title = "skshape"
html_show_sourcelink = False
html_sidebars = {"index": [], "benchmarks": []}
html_theme_options = {"secondary_sidebar_items": [], "footer_start": [], "footer_end": []}


def setup(app):
    """Leave out the methods that scikit-learn generates for routing metadata."""
    app.connect("autodoc-skip-member", lambda _, __, name, *___: name.endswith("_request") or None)
