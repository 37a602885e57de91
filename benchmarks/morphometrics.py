"""Shape spaces as measuring instruments: ``python -m benchmarks.morphometrics [section ...]``."""

import re
import time
from functools import cache, partial

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from PIL import Image, ImageDraw
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA

from benchmarks.data import SHARED, load, scramble, take
from benchmarks.measure import best_time, peak_megabytes, print_table, run_sections, save_figure
from benchmarks.peers import anticlockwise, ktch_features
from skshape import ProcrustesTransformer, SE3MarkovModel, TangentSpaceTransformer, read_shapes
from skshape.curves import as_path, is_simple, resample
from skshape.datasets import load_glyphs

FLAKES = SHARED / "data" / "backed_flakes"
SETS = {
    "Flakes": None,
    "Arrowheads": "arrowheads",
    "Bottles": "momocs_bottles",
    "Apodemus": "momocs_apodemus",
    "Hearts": "momocs_hearts",
    "Mosquito wings": "mosquito",
}
SPACES = {"Procrustes": ProcrustesTransformer, "Tangent": TangentSpaceTransformer}


@cache
def outlines(name):
    if SETS[name] is None:
        return list(read_shapes(FLAKES / "2D-Upper-view.TPS").curves)
    return load(SETS[name])[0]


def turn(angle):
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def photograph(curve, rng):
    """Draw an outline 500 pixels long, within 3 degrees of its pose, and trace it."""
    curve = curve @ turn(np.radians(rng.uniform(-3, 3)))
    curve = (curve - curve.min(axis=0)) * 500 / np.ptp(curve, axis=0).max() + rng.uniform(4, 5, 2)
    picture = Image.new("L", (2048, 2048))  # four times finer, since Pillow rounds the vertices
    ImageDraw.Draw(picture).polygon((4 * curve).ravel().tolist(), fill=1)
    return read_shapes(np.asarray(picture)[::-4, ::4] > 0, objects="largest").curves[0]


@cache
def photographs(name):
    """Give three photographs each of up to 150 specimens, one specimen after another."""
    rng, X = np.random.default_rng(0), outlines(name)
    chosen = np.sort(rng.permutation(len(X))[:150])
    return [photograph(curve, rng) for curve in take(X, chosen) for _ in range(3)]


def measurement_error(features):
    """Give the variance between photographs of one specimen, in % of all the variance."""
    within = features.reshape(-1, 3, features.shape[1]).var(axis=1, ddof=1).sum(axis=1).mean()
    return 100 * within / features.var(axis=0, ddof=1).sum()


def gap(one, other):
    """Give the RMS distance from each outline to the other, over the RMS radius of the second."""
    one, other = (resample(curve, 4000, closed=True) for curve in (one, other))
    squares = [KDTree(a).query(b[::8])[0] ** 2 for a, b in ((one, other), (other, one))]
    return np.sqrt(np.mean(squares) / other.var(axis=0).sum())


def shape_gap(curve, reference):
    """Give `gap` after the best rigid match."""
    pair = ProcrustesTransformer(n_points=256, upright=False).fit_register([curve, reference])
    return gap(*pair.points)


def asymmetry(curve):
    return shape_gap(curve * [-1, 1], curve)


def reconstruction_error(space, X):
    """Give the mean `gap` in % between outlines and what their features give back."""
    found = space.register(X)
    rebuilt = space.inverse_transform(space.transform(X))
    # The tangent space forgets size and pose, so they are taken from the registered points.
    found = found._replace(points=rebuilt / np.linalg.norm(rebuilt, axis=(1, 2), keepdims=True))
    return 100 * np.mean(list(map(gap, found.in_input_coordinates(), X)))


def from_one_end(X):
    """Wind upright outlines alike and start them at one end, which decides how ktch turns them."""
    even = (resample(curve, 100, closed=True) for curve in X)
    axis = np.linalg.eigh(sum(np.cov(c.T) / c.var(0).sum() for c in even))
    return [np.roll(c, -(c @ axis[1][:, -1]).argmax(), axis=0) for c in anticlockwise(X)]


def ktch_outlines(X, average=False):
    """Give outlines, or their mean, as ktch draws them back from 20 harmonics."""
    from ktch.harmonic import EllipticFourierAnalysis

    analysis = EllipticFourierAnalysis(n_harmonics=20)
    table = analysis.fit_transform(anticlockwise(X))
    table = table.mean(axis=0, keepdims=True) if average else table
    return list(map(np.asarray, analysis.inverse_transform(table, t_num=400)))


def ktch_turns(X):
    """Give the angle by which ktch turns each outline, less the usual one."""
    from ktch.harmonic import EllipticFourierAnalysis

    turns = np.exp(1j * EllipticFourierAnalysis(return_transform=True).fit_transform(X)[:, -2])
    return np.angle(turns / turns.mean())


def repeatability_section():
    def row(name, kind, n_points):
        X = photographs(name)
        space = SPACES[kind](n_points=n_points)
        error = measurement_error(space.fit_transform(X))
        return name, f"{kind}, {n_points} points", error, reconstruction_error(space, X[::15])

    def rows():
        for name in list(SETS)[:4]:
            yield from (row(name, kind, count) for kind in SPACES for count in (64, 128, 512))
            X = photographs(name)
            lost = 100 * np.mean(list(map(shape_gap, ktch_outlines(X[::15]), X[::15])))
            for start, curves in ("as traced", X), ("from one end", from_one_end(X)):
                yield name, f"ktch, {start}", measurement_error(ktch_features(curves)), lost

    header = ["Set", "Features", "Measurement error, % of variance", "Reconstruction, % of radius"]
    print_table("Photographing each specimen three times", header, rows())


def stability_section():
    def row(name, kind, pose):
        X, rng = pose(outlines(name)), np.random.default_rng(0)
        whole, order = SPACES[kind]().fit_transform(X), rng.permutation(len(X))
        change = np.abs(SPACES[kind]().fit_transform(take(X, order)) - whole[order]).max()
        correlations = []
        for _ in range(10):
            kept = rng.permutation(len(X))[len(X) // 5 :]
            fewer = SPACES[kind]().fit_transform(take(X, kept))
            correlations.append(np.corrcoef(pdist(fewer), pdist(whole[kept]))[0, 1])
        return name, kind, "as given" if pose is list else "scrambled", change, min(correlations)

    header = ["Set", "Space", "Poses", "Change with row order", "Least correlation of 10"]
    rows = (row(name, kind, pose) for name in SETS for kind in SPACES for pose in (list, scramble))
    print_table("Shuffling the rows, and dropping a fifth of them", header, rows)


def symmetrised(curve):
    """Average an upright outline with its mirror image, both read from the top."""
    even = resample(anticlockwise([curve])[0], 400, closed=True)
    even = np.roll(even - even.mean(axis=0), -even[:, 1].argmax(), axis=0)
    return (even + even[-np.arange(400)] * [-1, 1]) / 2


def noisy_ellipses(count, rng):
    """Give a 2:1 ellipse, and copies whose radius varies smoothly by 5% RMS."""
    angles = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    ellipse = np.column_stack([2 * np.cos(angles), np.sin(angles)])
    waves = np.exp(1j * np.outer(np.arange(2, 9), angles))
    noise = (rng.normal(size=(count, 7, 2)) @ [1, 1j] @ waves).real * 0.05 / np.sqrt(7)
    return ellipse, list(ellipse * (1 + noise[..., None]))


def means_section():
    def rows():
        arrowheads = [symmetrised(curve) for curve in outlines("Arrowheads")]
        ellipse, ellipses = noisy_ellipses(200, np.random.default_rng(0))
        for poses, pose in ("as given", list), ("scrambled", scramble):
            model = SE3MarkovModel().fit(pose(arrowheads))
            modes = [shape for k in range(3) for shape in model.shape_along_mode(k, [-2, 2])]
            yield "Asymmetry of symmetrised arrowheads' mean", poses, asymmetry(model.mean_shape_)
            yield "The worst of three modes at 2 SD", poses, max(map(asymmetry, modes))
            for kind, space in SPACES.items():
                error = shape_gap(space().fit(pose(ellipses)).mean_shape_, ellipse)
                yield f"Error of 200 noisy ellipses' mean, {kind}", poses, error
            prepare = from_one_end if pose is list else pose
            [mean] = ktch_outlines(prepare(arrowheads), average=True)
            yield "Asymmetry of symmetrised arrowheads' mean, ktch", poses, asymmetry(mean)
            [mean] = ktch_outlines(prepare(ellipses), average=True)
            yield "Error of 200 noisy ellipses' mean, ktch", poses, shape_gap(mean, ellipse)

    print_table("True means", ["Measure", "Poses", "Over the RMS radius"], rows())

    def turned(name):
        space = ProcrustesTransformer()
        X = outlines(name)
        angles = space.fit_register(X).angles, ktch_turns(from_one_end(X))
        return name, space.upright_, *(100 * np.mean(np.abs(a) > np.radians(60)) for a in angles)

    header = ["Set", "Taken as upright", "Turned by over 60 degrees, %", "By ktch, %"]
    print_table("Upright specimens", header, map(turned, list(SETS)[1:]))


def articulated_section():
    X, y = load("mpeg7")
    classes = {
        name: take(X, np.flatnonzero(y == name)) for name in ("horse", "camel", "dog", "elephant")
    }
    classes |= {letter: load_glyphs(letter).curves for letter in "EGKRSW"}
    axes = Figure(figsize=(14, 2 * len(classes)), layout="constrained").subplots(len(classes), 7)

    def length(curve):
        curve = resample(curve, 512, closed=True)
        return np.linalg.norm(np.diff(curve, axis=0), axis=1).sum() / curve.var(axis=0).sum() ** 0.5

    def row(name, panels):
        curves = scramble(classes[name])
        model = SE3MarkovModel(n_points=128, mirror=name in y).fit(curves)
        modes = [shape for k in range(3) for shape in model.shape_along_mode(k, [-2, 2])]
        for ax, shape in zip(panels, [model.mean_shape_, *modes], strict=True):
            ax.plot(*as_path(shape, True).T, c="C0" if is_simple(shape, closed=True) else "C3")
            ax.set(aspect="equal", xticks=[], yticks=[])
        sharpness = length(model.mean_shape_) / np.median(list(map(length, curves)))
        return name, sharpness, sum(not is_simple(shape, closed=True) for shape in modes)

    header = ["Class", "Mean's perimeter, over its members'", "Crossed, of 3 modes at +-2 SD"]
    print_table("Shapes that bend", header, map(row, classes, axes))
    save_figure(axes[0, 0].figure, "means-and-modes")


def flakes_section():
    from ktch.landmark import GeneralizedProcrustesAnalysis

    shapes = read_shapes(FLAKES / "2D-Upper-view.TPS")
    published = pd.read_csv(FLAKES / "published_scores.csv", index_col="ID")
    names = re.findall(r"IMAGE=(.*)\.jpg", (FLAKES / "2D-Upper-view.TPS").read_text())
    even = np.stack([resample(curve, 100, closed=True).ravel() for curve in shapes.curves])

    def row(name, features):
        shares = 100 * PCA(2).fit(features).explained_variance_ratio_
        return name, *shares, np.corrcoef(pdist(features), pdist(published.loc[names]))[0, 1]

    ours = ProcrustesTransformer(n_points=100, align=None).fit_transform(shapes.curves)
    rows = [row("skshape", ours), row("ktch", GeneralizedProcrustesAnalysis().fit_transform(even))]
    header = ["Tool", "PC1, % (39.3)", "PC2, % (29.4)", "Correlation of distances"]
    print_table("The flakes' published analysis", header, rows)


def many_arrowheads(count):
    rng, X = np.random.default_rng(0), list(map(np.ascontiguousarray, outlines("Arrowheads")))
    return [X[index] * rng.normal(1, 0.03, 2) for index in rng.integers(len(X), size=count)]


def speed_section(count=10_000):
    from ktch.landmark import GeneralizedProcrustesAnalysis, define_curve_sliders

    X = many_arrowheads(count)
    # ktch is given its 64 points ready made, from the tip, and slides all but that one.
    even = [resample(curve, 64, closed=True) for curve in from_one_end(X[: count // 50])]
    # On these it does not settle, and would run for all of its default 2,000 rounds.
    sliding = GeneralizedProcrustesAnalysis(
        curves=define_curve_sliders([*range(64), 0]), max_iter=5
    )
    start = time.perf_counter()
    sliding.fit_transform(np.reshape(even, (len(even), -1)))
    theirs = 50 * (time.perf_counter() - start)

    def row(kind):
        one, two = (best_time(partial(SPACES[kind](n_jobs=n).fit_transform, X)) for n in (1, 2))
        return kind, one, theirs / one, one / two

    rows = [
        *map(row, SPACES),
        ("ktch, five rounds of sliding, scaled up from a fiftieth", theirs, 1.0, ""),
    ]
    header = ["Space", "One core, s", "Times faster than ktch", "Gain from two threads"]
    print_table(f"Registering {count:,} arrowheads", header, rows)


def memory_section():
    script = """
        from benchmarks.data import load
        import skshape
        skshape.{}().fit_transform(load("red_cells")[0])
    """
    rows = ((kind, peak_megabytes(script.format(space.__name__))) for kind, space in SPACES.items())
    print_table("17,014 red cells", ["Space", "Process peak, MB"], rows)


if __name__ == "__main__":
    run_sections(
        repeatability_section,
        stability_section,
        means_section,
        articulated_section,
        flakes_section,
        speed_section,
        memory_section,
    )
