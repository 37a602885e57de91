"""Rare, unknown and very many classes, and the features' other uses.

``python -m benchmarks.imperfect [section ...]``
"""

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.compose import make_column_transformer
from sklearn.linear_model import RidgeClassifierCV, RidgeCV
from sklearn.metrics import adjusted_mutual_info_score, roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler, scale

from benchmarks.accuracy import DEFAULT, HALF, N_TRAIN, calibration_error
from benchmarks.data import load, scrambled, split, take
from benchmarks.measure import peak_megabytes, print_table, run_sections
from benchmarks.peers import fourier_magnitudes
from skshape import ElasticShapeTransformer, pairwise_shape_distances

SEEDS = range(100, 105)
INTENSITIES = [f"intensity {index}" for index in range(4)]
ALPHAS = np.logspace(-3, 3, 13)


def some_classes(y, share, seed):
    classes = np.random.default_rng(seed).permutation(np.unique(y))
    return np.isin(y, classes[: int(share * len(classes))])


def rare_section():
    def recalls(X, y, few, many, share, seed):
        is_rare, everyone = some_classes(y, share, seed), np.arange(len(y))
        is_train = np.where(
            is_rare, *(np.isin(everyone, split(y, n, seed)[0]) for n in (few, many))
        )
        seen, unseen = take(X, everyone[is_train]), take(X, everyone[~is_train])
        ours = clone(DEFAULT).fit(seen, y[is_train]).predict(unseen)
        nearest = y[is_train][pairwise_shape_distances(unseen, seen, mirror=True).argmin(axis=1)]
        groups = is_rare[~is_train], ~is_rare[~is_train]
        return [(found == y[~is_train])[g].mean() for found in (ours, nearest) for g in groups]

    def row(name, *sizes):
        X, y = scrambled(name)
        return name, *sizes[:2], *np.mean([recalls(X, y, *sizes, seed) for seed in SEEDS], axis=0)

    header = [
        "Set",
        "Rare",
        "Common",
        "Recall, rare",
        "Common",
        "Nearest neighbour, rare",
        "Common",
    ]
    cases = [("swedish_leaves", 4, 50, 1 / 3), ("mpeg7", 1, 10, 1 / 2)]
    print_table("Rare classes", header, (row(*case) for case in cases))


def unknown_section():
    def scores(X, y, n_train, seed):
        is_unknown, (train, test) = some_classes(y, 1 / 3, seed), split(y, n_train, seed)
        train, queries, is_new = train[~is_unknown[train]], take(X, test), is_unknown[test]
        model = clone(DEFAULT).fit(take(X, train), y[train])
        chances = model.predict_proba(queries)
        best, right = chances.max(axis=1), model.classes_[chances.argmax(axis=1)] == y[test]
        error = calibration_error(best[~is_new], right[~is_new])
        return (best[is_new] > 0.9).mean(), roc_auc_score(is_new, model.novelty(queries)), error

    def row(name):
        X, y = scrambled(name)
        return name, *np.mean([scores(X, y, N_TRAIN[name], seed) for seed in SEEDS], axis=0)

    header = ["Set", "Unknown with over 0.9", "`novelty`, ROC AUC", "Known, calibration error"]
    print_table("A third of the classes unknown", header, map(row, ["swedish_leaves", "mpeg7"]))


def order_section():
    X, y = scrambled("cells")
    train, test = split(y, HALF, 100)
    one, other = (
        clone(DEFAULT).fit(take(X, rows), y[rows]).predict(take(X, test))
        for rows in (train, np.random.default_rng(0).permutation(train))
    )
    print_table("Shuffled training rows", ["Cells", "Flipped"], [(len(test), sum(one != other))])


def red_cells(count):
    (X, y), names = scrambled("red_cells"), ("area", "groups")
    rows = split(y, count, 100)[0]
    columns = {name: load("red_cells", name)[1][rows] for name in names}
    columns |= dict(zip(INTENSITIES, load("red_cells", "intensity")[1][rows].T, strict=True))
    return pd.DataFrame({"curve": take(X, rows), **columns}), y[rows]


def clusters_section():
    table, y = red_cells(150)
    ours, sizes = ElasticShapeTransformer(mirror=True), fourier_magnitudes(table["curve"])

    def agreement(features):
        found = (KMeans(len(set(y)), n_init=3, random_state=s).fit_predict(features) for s in SEEDS)
        return np.mean([adjusted_mutual_info_score(y, each) for each in found])

    best = max(map(agreement, (sizes, scale(sizes), np.sqrt(sizes))))
    rows = [("red_cells, 150 a class", agreement(ours.fit_transform(table["curve"])), best)]
    print_table("K-means, adjusted mutual information", ["Set", "skshape", "Fourier"], rows)


def regression_section():
    def row(name):
        (X, _), y, groups = scrambled(name), load(name, "target")[1], load(name, "groups")[1]
        fourier = make_pipeline(FunctionTransformer(fourier_magnitudes), StandardScaler())
        models = [
            make_pipeline(features, RidgeCV(ALPHAS))
            for features in (ElasticShapeTransformer(mirror=True), fourier)
        ]
        # The otoliths' few groups are catches of fish of unlike lengths, so those are shuffled.
        by_plant = name == "passiflora"
        shuffled = KFold(3, shuffle=True, random_state=100)
        folds = list(GroupKFold(3).split(X, groups=groups) if by_plant else shuffled.split(X))
        return name, *(cross_val_score(model, X, y * 1.0, cv=folds).mean() for model in models)

    rows = map(row, ["passiflora", "herring_otoliths"])
    print_table("Ridge regression, R², three folds", ["Set", "skshape", "Fourier"], rows)


def columns_section():
    table, y = red_cells(150)
    shape = ElasticShapeTransformer(mirror=True), "curve"
    others = StandardScaler(), ["area", *INTENSITIES]

    def row(name, *columns):
        model = make_pipeline(make_column_transformer(*columns), RidgeClassifierCV(ALPHAS))
        return name, 100 * cross_val_score(
            model, table, y, groups=table["groups"], cv=GroupKFold(3)
        ).mean()

    rows = [row("Area and intensity", others), row("Shape", shape), row("All", shape, others)]
    print_table("Red cells in a ColumnTransformer, by picture", ["Columns", "Accuracy, %"], rows)


def memory_section():
    script = """
        import numpy as np
        from skshape import SE3MarkovClassifier
        rng, t = np.random.default_rng(0), np.linspace(0, 2 * np.pi, 100, endpoint=False)
        y, waves = np.arange({0}) % {1}, np.exp(1j * np.arange(2, 9)[:, None] * t)
        weights = rng.normal(0, 0.06, ({1}, 14))[y] + rng.normal(0, 0.005, ({0}, 14))
        X = (np.exp((weights.view(complex) @ waves).real + 1j * t))[..., None].view(float)
        assert SE3MarkovClassifier().fit(X, y).score(X[:200], y[:200]) > 0.9
    """
    sizes = [(10_000, 5_000), (50_000, 10)]
    rows = ((*size, round(peak_megabytes(script.format(*size)))) for size in sizes)
    print_table("Fitting at scale", ["Curves", "Classes", "Process peak, MB"], rows)


if __name__ == "__main__":
    run_sections(
        rare_section,
        unknown_section,
        order_section,
        clusters_section,
        regression_section,
        columns_section,
        memory_section,
    )
