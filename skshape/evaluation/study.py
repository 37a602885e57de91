"""Tune and fit on some folds, and predict the others: what classes and numbers share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from joblib import effective_n_jobs, parallel_config
from sklearn import config_context
from sklearn.base import clone, is_classifier
from sklearn.model_selection import GridSearchCV, ParameterGrid
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from skshape.arrays import FloatArray, IntArray
from skshape.evaluation.folds import Split, held_out_splits, tuning_splits
from skshape.evaluation.results import Tuning
from skshape.threads import batches, progress_bars, run_each

_TOTALS = ("count", "error", "loss")
_LEAST_PROBABILITY = 1e-4  # so that one mislabelled curve cannot decide the tuning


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
        splits, everything = held_out_splits(folds), np.zeros(len(folds), int)
        with self._bar("Tuning", len(splits) * len(self.settings)) as bar:
            return self._as_tuning(sum(self._search(split, everything, bar)[0] for split in splits))

    def cross_validate(
        self, folds: IntArray, rng: np.random.RandomState
    ) -> tuple[np.ndarray, FloatArray, list[Tuning]]:
        """Give each curve's prediction and its probability, and each fold's tuning."""
        outer = held_out_splits(folds)
        inner = tuning_splits(folds, self.strata, self.groups, rng) if self.settings[1:] else []
        totals = np.zeros((len(outer), len(_TOTALS), len(self.settings)))
        predicted, confidences = np.empty_like(self.targets), np.empty(len(folds))
        with self._bar("Cross-validating", len(inner) * len(self.settings) + len(outer)) as bar:
            for split in inner:
                by_fold = self._search(split, folds, bar)
                for fold in np.setdiff1d(folds, folds[split[0]]):
                    totals[fold] += np.delete(by_fold, fold, axis=0).sum(axis=0)
            tunings = [self._as_tuning(own) for own in totals]
            trials = [(t.best_params, *split) for t, split in zip(tunings, outer, strict=True)]
            n_workers = effective_n_jobs(self.n_jobs)
            for batch in batches(len(trials), n_workers):
                share = n_workers // len(trials[batch])
                with self._one_thread_each(len(trials[batch])):
                    done = run_each(self._try, trials[batch], share, n_jobs=self.n_jobs)
                for (_, _, test), result in zip(trials[batch], done, strict=True):
                    predicted[test], confidences[test] = result
                bar.update(len(done))
        return predicted, confidences, tunings

    def _try(self, trial: tuple[dict[str, Any], IntArray, IntArray], n_jobs: int) -> Any:
        setting, train, test = trial
        model = clone(self.estimator).set_params(**setting, n_jobs=n_jobs)
        with progress_bars(False):
            model.fit(self._take(train), self.targets[train], **self._fit_params(train))
            if not is_classifier(model):
                return model.predict(self._take(test)), np.nan
            probabilities = model.predict_proba(self._take(test))
        return model.classes_[probabilities.argmax(axis=1)], probabilities.max(axis=1)

    def _search(self, split: Split, parts: IntArray, bar: tqdm) -> FloatArray:
        """Total each setting's results in each part of the test rows: (n_parts, 3, n_settings)."""
        train, test = split
        n_parts, n_settings = parts.max() + 1, len(self.settings)
        if not len(test) or len(np.unique(self.targets[train])) < 2:
            bar.update(n_settings)
            return np.zeros((n_parts, len(_TOTALS), n_settings))
        search = GridSearchCV(
            clone(self.estimator).set_params(n_jobs=1),
            self.grid,
            scoring=partial(_total_losses, parts=parts[test], n_parts=n_parts),
            cv=[split],
            refit=False,
            error_score="raise",
            n_jobs=self.n_jobs,
        )
        with (
            parallel_config(prefer="threads"),
            config_context(enable_metadata_routing=False),
            progress_bars(False),
            self._one_thread_each(n_settings),
        ):
            results = search.fit(self.curves, self.targets, **self._fit_params(...)).cv_results_
        bar.update(n_settings)
        return np.array(
            [[results[f"mean_test_{name} {part}"] for name in _TOTALS] for part in range(n_parts)]
        )

    def _as_tuning(self, totals: Any) -> Tuning:
        errors, losses = totals[1:] / np.where(totals[0], totals[0], np.nan)
        if is_classifier(self.estimator):
            return Tuning(self.settings, errors, losses)
        return Tuning(self.settings, np.sqrt(errors), np.log(np.maximum(errors, 1e-300)) / 2)

    def _fit_params(self, rows: Any) -> dict[str, Any]:
        takes_groups = has_fit_parameter(self.estimator, "curve_groups")
        return {"curve_groups": self.groups[rows]} if takes_groups else {}

    def _take(self, rows: IntArray) -> list[FloatArray]:
        return [self.curves[row] for row in rows]

    def _one_thread_each(self, n_fits: int) -> Any:
        return threadpool_limits(1 if min(n_fits, effective_n_jobs(self.n_jobs)) > 1 else None)

    def _bar(self, title: str, n_fits: int) -> tqdm:
        return tqdm(total=n_fits, desc=title, unit="fit", disable=not self.progress)


def _total_losses(
    model: Any, curves: list[FloatArray], truth: np.ndarray, *, parts: IntArray, n_parts: int
) -> dict[str, float]:
    """Score a model for a search. Classes that it never saw say nothing about its settings."""
    if is_classifier(model):
        probabilities, is_true = model.predict_proba(curves), truth[:, None] == model.classes_
        counted = is_true.any(axis=1)
        errors = model.classes_[probabilities.argmax(axis=1)] != truth
        losses = -np.log(np.maximum((probabilities * is_true).sum(axis=1), _LEAST_PROBABILITY))
    else:
        counted = np.ones(len(truth), bool)
        errors = losses = (model.predict(curves) - truth) ** 2
    return {
        f"{name} {part}": total
        for name, values in zip(_TOTALS, (1, errors, losses), strict=True)
        for part, total in enumerate(np.bincount(parts, counted * values, n_parts))
    }
