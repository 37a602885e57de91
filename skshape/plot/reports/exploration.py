"""The page that shows what `explore` found."""

import os
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from skshape.arrays import IntArray
from skshape.docstrings import parameters_of
from skshape.exploration import Exploration
from skshape.exploration.comparing import MOST_PAIRED
from skshape.exploration.screening import FENCE, MOST_CLUSTERS, N_NEIGHBORS
from skshape.io import Shapes
from skshape.plot.dendrogram import DendrogramDisplay
from skshape.plot.drawing import BLUE, INK
from skshape.plot.means import GroupMeansDisplay
from skshape.plot.morphospace import MorphospaceDisplay
from skshape.plot.pages import picture, picture_with_specimens, specimen, write_page
from skshape.plot.registered import RegistrationDisplay, find_turned
from skshape.plot.reports.evaluation import write_evaluation_report
from skshape.plot.reports.naming import short_names
from skshape.plot.sheets import ModesDisplay
from skshape.plot.styles import class_styles
from skshape.stats.terms import centre

_MOST_LEVELS = 40  # that are drawn; with more, the largest
_MOST_HULLS, _MOST_COLOURS = 6, 100
_IN_ROW = 10  # thumbnails
_DEVIATIONS = (-2, -1, 0, 1, 2)


@parameters_of(write_evaluation_report)
def write_exploration_report(
    path: str | os.PathLike[str], shapes: Shapes, exploration: Exploration, *, title: str = "Shapes"
) -> None:
    """Write a page of specimens, outliers, copies, the morphospace, clusters and differences.

    Parameters
    ----------
    path, shapes
    exploration : Exploration
        From `skshape.exploration.explore` on those shapes.
    title

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from skshape.datasets import load_glyphs
    >>> from skshape.exploration import explore
    >>> letters = load_glyphs("CG")
    >>> with TemporaryDirectory() as folder:
    ...     write_exploration_report(f"{folder}/letters.html", letters, explore(letters))
    """
    if not np.array_equal(shapes.names, exploration.specimens["name"]):
        raise ValueError("exploration is of other shapes. Pass those that explore was given.")
    page = _Page(shapes, exploration)
    write_page(
        path,
        "exploration.html",
        title=title,
        methods=_describe_methods(exploration),
        read=shapes.summary(),
        count=len(shapes),
        silhouette=exploration.silhouette,
        column=page.column,
        n_levels=page.n_levels,
        comparison=exploration.comparison,
        most_paired=MOST_PAIRED,
        levels=page.levels(),
        sheet=page.thumbnails(_spread(np.arange(len(shapes)), 15 * _IN_ROW)),
        **page.checks(),
        **page.morphospace(),
        clusters=page.clusters(),
        **page.means(),
    )


def _colours(count: int) -> list[str]:
    return [style["color"] for style in class_styles(count)]


def _spread(rows: IntArray, count: int) -> IntArray:
    """Take up to ``count`` rows at even steps."""
    return rows[np.linspace(0, len(rows) - 1, min(count, len(rows))).round().astype(int)]


class _Page:
    """Makes each section's fields. The levels are those of the comparison, or else the labels."""

    def __init__(self, shapes: Shapes, found: Exploration) -> None:
        self.shapes, self.found, self.space = shapes, found, found.transformer
        self.cluster_of = found.specimens["cluster"].to_numpy()
        self.column, levels = "label", pd.Categorical(shapes.table["label"])
        if found.comparison:
            self.column, levels = found.comparison.column, found.comparison.levels
        elif not 1 < len(levels.categories) <= len(shapes) / 2:
            levels = levels.set_categories([])
        self.n_levels = len(levels.categories)
        coloured = sorted(levels.categories) if self.n_levels <= _MOST_COLOURS else []
        self.colours = dict(zip(coloured, _colours(len(coloured)), strict=True))
        self.names = short_names(shapes)
        largest = levels.value_counts().sort_values(ascending=False, kind="stable")[:_MOST_LEVELS]
        self.level_of = np.asarray(pd.Series(levels, dtype=object).fillna(""), dtype=str)
        self.shown = [name for name in levels.categories if name in largest.index]
        self.is_shown = np.isin(self.level_of, self.shown)

    def caption(self, row: int) -> str:
        return f"{self.names[row]}\n{self.level_of[row]}".strip()

    def thumbnails(self, rows: IntArray, captions: Any = None) -> list[Markup]:
        return [
            specimen(
                self.shapes.curves[row],
                caption,
                closed=self.shapes.closed,
                colour=self.colours.get(self.level_of[row], BLUE),
            )
            for row, caption in zip(rows, captions or map(self.caption, rows), strict=True)
        ]

    def levels(self) -> list[dict[str, Any]]:
        rows, n_bins = [], self.cluster_of.max() + 1
        for name in self.shown:
            members = np.flatnonzero(self.level_of == name)
            some, spread = _spread(members, _IN_ROW), centre(self.found.features[members])
            rows.append(
                {
                    "name": name,
                    "count": len(members),
                    "sheet": self.thumbnails(some, self.names[some].tolist()),
                    "shares": np.bincount(self.cluster_of[members], None, n_bins)[1:]
                    / len(members),
                    "variance": np.square(spread).sum() / (len(members) - 1 or np.nan),
                }
            )
        return rows

    def checks(self) -> dict[str, Any]:
        table, copies = self.found.specimens, self.found.copies
        registration = self.found.registration
        n_outliers, unusualness = int(table["outlier"].sum()), table["unusualness"].to_numpy()
        odd = np.argsort(-unusualness)[: np.clip(n_outliers or 5, 1, 5 * _IN_ROW)]
        captions = [f"{self.caption(row)}\n{unusualness[row]:.1f}" for row in odd]
        firsts = np.flatnonzero(np.bincount(copies) > 1)
        sets = [np.flatnonzero(copies == first) for first in firsts[: 2 * _IN_ROW]]
        registered = partial(
            RegistrationDisplay.from_registration,
            registration,
            closed=self.shapes.closed,
            names=self.names,
        )
        return {
            "n_outliers": n_outliers,
            "outliers": self.thumbnails(odd, captions),
            "n_copies": int(table["copy_of"].notna().sum()),
            "n_sets": len(firsts),
            "n_mixed": len(np.unique(copies[self.level_of != self.level_of[copies]])),
            "copies": [self.thumbnails(rows[:_IN_ROW]) for rows in sets],
            "n_turned": int(find_turned(registration.angles, registration.points.shape[2]).sum()),
            "turned_freely": self.space.normalize_rotation and not self.space.upright_,
            "registered": picture(registered, "The registered specimens, and how each was turned"),
        }

    def morphospace(self) -> dict[str, Any]:
        pca, closed, features = self.found.pca, self.shapes.closed, self.found.features
        labels = np.where(self.level_of == "", "\N{EM DASH}", self.level_of)
        regions = "hull" if len(self.shown) <= _MOST_HULLS else None
        draw = partial(MorphospaceDisplay.from_features, self.space, features)
        by_cluster = partial(draw, self.cluster_of, regions="hull")
        main = partial(draw, labels, regions=regions) if self.colours else by_cluster
        rows = zip(
            self.shapes.names, self.names.tolist(), self.level_of, self.cluster_of, strict=True
        )
        captions = [
            "\n".join(
                filter(None, [name, short * (short not in name), level, f"cluster {cluster}"])
            )
            for name, short, level, cluster in rows
        ]
        steps = np.sqrt(pca.explained_variance_[:3, None]) * pca.components_[:3]
        along = [self.space.inverse_transform(pca.mean_ + np.outer(_DEVIATIONS, s)) for s in steps]
        modes = ModesDisplay(
            np.array(along), _DEVIATIONS, pca.explained_variance_ratio_[:3], closed
        )
        alt = "Every specimen on the first two principal components"
        return {
            "morphospace": picture_with_specimens(
                main, alt, self.shapes.curves, captions, closed=closed
            ),
            "by_cluster": self.colours and picture(by_cluster, f"{alt}, by cluster"),
            "coloured_by": self.column if self.colours else "cluster",
            "modes": picture(modes.plot, "The shapes along the first principal components"),
        }

    def clusters(self) -> list[dict[str, Any]]:
        rows, closed = [], self.shapes.closed
        for index, colour in enumerate(_colours(self.cluster_of.max())):
            members = np.flatnonzero(self.cluster_of == index + 1)
            features = self.found.features[members]
            [mean] = self.space.inverse_transform(features.mean(axis=0, keepdims=True))
            outwards = members[np.argsort(np.square(centre(features)).sum(axis=1))]
            some = _spread(outwards[: len(members) * 4 // 5 + 1], _IN_ROW - 1)
            registered = self.space.inverse_transform(self.found.features[some])
            rows.append(
                {
                    "count": len(members),
                    "colour": colour,
                    "mean": specimen(mean, "mean", closed=closed, colour=INK),
                    "sheet": [
                        specimen(curve, self.caption(row), closed=closed, colour=colour)
                        for row, curve in zip(some, registered, strict=True)
                    ],
                }
            )
        return rows

    def means(self) -> dict[str, Any]:
        if not self.found.comparison:
            return {}
        data = self.space, self.found.features[self.is_shown], self.level_of[self.is_shown]
        means = partial(GroupMeansDisplay.from_features, *data)
        tree = partial(DendrogramDisplay.from_features, *data)
        return {
            "means": picture(means, "The mean shape of each group, and its difference"),
            "tree": len(self.shown) > 3 and picture(tree, "The groups' means joined in a tree"),
        }


def _describe_methods(found: Exploration) -> str:
    space, comparison = found.transformer, found.comparison
    removed = ["position", "size" * space.normalize_size, "rotation" * space.normalize_rotation]
    removed = [name for name in [*removed, "reflection" * space.mirror] if name]
    matching = {
        None: "taken from its first vertex",
        "start": "evenly spaced, and matched with the sample's mean",
        "elastic": "slid along it to match the sample's mean",
    }[space.align]
    number = f"the number from 2 to {MOST_CLUSTERS} with the best mean silhouette"
    text = (
        f"Each of {len(found.features):,} {'outlines' if space.closed else 'open curves'} was "
        f"described by {space.n_points} points, {matching}. Generalised Procrustes analysis "
        f"removed {', '.join(removed[:-1])}{' and ' * (len(removed) > 1)}{removed[-1]}"
        f"{', with a prior against turning specimens far' * space.upright_}. The coordinates were "
        f"summarised by principal components, and divided by k-means into "
        f"{found.specimens['cluster'].max()} clusters{f', {number}' * (not found.n_clusters)}. "
        f"A specimen was called an outlier if its mean distance from its {N_NEIGHBORS} nearest "
        f"neighbours lay, on a log scale, more than {FENCE} interquartile ranges above the upper "
        "quartile. Outliers were assigned to clusters that were fitted without them, and stayed in "
        "all other analyses."
    )
    if comparison is None or comparison.anova is None:
        return text
    text += (
        f" The {'linear ' * comparison.is_measurement}effect of {comparison.column} was tested by "
        f"Procrustes analysis of variance with {comparison.n_permutations:,} permutations, "
        f"permuting {comparison.permuted}"
        f"{comparison.kept_together and ' that kept together '}{comparison.kept_together}."
    )
    pairs = " Pairs were tested likewise, with Benjamini and Hochberg's adjustment."
    return text + pairs * (comparison.pairs is not None)
