"""An estimator that learns how the outlines of one class are built from parts."""

from collections.abc import Iterable
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp
from sklearn.base import DensityMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from skshape.arrays import Curves, FloatArray, IntArray, Seed
from skshape.docstrings import parameters_of
from skshape.parameters import check_count, check_option
from skshape.parts.cutting import PartCount
from skshape.parts.dictionary import PartDictionary, PartEstimator
from skshape.parts.layouts import cyclic_shifts
from skshape.parts.learning import draw_parses, learn_grammar
from skshape.parts.outline import Outline
from skshape.parts.proposals import (
    CutOutline,
    check_spans,
    choose_guides,
    describe_outlines,
    group_cuts,
    propose_cuts,
)
from skshape.parts.roots import Grammar
from skshape.parts.synthesis import draw_outlines
from skshape.parts.tree import PartTree
from skshape.threads import batches, run_each

MAX_SAMPLED_POINTS = 100_000_000
_IMPOSED = -20.0  # the log prior of a cut that a root rule carries over to an outline


@parameters_of(PartDictionary)
class ShapeGrammar(DensityMixin, PartEstimator):
    """A generative model of one class of outlines, as a body with parts.

    A root rule makes a body with slots for some number of parts. In each slot a rule of the
    part dictionary makes a subtree of shapelets. Markov chains link neighbours on each level.
    Stochastic EM learns the rules, and draws each outline's parse by Gibbs sampling.

    Parameters
    ----------
    n_part_types, n_parts
    tree : bool, default=True
        Let a part's type, shape and direction depend on its slot and the body.
    chain : bool, default=True
        Let a part's type and direction depend on its neighbour's.
    max_iter
    n_points : int, default=256
        Samples along each outline, and the points of each drawn one.
    n_jobs, random_state

    Attributes
    ----------
    root_weights_, root_n_parts_ : ndarray of shape (n_roots,)
        The chance of each root rule, and its number of parts.
    prototypes_, weights_, transitions_ : ndarray
        Of the part types, as in `PartDictionary`.
    grammar_ : Grammar
        All the rules.
    examples_, guides_ : list of CutOutline
        A cut outline for each root rule, and those from ``spans`` that overrule evolution.
    size_ : float
        The geometric mean of the training outlines' RMS radii.
    n_parts_ : int or "auto"
        ``n_parts``, as it was at the fit.
    n_iter_, n_dims_ : int

    See Also
    --------
    PartDictionary : Types of parts alone.
    skshape.SE3MarkovModel : A generative model of the whole outline, without parts.

    References
    ----------
    Dubinskiy and Zhu, "A multi-scale generative model for animate shapes and parts", ICCV 2003.

    Examples
    --------
    >>> from skshape.datasets.bodies import make_stars
    >>> stars = make_stars(12, n_arms=(5, 6)).curves
    >>> grammar = ShapeGrammar().fit(stars)
    >>> sorted(set(grammar.root_n_parts_.tolist()))
    [5, 6]
    >>> grammar.sample(3, random_state=0).shape
    (3, 256, 2)
    >>> bool(grammar.score(stars) > grammar.score(make_stars(5, n_arms=9).curves))
    True
    """

    grammar_: Grammar
    guides_: list[CutOutline]
    examples_: Annotated[list[CutOutline], "n_roots"]
    root_weights_: Annotated[FloatArray, "n_roots", "positive"]
    root_n_parts_: Annotated[IntArray, "n_roots", "non-negative"]
    size_: Annotated[float, "positive"]

    def __init__(
        self,
        *,
        n_part_types: int = 8,
        n_parts: PartCount = "auto",
        tree: bool = True,
        chain: bool = True,
        max_iter: int = 10,
        n_points: int = 256,
        n_jobs: int | None = None,
        random_state: Seed = 0,
    ) -> None:
        self.n_part_types = n_part_types
        self.n_parts = n_parts
        self.tree = tree
        self.chain = chain
        self.max_iter = max_iter
        self.n_points = n_points
        self.n_jobs = n_jobs
        self.random_state = random_state

    @parameters_of(PartDictionary.fit)
    def fit(
        self, X: Curves, y: Any = None, spans: Iterable[ArrayLike | None] | None = None
    ) -> Self:
        """Learn the grammar of closed planar outlines.

        Parameters
        ----------
        X, y
        spans : list of (array-like of shape (n_parts, 2) or None), optional
            For each outline, None or the `Part.span` of all its parts, which are then fixed. If
            any differ from what `find_parts` gives, all other outlines, now and later, are cut
            after these examples: then give one for each number of parts.

        Returns
        -------
        self : object
            The fitted estimator.
        """
        check_option(self.tree, "tree", (True, False))
        check_option(self.chain, "chain", (True, False))
        outlines, order = self._evolve_training(X)
        given = check_spans(outlines, spans)
        outlines = [outlines[row] for row in order]
        given = {index: given[row] for index, row in enumerate(order) if row in given}
        guides = choose_guides(outlines, given, self.n_parts)
        cuts = propose_cuts(outlines, self.n_parts, guides)
        for index, places in given.items():
            cuts[index] = [(places, 0.0)]
        grammar, parses = learn_grammar(
            group_cuts(outlines, cuts),
            len(outlines),
            self.n_part_types,
            self.max_iter,
            check_random_state(self.random_state),
            tree=bool(self.tree),
            chain=bool(self.chain),
        )
        examples = []
        for root, (members, _, _) in zip(grammar.roots, parses, strict=True):
            best = grammar.score(root, members).max(axis=1).round(3).argmax()
            examples.append(CutOutline.of(outlines[members.owners[best]], members.places[best]))
        self.grammar_, self.guides_, self.examples_ = grammar, guides, examples
        self.root_weights_ = np.array([root.weight for root in grammar.roots])
        self.root_n_parts_ = np.array([root.n_parts for root in grammar.roots])
        self.size_ = float(np.exp(np.mean([np.log(outline.size) for outline in outlines])))
        return self._set_types(grammar.types)

    def _axes(self) -> dict[str, int]:
        counts = [root.n_parts for root in self.grammar_.roots]
        if not counts == self.root_n_parts_.tolist() == [len(each.feet) for each in self.examples_]:
            raise ValueError("its root rules and examples differ in their numbers of parts")
        return {}

    def _in_batches(self, method: Any, X: Curves) -> list[Any]:
        outlines = self._evolve_new(X)
        groups = [outlines[rows] for rows in batches(len(outlines), 64)]
        return [each for group in run_each(method, groups, n_jobs=self.n_jobs) for each in group]

    def _parse(self, outlines: list[Outline]) -> list[PartTree]:
        groups = group_cuts(outlines, propose_cuts(outlines, self.n_parts_, self.guides_))
        found: dict[Any, tuple[FloatArray, IntArray, int]] = {}
        for cuts in groups.values():  # for outlines that no root rule can make
            for row in np.flatnonzero(cuts.ranks == 0).tolist():
                labels = self.grammar_.types.label(cuts.features[row : row + 1])[0]
                found[cuts.owners[row]] = cuts.places[row], labels, -1
        parses = draw_parses(self.grammar_, groups, len(outlines), None)
        for root, (cuts, chosen, labels) in parses.items():
            slots = cyclic_shifts(labels.shape[1])[chosen].argsort(axis=1)
            for row, owner in enumerate(cuts.owners):
                found[owner] = cuts.places[row], labels[row, slots[row]], root
        return [PartTree(outline, *found[index]) for index, outline in enumerate(outlines)]

    @parameters_of(fit)
    def parse(self, X: Curves) -> list[PartTree]:
        """Give the likeliest `PartTree` of each outline, with its ``root`` and ``types``.

        If no root rule has its number of parts, ``root`` is -1 and the types come from the
        dictionary alone.

        Parameters
        ----------
        X

        Returns
        -------
        list of PartTree
        """
        return self._in_batches(self._parse, X)

    def _score(self, outlines: list[Outline]) -> FloatArray:
        groups = group_cuts(outlines, propose_cuts(outlines, self.n_parts_, self.guides_))
        descriptors, scores = describe_outlines(outlines), np.full(len(outlines), -np.inf)
        for root, example in zip(self.grammar_.roots, self.examples_, strict=True):
            imposed = [[(places, _IMPOSED)] for places in example.carry_to(outlines, descriptors)]
            for offered in (groups, group_cuts(outlines, imposed)):
                if (group := offered.get(root.n_parts)) is not None:
                    totals = logsumexp(self.grammar_.score(root, group), axis=1)
                    np.logaddexp.at(scores, group.owners, totals)
        return scores

    @parameters_of(fit)
    def score_samples(self, X: Curves) -> FloatArray:
        """Give the log-likelihood of each outline, summed over its parses.

        It is finite for any number of parts, and can be compared between grammars.

        Parameters
        ----------
        X

        Returns
        -------
        ndarray of shape (n_curves,)
        """
        return np.array(self._in_batches(self._score, X))

    @parameters_of(fit)
    def score(self, X: Curves, y: Any = None) -> float:
        """Give the mean log-likelihood of the outlines.

        Parameters
        ----------
        X, y

        Returns
        -------
        float
        """
        return float(self.score_samples(X).mean())

    def sample(self, n_samples: int = 1, random_state: Seed = None) -> FloatArray:
        """Draw new outlines, which do not cross themselves.

        Parameters
        ----------
        n_samples : int, default=1
        random_state : int or RandomState, optional
            By default, the estimator's.

        Returns
        -------
        ndarray of shape (n_samples, n_points, 2)
            Anticlockwise round the origin, at about the size of the training outlines.
        """
        check_is_fitted(self)
        n_points = self.comparison_.n_points
        n_samples = check_count(n_samples, "n_samples", 1, MAX_SAMPLED_POINTS // n_points)
        rng = check_random_state(self.random_state if random_state is None else random_state)
        sizes = [rows.stop - rows.start for rows in batches(n_samples, 512)]
        drawn = [draw_outlines(self.grammar_, size, n_points, rng) for size in sizes]
        return self.size_ * np.concatenate(drawn)
