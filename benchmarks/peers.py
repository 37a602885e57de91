"""The tools that skshape is measured against, as scikit-learn pipelines."""

import numpy as np
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from skshape.curves import resample, signed_area

N_HARMONICS = 20


def fourier_magnitudes(curves):
    """Give the sizes of the first harmonics each way, which ignore pose, start and mirror."""
    points = np.stack([resample(np.asarray(curve, float), 256, closed=True) for curve in curves])
    clockwise = signed_area(points) < 0
    points[clockwise] = points[clockwise, ::-1]
    sizes = np.abs(np.fft.fft(points[..., 0] + 1j * points[..., 1]))
    return np.hstack([sizes[:, 2 : N_HARMONICS + 1], sizes[:, -N_HARMONICS:]]) / sizes[:, 1:2]


def pyefd_features(curves):
    from pyefd import elliptic_fourier_descriptors

    return np.stack(
        [
            elliptic_fourier_descriptors(np.vstack([c, c[:1]]), N_HARMONICS, normalize=True).ravel()
            for c in curves
        ]
    )[:, 3:]


def ktch_features(curves):
    from ktch.harmonic import EllipticFourierAnalysis

    return np.asarray(EllipticFourierAnalysis(n_harmonics=N_HARMONICS).fit_transform(curves))


def with_svc(features):
    return make_pipeline(FunctionTransformer(features), StandardScaler(), SVC(C=10))


def fourier_classifier():
    return with_svc(fourier_magnitudes)
