"""Version 1 of `PartDictionary` and `ShapeGrammar`."""

from typing import Annotated, Any, NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.parts import PartDictionary, ShapeGrammar, layouts, proposals, roots, rules
from skshape.persistence.version_1.common import with_attributes


class PartTypes(NamedTuple):
    """A Gaussian for each type of part, and a chain over the types."""

    weights: Annotated[FloatArray, "n_types"]
    means: Annotated[FloatArray, "n_types, 33"]
    variances: Annotated[FloatArray, "n_types, 33"]
    axes: Annotated[FloatArray, "n_types, 33, 33"]
    pairs: Annotated[FloatArray, "n_types, n_types"]


class Dictionary(NamedTuple):
    """A `PartDictionary`."""

    parameters: dict[str, Any]
    types_: PartTypes
    prototypes_: Annotated[FloatArray, "n_types, 41, 2"]
    weights_: Annotated[FloatArray, "n_types"]
    transitions_: Annotated[FloatArray, "n_types, n_types"]
    n_iter_: int
    n_dims_: int


class Layout(NamedTuple):
    """The mean body and the mean directions of the parts."""

    shares: Annotated[FloatArray, "n_slots, 2"]
    body: Annotated[np.ndarray, "n_body_points", "complex128"]
    directions: Annotated[np.ndarray, "n_parts", "complex128"]
    lengths: Annotated[FloatArray, "n_parts"]


class Root(NamedTuple):
    """A rule that makes a body with slots for parts."""

    weight: float
    layout: Layout
    covariance: Annotated[FloatArray, "n_entries, n_entries"]
    whitener: Annotated[FloatArray, "n_entries, n_entries"]
    chances: Annotated[FloatArray, "n_parts, n_types"]
    offsets: Annotated[FloatArray, "n_parts, n_types, 33"]
    spreads: Annotated[FloatArray, "n_parts, n_types"]


class Grammar(NamedTuple):
    """All the rules."""

    roots: Annotated[list[Root], "n_roots"]
    types: PartTypes
    pairs: Annotated[FloatArray, "n_types, n_types"]
    tree: bool
    chain: bool


class Example(NamedTuple):
    """A cut outline."""

    descriptors: Annotated[FloatArray, "128, 18", "float32"]
    feet: Annotated[FloatArray, "n_parts, 2"]


class GrammarEstimator(NamedTuple):
    """A `ShapeGrammar`."""

    parameters: dict[str, Any]
    grammar_: Grammar
    guides_: list[Example]
    examples_: Annotated[list[Example], "n_roots"]
    root_weights_: Annotated[FloatArray, "n_roots"]
    root_n_parts_: Annotated[IntArray, "n_roots"]
    size_: float
    prototypes_: Annotated[FloatArray, "n_types, 41, 2"]
    weights_: Annotated[FloatArray, "n_types"]
    transitions_: Annotated[FloatArray, "n_types, n_types"]
    n_iter_: int
    n_dims_: int


def _migrate(kind: type, old: Dictionary | GrammarEstimator, **changed: Any) -> Any:
    fitted = old._asdict() | changed
    estimator = kind(**fitted.pop("parameters"))
    as_fitted = {"comparison_": estimator._comparison(), "n_parts_": estimator.n_parts}
    return with_attributes(estimator, **fitted, **as_fitted)


def migrate_dictionary(old: Dictionary) -> PartDictionary:
    """Give today's dictionary, with the same types."""
    return _migrate(PartDictionary, old, types_=rules.PartTypes(*old.types_))


def migrate_grammar(old: GrammarEstimator) -> ShapeGrammar:
    """Give today's grammar, with the same rules."""
    old_roots, types = old.grammar_[:2]
    new_roots = [
        roots.RootRule(root.weight, layouts.Layout(*root.layout), *root[2:]) for root in old_roots
    ]
    return _migrate(
        ShapeGrammar,
        old,
        grammar_=roots.Grammar(new_roots, rules.PartTypes(*types), *old.grammar_[2:]),
        guides_=[proposals.CutOutline(*guide) for guide in old.guides_],
        examples_=[proposals.CutOutline(*example) for example in old.examples_],
    )
