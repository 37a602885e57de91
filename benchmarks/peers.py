"""The tools that skshape is measured against, as scikit-learn pipelines."""

import numpy as np
from PIL import Image, ImageDraw
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from skshape.curves import as_path, resample, signed_area

N_HARMONICS = 20
PICTURE_SIDE = 112  # pixels; DINOv2's usual 224 takes four times as long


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


def unit_sized(curves):
    """Resample and centre each outline at an RMS radius of one, keeping its pose and its start."""
    evens = (resample(curve, 200, closed=True) for curve in curves)
    return [(even - even.mean(axis=0)) / np.sqrt(even.var(axis=0).sum()) for even in evens]


def started_at(curves, direction):
    """Start each outline at its furthest vertex in a direction."""
    return [np.roll(curve, -(curve @ direction).argmax(), axis=0) for curve in curves]


def on_principal_axes(curves):
    """Turn each outline so that its long axis is level and its longer tail points right."""

    def turn(curve):
        even = resample(curve, 256, closed=True)
        even -= even.mean(axis=0)
        axis = np.linalg.eigh(even.T @ even)[1][:, 1]
        x, y = axis if np.sum((even @ axis) ** 3) > 0 else -axis
        return curve @ np.array([[x, -y], [y, x]])

    return [turn(curve) for curve in curves]


def pyefd_features(curves, normalize=True):
    from pyefd import elliptic_fourier_descriptors as describe

    closed = (as_path(curve, True) for curve in anticlockwise(curves))
    table = np.stack([describe(curve, N_HARMONICS, normalize).ravel() for curve in closed])
    return table[:, 3:] if normalize else table  # normalising makes the first three constant


def ktch_features(curves, normalize=True):
    from ktch.harmonic import EllipticFourierAnalysis

    analysis = EllipticFourierAnalysis(N_HARMONICS, registration="auto" if normalize else None)
    table = np.asarray(analysis.fit_transform(anticlockwise(curves)))
    return table.reshape(len(curves), 4, -1)[:, :, 1:].reshape(len(curves), -1)  # not the centre


def silhouette(curve, side=PICTURE_SIDE):
    """Fill an outline in white on black, with smooth edges and a narrow margin."""
    low, high = curve.min(axis=0), curve.max(axis=0)
    points = 4 * side * (0.5 + [0.9, -0.9] * (curve - (low + high) / 2) / (high - low).max())
    picture = Image.new("L", (4 * side, 4 * side))
    ImageDraw.Draw(picture).polygon(points.ravel().tolist(), fill=255)
    return picture.reduce(4).convert("RGB")


def dinov2_features(curves, batch_size=16):
    """Give DINOv2-small's class token and mean patch token, as its linear probe takes them."""
    import torch
    from transformers import AutoModel

    model = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    mean, deviation = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])  # ImageNet's
    rows = []
    for start in range(0, len(curves), batch_size):
        pictures = np.stack([silhouette(curve) for curve in curves[start : start + batch_size]])
        pixels = torch.tensor((pictures / 255 - mean) / deviation, dtype=torch.float32)
        with torch.inference_mode():
            tokens = model(pixels.permute(0, 3, 1, 2)).last_hidden_state.numpy()
        rows.append(np.hstack([tokens[:, 0], tokens[:, 1:].mean(axis=1)]))
    return np.vstack(rows)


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


def classifiers():
    """Name the classifiers that the users of these tools would try."""
    scalings = {
        "raw": "passthrough",
        "standardised": StandardScaler(),
        "square-rooted": FunctionTransformer(lambda table: np.sign(table) * np.abs(table) ** 0.5),
    }
    steps = {
        **{
            f"SVC, C={C}, {name}": (scaling, SVC(C=C))
            for name, scaling in scalings.items()
            for C in (3, 100)
        },
        **{
            f"LDA, {count} components": (PCA(count, random_state=0), LinearDiscriminantAnalysis())
            for count in (12, 30)
        },
        "LDA, shrunk": (StandardScaler(), LinearDiscriminantAnalysis("lsqr", shrinkage=0.2)),
        **{
            f"logistic, C={C}": (StandardScaler(), LogisticRegression(C=C, max_iter=1000, tol=1e-3))
            for C in (0.03, 1)
        },
    }
    return {name: make_pipeline(*each) for name, each in steps.items()}
