"""Tune and fit on some folds, and predict the others: what classes and numbers share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import clone, is_classifier
from sklearn.model_selection import ParameterGrid
from sklearn.utils.validation import has_fit_parameter
from tqdm import tqdm

from skshape.arrays import FloatArray, IntArray
from skshape.evaluation.folds import Split, held_out_splits, tuning_splits
from skshape.evaluation.results import Tuning
from skshape.threads import iterate_each, progress_bars

_LEAST_PROBABILITY = 1e-4  # so that one mislabelled curve cannot decide the tuning
_Trial = tuple[dict[str, Any], IntArray, IntArray]  # a setting, and the training and test rows


class _Predictions(NamedTuple):
    values: np.ndarray
    confidences: FloatArray | float
    scores: FloatArray  # (3, n_curves): 1 if a curve counts, and then its error and its loss


@dataclass(frozen=True)
class Study:
    """Curves, what is to be predicted of them, and the settings to choose from.

    ``targets`` are class numbers for a classifier. ``strata`` are what the folds should share out.
    """

    estimator: Any
    grid: dict[str, Sequence[Any]]
    curves: list[FloatArray]
    targets: np.ndarray
    strata: IntArray
    groups: IntArray
    n_jobs: int | None
    progress: bool

    @property
    def settings(self) -> list[dict[str, Any]]:
        return list(ParameterGrid(self.grid))

    def tune(self, folds: IntArray) -> Tuning:
        """Cross-validate every setting."""
        splits = held_out_splits(folds)
        with self._bar("Tuning", len(splits) * len(self.settings)) as bar:
            return self._as_tuning(self._search(splits, bar).sum(axis=(0, 3)))

    def cross_validate(
        self, folds: IntArray, rng: np.random.RandomState
    ) -> tuple[np.ndarray, FloatArray, list[Tuning]]:
        """Give each curve's prediction and its probability, and each fold's tuning."""
        outer, tunings = held_out_splits(folds), []
        inner = tuning_splits(folds, self.strata, self.groups, rng) if self.settings[1:] else []
        predicted, confidences = np.empty_like(self.targets), np.empty(len(folds))
        with self._bar("Cross-validating", len(inner) * len(self.settings) + len(outer)) as bar:
            scores = self._search(inner, bar)
            for others, own in outer:
                is_blind = np.array([not np.isin(own, train).any() for train, _ in inner], bool)
                tunings.append(self._as_tuning(scores[is_blind][..., others].sum(axis=(0, 3))))
            trials = [(t.best_params, *split) for t, split in zip(tunings, outer, strict=True)]
            for (_, _, test), result in zip(trials, self._try_each(trials, bar), strict=True):
                predicted[test], confidences[test] = result.values, result.confidences
        return predicted, confidences, tunings

    def _search(self, splits: list[Split], bar: tqdm) -> FloatArray:
        """Give (n_splits, 3, n_settings, n_curves): whether a curve counts, its error and loss."""
        settings = self.settings
        scores = np.zeros((len(splits), 3, len(settings), len(self.curves)))
        places = [
            (index, rank)
            # The last are usually the slowest, and go first so that the workers finish together.
            for rank in reversed(range(len(settings)))
            for index, (train, test) in enumerate(splits)
            if len(test) and len(np.unique(self.targets[train])) > 1
        ]
        bar.update(len(splits) * len(settings) - len(places))
        trials = [(settings[rank], *splits[index]) for index, rank in places]
        for (index, rank), result in zip(places, self._try_each(trials, bar), strict=True):
            scores[index, :, rank][:, splits[index][1]] = result.scores
        return scores

    def _try_each(self, trials: list[_Trial], bar: tqdm) -> list[_Predictions]:
        """Give each worker a fit of its own, and let those that are left over share them all."""
        n_workers, results = effective_n_jobs(self.n_jobs), []
        n_alone = len(trials) - len(trials) % n_workers
        for some in filter(None, (trials[:n_alone], trials[n_alone:])):
            share = max(n_workers // len(some), 1)
            for result in iterate_each(self._try, some, share, n_jobs=self.n_jobs):
                results.append(result)
                bar.update()
        return results

    def _try(self, trial: _Trial, n_jobs: int) -> _Predictions:
        setting, train, test = trial
        model = clone(self.estimator).set_params(**setting, n_jobs=n_jobs)
        with progress_bars(False):
            model.fit(self._take(train), self.targets[train], **self._fit_params(train))
            return _predict(model, self._take(test), self.targets[test])

    def _as_tuning(self, totals: Any) -> Tuning:
        errors, losses = totals[1:] / np.where(totals[0], totals[0], np.nan)
        if is_classifier(self.estimator):
            return Tuning(self.settings, errors, losses)
        return Tuning(self.settings, np.sqrt(errors), np.log(np.maximum(errors, 1e-300)) / 2)

    def _fit_params(self, rows: IntArray) -> dict[str, Any]:
        takes_groups = has_fit_parameter(self.estimator, "curve_groups")
        return {"curve_groups": self.groups[rows]} if takes_groups else {}

    def _take(self, rows: IntArray) -> list[FloatArray]:
        return [self.curves[row] for row in rows]

    def _bar(self, title: str, n_fits: int) -> tqdm:
        return tqdm(total=n_fits, desc=title, unit="fit", disable=not self.progress)


def _predict(model: Any, curves: list[FloatArray], truth: np.ndarray) -> _Predictions:
    if not is_classifier(model):
        values = model.predict(curves)
        squares = (values - truth) ** 2
        return _Predictions(values, np.nan, np.stack([np.ones(len(truth)), squares, squares]))
    probabilities, is_true = model.predict_proba(curves), truth[:, None] == model.classes_
    values = model.classes_[probabilities.argmax(axis=1)]
    losses = -np.log(np.maximum((probabilities * is_true).sum(axis=1), _LEAST_PROBABILITY))
    # Classes that the model never saw say nothing about its settings.
    scores = is_true.any(axis=1) * np.stack([np.ones(len(truth)), values != truth, losses])
    return _Predictions(values, probabilities.max(axis=1), scores)
