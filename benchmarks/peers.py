"""The tools that skshape is measured against, as scikit-learn pipelines."""

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from skshape.curves import as_path, resample, signed_area

N_HARMONICS = 20


def fourier_magnitudes(curves):
    """Give the sizes of the first harmonics each way, which ignore pose, start and mirror."""
    points = np.stack([resample(np.asarray(curve, float), 256, closed=True) for curve in curves])
    clockwise = signed_area(points) < 0
    points[clockwise] = points[clockwise, ::-1]
    sizes = np.abs(np.fft.fft(points[..., 0] + 1j * points[..., 1]))
    return np.hstack([sizes[:, 2 : N_HARMONICS + 1], sizes[:, -N_HARMONICS:]]) / sizes[:, 1:2]


def anticlockwise(curves):
    """Neither elliptic Fourier tool minds the winding itself, and both score far lower without."""
    return [curve if signed_area(curve) > 0 else curve[::-1] for curve in curves]


def pyefd_features(curves):
    from pyefd import elliptic_fourier_descriptors as describe

    closed = (as_path(curve, True) for curve in anticlockwise(curves))
    return np.stack([describe(curve, N_HARMONICS, normalize=True).ravel()[3:] for curve in closed])


def ktch_features(curves):
    from ktch.harmonic import EllipticFourierAnalysis

    analysis = EllipticFourierAnalysis(n_harmonics=N_HARMONICS)
    table = np.asarray(analysis.fit_transform(anticlockwise(curves)))
    return table.reshape(len(curves), 4, -1)[:, :, 1:].reshape(len(curves), -1)  # not the centre


FEATURES = {
    "Fourier magnitudes": fourier_magnitudes,
    "pyefd": pyefd_features,
    "ktch": ktch_features,
}


def svc_for(features):
    """Magnitudes do best standardised, and elliptic coefficients as they are."""
    is_scaled = features is fourier_magnitudes
    return make_pipeline(StandardScaler(with_std=is_scaled), SVC(C=10 if is_scaled else 100))


def with_svc(features):
    return make_pipeline(FunctionTransformer(features), svc_for(features))


def fourier_classifier():
    return with_svc(fourier_magnitudes)
