"""Build with ``sphinx-build -W docs docs/_build``."""

from skshape import __version__ as release  # noqa: F401

project = "skshape"
extensions = ["myst_parser", "numpydoc", "sphinx.ext.autodoc"]
exclude_patterns = ["_build"]
default_role = "literal"
autodoc_default_options = {
    "members": True,
    "member-order": "bysource",
    # scikit-learn adds these, with links into its own manual.
    "exclude-members": "get_metadata_routing, set_fit_request, set_output, set_score_request",
}
autodoc_typehints = "none"
myst_heading_anchors = 3
numpydoc_show_class_members = False
