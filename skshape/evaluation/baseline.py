"""What plain descriptors achieve: the score that a shape model has to beat."""

import warnings
from typing import Any

import numpy as np
from joblib import parallel_config
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, SVR

from skshape.arrays import FloatArray, IntArray
from skshape.curves import sample_curves
from skshape.curves.measurements import measure_shapes
from skshape.evaluation.folds import held_out_splits

_N_HARMONICS = 20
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
    features: FloatArray, targets: np.ndarray, folds: IntArray, n_jobs: int | None
) -> np.ndarray:
    """Predict each fold from the others by a support vector machine. Integers are classes."""
    machine = SVC(C=3)
    if targets.dtype.kind == "f":
        machine = TransformedTargetRegressor(SVR(), transformer=StandardScaler())
    model = make_pipeline(StandardScaler(), machine)
    with parallel_config(prefer="threads"):
        return cross_val_predict(model, features, targets, cv=held_out_splits(folds), n_jobs=n_jobs)
