import numpy as np
import pytest

from skshape import SE3MarkovClassifier
from skshape.datasets import load_cells, load_glyphs
from skshape.evaluation import evaluate, tune
from tests.figures import flower, flowers


def test_tuning_finds_that_handedness_matters(rng):
    X = [flower(3, rng) * [hand, 1] for hand in [1, -1] * 6]
    tuning = tune(X, [1, -1] * 6, n_points=[32])
    assert tuning.best_params == {"mirror": False, "n_points": 32}
    assert tuning.errors[0] == 0 < 0.2 < tuning.errors[1]


def test_no_curve_is_seen_in_tuning_or_fitting_for_its_own_fold(monkeypatch):
    (X, y), fit, seen = flowers(5), SE3MarkovClassifier.fit, []

    def spy(self, curves, labels):
        seen.append({curve.tobytes() for curve in curves})
        return fit(self, curves, labels)

    monkeypatch.setattr(SE3MarkovClassifier, "fit", spy)
    evaluation = evaluate(X, y, n_points=[16], n_folds=3)
    assert len(seen) == 3 * 4 + 3
    for fold, training in zip([*np.repeat(range(3), 4), *range(3)], seen, strict=True):
        assert not training & {X[row].tobytes() for row in np.flatnonzero(evaluation.folds == fold)}
    assert evaluation.predicted.tolist() == y.tolist()


def test_random_labels_score_no_better_than_chance(rng):
    X = flowers(20)[0]
    assert (
        evaluate(X, rng.integers(0, 3, 60), n_points=[16], mirror=[False], n_jobs=2).accuracy < 0.55
    )


def test_a_class_of_one_is_counted_as_a_mistake():
    X, y = flowers(3)
    evaluation = evaluate(X[:7], y[:7], n_points=[32])
    assert evaluation.mistakes.tolist() == [6]
    assert evaluation.summary()["accuracy"] == pytest.approx(6 / 7)


def test_the_installed_data_sets():
    cells, glyphs = load_cells("treatment"), load_glyphs("L")
    assert np.unique(cells.labels).tolist() == ["control", "cytd", "jasp"]
    assert len(cells.curves) == len(cells.labels) == 650
    for letter in glyphs.curves:  # an L has its foot to the right of its top
        top, foot = letter[letter[:, 1] > 500], letter[letter[:, 1] < 200]
        assert foot[:, 0].max() > top[:, 0].min() + 200
        assert np.ptp(foot[:, 0]) > np.ptp(top[:, 0])
