"""The figures in docs/statistics.md and docs/explore.md: ``python -m benchmarks.statistics``."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.data import SHARED, load, take
from benchmarks.measure import best_time, print_table, run_sections
from skshape import EllipticFourierTransformer, ProcrustesTransformer, read_shapes, stats
from skshape.curves import signed_area

N_NULL = 1000


def read_flakes():
    folder = SHARED / "data" / "backed_flakes"
    return read_shapes(folder / "2D-Upper-view.TPS").join(folder / "Attributes data.csv", on="ID")


def squares_section():
    """Sums of squares beside those of one statsmodels fit for each coordinate."""
    from statsmodels.formula.api import ols
    from statsmodels.stats.anova import anova_lm

    flakes = read_flakes()
    features = ProcrustesTransformer().fit_transform(flakes.curves)

    def rows():
        for formula, kind in [
            ("ARTIFACTTYPE + Strategy + np.log(WEIGHT)", 1),
            ("ARTIFACTTYPE * Strategy + np.log(WEIGHT)", 2),
        ]:
            fits = (ols(f"y ~ {formula}", flakes.table.assign(y=y)).fit() for y in features.T)
            theirs = sum(anova_lm(fit, typ=kind)["sum_sq"] for fit in fits)
            theirs = theirs.rename({"Residual": "Residuals"})
            ours = stats.procrustes_anova(features, flakes.table, formula, ss_type=kind)["ss"]
            yield formula, kind, np.abs(ours[theirs.index] / theirs - 1).max()

    print_table("Sums of squares", ["Formula", "Type", "Largest relative difference"], rows())


def _null_p_values(flakes, cells, pictures, rng, seed):
    """Draw and register two samples whose labels mean nothing, and test them in several ways."""
    options = {"n_permutations": 199, "random_state": seed}
    registration = ProcrustesTransformer(n_points=32).fit_register(
        take(flakes, rng.choice(len(flakes), 24, replace=False))
    )
    table = pd.DataFrame({"size": registration.sizes, "kind": np.repeat(["a", "b"], [9, 15])})
    table["site"] = rng.permutation(np.arange(24) % 3).astype(str)
    features = registration.points
    several = stats.procrustes_anova(features, table, "log(size) + kind * site", **options)["p"]
    yield "One factor", stats.procrustes_anova(features, table, "kind", **options)["p"].iloc[0]
    yield "A factor after a covariate", several["kind"]
    yield "An interaction", several["kind:site"]
    disparity = stats.measure_disparity(features, table, "kind", **options)
    yield "Disparity", disparity.differences["p"].iloc[0]

    chosen = [
        rng.permutation(pictures[i])[:6] for i in rng.choice(len(pictures), 12, replace=False)
    ]
    picture = np.repeat(np.arange(12), list(map(len, chosen)))
    features = ProcrustesTransformer(n_points=32).fit_transform(take(cells, np.concatenate(chosen)))
    for title, groups in ("permuting pictures", picture), ("permuting cells (wrong)", None):
        result = stats.procrustes_anova(features, {"x": picture % 2}, "x", groups=groups, **options)
        yield f"Pictures of cells, {title}", result["p"].iloc[0]


def null_section():
    """How often a true null hypothesis is rejected, with each sample registered afresh."""
    flakes, (cells, picture) = read_flakes().curves, load("red_cells", "groups")
    pictures = list(pd.Series(picture).groupby(picture).indices.values())
    rng = np.random.default_rng(0)
    p = pd.DataFrame(dict(_null_p_values(flakes, cells, pictures, rng, i)) for i in range(N_NULL))
    header = ["Test", f"Rejected at 0.05, % of {N_NULL:,}"]
    print_table("Null data sets", header, (100 * (p <= 0.05).mean()).items())


def fourier_section():
    """Normalised coefficients beside those of pyefd and ktch, on anticlockwise outlines."""
    import pyefd
    from ktch.harmonic import EllipticFourierAnalysis

    even = np.repeat(np.arange(1, 21) % 2 == 0, 4)

    def compare(ours, theirs):
        gaps = [np.abs(ours - theirs * np.where(even, s, 1)).max(axis=1) for s in (1, -1)]
        return np.minimum(*gaps).max(), int((gaps[0] > gaps[1]).sum())

    def rows():
        for name in "mosquito", "momocs_bottles", "momocs_hearts", "arrowheads":
            X = [x if signed_area(x) > 0 else x[::-1] for x in load(name)[0]]
            ours = EllipticFourierTransformer(start="first").fit_transform(X)
            paths = [np.vstack([x, x[:1]]) for x in X]
            one = np.array([pyefd.elliptic_fourier_descriptors(x, 20, True).ravel() for x in paths])
            other = EllipticFourierAnalysis(20).fit_transform(X).reshape(len(X), 4, 21)[:, :, 1:]
            other = other.transpose(0, 2, 1).reshape(len(X), -1)
            # pyefd leaves some outlines turned half round, with a1 = -1.
            yield name, len(X), *compare(ours, one * one[:, :1]), *compare(ours, other)

    header = ["Set", "Outlines", "From pyefd", "Other end", "From ktch", "Other end"]
    print_table("Largest difference in a coefficient", header, rows())


def speed_section(count=1000):
    """999 permutations, and Fourier coefficients beside the peers'."""
    import pyefd
    from ktch.harmonic import EllipticFourierAnalysis

    curves, species = load("passiflora")
    rng = np.random.default_rng(0)
    rows = rng.choice(len(curves), count, replace=False)
    X = take(curves, rows)
    features = ProcrustesTransformer().fit_transform(X)
    table = pd.DataFrame({"species": species[rows], "x": rng.normal(size=count)})
    table = table.assign(a=rng.choice(list("pqr"), count), b=rng.choice(list("uv"), count))
    times = (
        (formula, best_time(lambda f=formula: stats.procrustes_anova(features, table, f)))
        for formula in ("a", "species", "x + a * b")
    )
    print_table(f"999 permutations of {count:,} specimens", ["Formula", "Seconds"], times)
    calls = {
        "skshape": lambda: EllipticFourierTransformer().fit_transform(X),
        "pyefd": lambda: [pyefd.elliptic_fourier_descriptors(x, 20, True) for x in X],
        "ktch": lambda: EllipticFourierAnalysis(20).fit_transform(X),
    }
    seconds = {name: best_time(call) for name, call in calls.items()}
    ratios = ((name, value, value / seconds["skshape"]) for name, value in seconds.items())
    print_table(f"20 harmonics of {count:,} outlines", ["Tool", "Seconds", "Ratio"], ratios)


def explore_section(count=None):
    """The whole command on the red cells, from a CSV of their points."""
    (cells, labels), pictures = load("red_cells"), load("red_cells", "groups")[1]
    lengths = list(map(len, cells[:count]))
    columns = {"picture": pictures[:count], "id": np.arange(len(lengths)), "label": labels[:count]}
    table = pd.DataFrame({name: np.repeat(values, lengths) for name, values in columns.items()})
    table[["x", "y"]] = np.concatenate(cells[:count])

    def rows(folder):
        table.to_csv(folder / "cells.csv", index=False, float_format="%.6g")
        command = [sys.executable, "-m", "skshape", "explore", folder / "cells.csv", "-q"]
        command += ["--force", "--report", folder / "page.html"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)  # compiles the kernels
        for options in [], ["--by", "label"], ["--by", "picture"]:
            start = time.perf_counter()
            subprocess.run(command + options, check=True, stdout=subprocess.DEVNULL)
            seconds = time.perf_counter() - start
            yield " ".join(options) or "none", seconds, (folder / "page.html").stat().st_size / 1e6

    with TemporaryDirectory() as folder:
        header = ["Options", "Seconds", "Page, MB"]
        print_table(f"explore on {len(lengths):,} red cells", header, rows(Path(folder)))


if __name__ == "__main__":
    run_sections(squares_section, null_section, fourier_section, speed_section, explore_section)
