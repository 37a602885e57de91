"""skshape beside its peers, each at its best: ``python -m benchmarks.comparison [section ...]``.

The peers' features and results are kept in ``benchmarks/output/comparison``, so that a second run
measures skshape alone. Delete that folder to measure the peers again.
"""

import warnings
from functools import cache
from itertools import product

import numpy as np
from sklearn.base import clone
from sklearn.model_selection import StratifiedGroupKFold, cross_val_score

from benchmarks import peers
from benchmarks.accuracy import DEFAULT, HALF, N_TRAIN, held_out
from benchmarks.data import OUTPUT, load, scramble, split, splits, take
from benchmarks.measure import print_table, run_sections
from skshape import SE3MarkovClassifier

KEPT = OUTPUT / "comparison"
SETS = {
    "mpeg7": "MPEG-7",
    "swedish_leaves": "Swedish leaves",
    "momocs_hearts": "Hearts",
    "mosquito": "Mosquito wings",
    "cells": "Cancer cells",
    "herring_otoliths": "Herring otoliths",
    "arrowheads": "Arrowheads, by site",
    "passiflora": "Passiflora, by plant",
    "red_cells": "Red cells, by picture",
}
GROUPED = "arrowheads", "passiflora", "red_cells"
PEERS = "Fourier magnitudes", "pyefd", "ktch", "DINOv2-small"
SIDES = {"right": (1, 0), "top": (0, 1), "left": (-1, 0), "bottom": (0, -1)}
# To save time on a large set, these two choose the preparation before the others are tried.
SCREENING = "SVC, C=100, raw", "LDA, 30 components"
UPRIGHT = SE3MarkovClassifier(normalize_rotation=False)


@cache
def protocol(name):
    """Give a set's outlines as they come, its labels, the reported splits and those for tuning."""
    X, y = load(name)
    if name not in GROUPED:
        n_train = N_TRAIN.get(name, HALF)
        return X, y, splits(y, n_train), [split(y, n_train, seed) for seed in range(3)]
    rows = split(y, 150, 100)[0] if name == "red_cells" else np.arange(len(y))
    X, y, groups = take(X, rows), y[rows], load(name, "groups")[1][rows]
    folds = (StratifiedGroupKFold(3, shuffle=True, random_state=seed) for seed in (100, 0))
    return X, y, *(list(each.split(y, y, groups)) for each in folds)


def kept(key, compute):
    path = KEPT / f"{key}.npz"
    if not path.exists():
        KEPT.mkdir(parents=True, exist_ok=True)
        np.savez(path, **compute())
    with np.load(path) as file:
        return dict(file)


def describe(peer, X, is_scrambled):
    """Give a peer's features, for each way in which its users might prepare the outlines."""
    X = scramble(X) if is_scrambled else X
    if peer == "Fourier magnitudes":
        return {"magnitudes": peers.fourier_magnitudes(X)}
    pose, posed = (
        ("principal axes", peers.on_principal_axes(X)) if is_scrambled else ("as given", X)
    )
    if peer == "DINOv2-small":
        return {pose: peers.dinov2_features(posed)}
    features, posed = peers.FEATURES[peer], peers.unit_sized(posed)
    starts = {side: peers.started_at(posed, direction) for side, direction in SIDES.items()}
    if not is_scrambled:
        starts["given"] = posed
    return {
        "first ellipse": features(X),
        **{f"{pose}, {start} start": features(each, False) for start, each in starts.items()},
    }


def peer_features(name, peer, is_scrambled):
    key = f"{name}, {peer}, {'scrambled' if is_scrambled else 'as given'}"
    return key, kept(f"{key}, features", lambda: describe(peer, protocol(name)[0], is_scrambled))


def peer_result(name, peer, is_scrambled):
    """Choose a preparation and a classifier on the tuning splits, and score the choice."""
    _, y, folds, tuning = protocol(name)
    (key, tables), models = peer_features(name, peer, is_scrambled), peers.classifiers()

    def scores(choice, cv):
        return 100 * cross_val_score(
            clone(models[choice[1]]), tables[choice[0]], y, cv=cv, error_score="raise"
        )

    def tune():
        tuned = cache(lambda choice: scores(choice, tuning).mean())
        tried = tables if len(y) < 1000 else max(product(tables, SCREENING), key=tuned)[:1]
        best = max(product(tried, models), key=tuned)
        return {"scores": scores(best, folds), "choice": "; ".join(best)}

    return kept(key, tune)


def our_scores(estimator, name, is_scrambled):
    X, y, folds, _ = protocol(name)
    results = held_out(estimator, scramble(X) if is_scrambled else X, y, folds)
    return 100 * np.array([right.mean() for _, right in results])


def compare(title, estimators, is_scrambled):
    def row(name):
        ours = [our_scores(each, name, is_scrambled) for each in estimators.values()]
        theirs = [peer_result(name, peer, is_scrambled)["scores"] for peer in PEERS]
        lead = ours[0] - max(theirs, key=np.mean)
        means = (f"{scores.mean():.1f}" for scores in ours + theirs)
        return SETS[name], *means, f"{lead.mean():+.1f} ± {lead.std(ddof=1):.1f}"

    header = ["Set", *estimators, *PEERS, "Lead over the best peer, ± SD of the splits"]
    print_table(title, header, map(row, SETS))


def scrambled_section():
    compare("Accuracy in random poses, %", {"skshape": DEFAULT}, True)


def as_given_section():
    estimators = {"skshape": DEFAULT, "skshape, pose kept": UPRIGHT}
    compare("Accuracy on the outlines as they come, %", estimators, False)


def choices_section():
    rows = (
        (title, pose, *(peer_result(name, peer, pose == "random")["choice"] for peer in PEERS))
        for name, title in SETS.items()
        for pose in ("random", "as given")
    )
    print_table("What tuning chose for each peer", ["Set", "Poses", *PEERS], rows)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")  # some classes have a single member
    run_sections(scrambled_section, as_given_section, choices_section)
