"""What plain descriptors achieve: the score that a shape model has to beat."""

import warnings
from typing import Any

import numpy as np
from sklearn.kernel_approximation import Nystroem
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from skshape.arrays import FloatArray, IntArray
from skshape.curves import sample_curves
from skshape.curves.measurements import measure_shapes
from skshape.evaluation.folds import held_out_splits
from skshape.evaluation.ridge import fit_ridge

_N_HARMONICS, _MOST_LANDMARKS = 20, 500
_RATIOS = ["aspect_ratio", "circularity", "solidity", "convexity", "tortuosity", "bending_energy"]


def plain_features(curves: list[FloatArray], estimator: Any, n_jobs: int | None) -> FloatArray:
    """Give measurements and Fourier magnitudes, with size only if the estimator may use it."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* cross themselves")
        table = measure_shapes(curves, closed=estimator.closed, n_jobs=n_jobs)
    ratios = np.nan_to_num(table.filter(_RATIOS).to_numpy(), nan=1).clip(1e-3, 1e3)
    sizes = table[[] if estimator.normalize_size else ["centroid_size"]]

    loops = sample_curves(curves, 128, closed=estimator.closed, n_jobs=n_jobs).points
    if not estimator.closed:  # there and back
        loops = np.concatenate([loops, loops[:, -2:0:-1]], axis=1)
    if estimator.closed and loops.shape[2] == 2:
        orders = np.r_[-_N_HARMONICS:0, 1 : _N_HARMONICS + 1]
        magnitudes = np.abs(np.fft.fft(loops @ [1, 1j], norm="forward"))[:, orders]
    else:
        spectra = np.fft.rfft(loops, axis=1, norm="forward")[:, 1 : _N_HARMONICS + 1]
        magnitudes = np.linalg.norm(spectra, axis=-1)
    return np.hstack([np.log(ratios), np.log(sizes), np.sqrt(magnitudes)])


def predict_baseline(
    features: FloatArray, targets: np.ndarray, folds: IntArray, groups: IntArray
) -> np.ndarray:
    """Predict each fold from the others by kernel ridge. Whole numbers are classes."""
    predicted = np.empty_like(targets)
    for train, test in held_out_splits(folds):
        kernel = Nystroem(n_components=min(len(train), _MOST_LANDMARKS), random_state=0)
        mapped = make_pipeline(StandardScaler(), kernel).fit(features[train]).transform(features)
        mapped = np.asarray(mapped)
        if targets.dtype.kind == "f":
            ridge = fit_ridge(mapped[train], targets[train], groups[train])
            predicted[test] = ridge.predict(mapped[test])
        else:
            classes = np.unique(targets[train])
            ridge = fit_ridge(mapped[train], 1.0 * (targets[train, None] == classes), groups[train])
            predicted[test] = classes[ridge.predict(mapped[test]).argmax(axis=1)]
    return predicted
