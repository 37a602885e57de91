"""Check what is to be cross-validated, and share it among folds."""

from typing import Any, NamedTuple

import numpy as np

from skshape.arrays import FloatArray, IntArray
from skshape.curves import check_curves
from skshape.evaluation.folds import draw_folds, held_out_splits
from skshape.evaluation.grouping import Grouping, keep_together, lies_in_one_group
from skshape.io import Shapes
from skshape.io.joining import list_some
from skshape.parameters import check_count


class TooFewToValidateError(ValueError):
    """There are too few curves, or too few groups of them, to hold any out."""


class Sample(NamedTuple):
    """Checked curves, with their labels, groups and sources as they were given."""

    curves: list[FloatArray]
    closed: bool
    y: Any
    groups: Any
    pictures: Any = None
    files: Any = None

    @classmethod
    def of(cls, X: Any, y: Any, groups: Any, closed: bool) -> "Sample":
        """Take what is not given from a record, of whose table ``groups`` may name a column."""
        if not isinstance(X, Shapes):
            return cls(check_curves(X, closed=closed), closed, y, groups)
        if isinstance(groups, str):
            X.label_by(groups)  # which refuses an unknown column
            groups = X.table[groups]
        curves = check_curves(X.curves, closed=closed, names=X.names)
        y = X.labels if y is None else y
        return cls(curves, closed, y, groups, X.table["picture"], X.table["file"])

    def group(self, classes: IntArray) -> Grouping:
        """Find what must stay together."""
        return keep_together(
            self.curves,
            classes,
            closed=self.closed,
            groups=self.groups,
            pictures=self.pictures,
            files=self.files,
        )

    def fold(
        self,
        strata: IntArray,
        grouping: Grouping,
        n_folds: int | None,
        usual: int,
        rng: np.random.RandomState,
    ) -> IntArray:
        """Draw the folds. Only their ``usual`` number gives way to few pictures or copies."""
        wanted = min(check_count(usual if n_folds is None else n_folds, "n_folds", 2), len(strata))
        if n_folds is None and self.groups is None:
            wanted = max(min(wanted, grouping.n_groups), 2)
        if (count := grouping.n_groups) < wanted:
            cure = f"Set n_folds to {count}, or add" if count > 1 else "Add"
            raise TooFewToValidateError(
                f"Too few groups for {wanted} folds: the curves make {count}, by keeping together "
                f"{grouping.description}. {cure} more groups.{self._escape(grouping)}"
            )
        return draw_folds(strata, grouping.ids, wanted, rng)

    def check_classes(self, names: np.ndarray, classes: IntArray, grouping: Grouping) -> list[str]:
        """Raise unless two classes can be tested, and say what is wrong with any that cannot."""
        is_lone, cautions = lies_in_one_group(classes, grouping.ids), []
        if is_lone.any():
            subject = "The class {} lies" if is_lone.sum() == 1 else "The classes {} each lie"
            cause = f"{subject.format(_quote(names[is_lone]))} in one group"
            if (~is_lone).sum() < 2:
                raise TooFewToValidateError(
                    f"{cause}, so there are not two classes to learn on some groups and test on "
                    f"others. Kept together: {grouping.description}. Add curves from other "
                    f"groups.{self._escape(grouping)}"
                )
            cautions.append(
                f"{cause}, so there is no other group to learn it from. Those "
                f"{is_lone[classes].sum():,} of {len(classes):,} curves count as mistakes."
            )
        if len(grouping.inseparable):
            cautions.append(
                f"The curves of {_quote(names[grouping.inseparable])} are so alike that they could "
                "be copies, but keeping those together would leave nothing to test. If they are "
                "copies of one specimen, the score is too high."
            )
        return cautions

    def _escape(self, grouping: Grouping) -> str:
        if self.groups is not None or "objects from one" not in grouping.description:
            return ""
        return (
            " If objects in one picture are no more alike than others, pass shapes.curves in place "
            "of the record."
        )


def check_training_classes(names: np.ndarray, classes: IntArray, folds: IntArray) -> None:
    """Raise if holding out a fold leaves one class."""
    for train, _ in held_out_splits(folds):
        if len(left := np.unique(classes[train])) < 2:
            raise TooFewToValidateError(
                f"Holding out one fold of groups leaves only the class {_quote(names[left])}. "
                "Raise n_folds, or add more groups."
            )


def _quote(names: np.ndarray) -> str:
    return list_some(map(repr, names.tolist()))
