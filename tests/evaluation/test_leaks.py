from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.data import scramble
from skshape import SE3MarkovClassifier
from skshape.evaluation import evaluate, tune
from tests.evaluation.samples import QUICK, in_pictures, views
from tests.figures import CIRCLE, SQUARE, flowers


def assert_at_chance(evaluation, groups):
    assert pd.Series(evaluation.folds).groupby(groups).nunique().max() == 1
    assert evaluation.accuracy_interval[0] < evaluation.chance
    assert max(evaluation.accuracy, evaluation.baseline_accuracy) < 0.7


def test_random_labels_on_copies_score_at_chance(rng):
    X, y, groups = views(rng, 60, 1)
    evaluation = evaluate(X + scramble(X), np.tile(y, 2), **QUICK)
    assert_at_chance(evaluation, np.tile(groups, 2))
    assert evaluation.kept_together == "copies of one shape (120 in 60 sets)"


def test_random_labels_on_pictures_or_specimens_score_at_chance(rng):
    X, y, groups = views(rng)
    assert evaluate(X, y, **QUICK).accuracy > 0.8  # the leak that there is to stop
    by_picture = evaluate(in_pictures(X, y, groups), **QUICK)
    assert_at_chance(by_picture, groups)
    assert by_picture.kept_together.startswith("objects from one picture (120 in 40 sets)")
    by_plant = evaluate(X, y, groups=pd.Series(groups, name="plant"), **QUICK)
    assert_at_chance(by_plant, groups)
    assert by_plant.kept_together.startswith("curves of one plant")


def test_files_stand_in_for_pictures_unless_each_holds_a_class(rng):
    X, y, groups = views(rng, 8)
    for files, n_groups in ((groups, 8), (y, 24)):
        shapes = replace(in_pictures(X, y, groups), table=pd.DataFrame({"file": files}))
        assert evaluate(shapes, **QUICK).summary()["n_groups"] == n_groups


def test_pictures_of_one_name_in_different_folders_are_different(rng):
    X, y, groups = views(rng, 8)
    table = pd.DataFrame({"file": [f"{group}/RoiSet.zip" for group in groups], "picture": "RoiSet"})
    shapes = replace(in_pictures(X, y, groups), table=table)
    assert evaluate(shapes, **QUICK).summary()["n_groups"] == 8


def test_tuning_keeps_groups_whole_too(rng):
    X, y, groups = views(rng)
    assert tune(X, y, groups=groups, **QUICK).errors[0] > 0.3
    for n_folds in (2, 5):
        evaluation = evaluate(X, y, groups=groups, n_points=[16], n_folds=n_folds)
        assert evaluation.tuning.errors.min() > 0.3


def test_a_real_difference_between_pictures_is_found(rng):
    evaluation = evaluate(in_pictures(*views(rng, 20, effect=0.5)), **QUICK)
    assert evaluation.accuracy_interval[0] > 0.65


@pytest.mark.parametrize("n_folds", [2, 3, 4, 5])
def test_a_fold_plays_no_part_in_its_own_tuning(n_folds, rng):
    X, y, _ = views(rng, 30, 1)
    before = evaluate(X, y, n_points=[12], n_folds=n_folds)
    others = views(rng, 30, 1)[0]
    for fold in (0, n_folds - 1):
        changed = [
            new if own == fold else old
            for old, new, own in zip(X, others, before.folds, strict=True)
        ]
        after = evaluate(changed, y, n_points=[12], n_folds=n_folds)
        same = [
            np.array_equal(a.log_losses, b.log_losses)
            for a, b in zip(before.tunings, after.tunings, strict=True)
        ]
        assert same == [other == fold for other in range(n_folds)]


def test_all_folds_share_two_fits_of_each_setting(monkeypatch):
    fit, sizes = SE3MarkovClassifier.fit, []
    monkeypatch.setattr(
        SE3MarkovClassifier, "fit", lambda self, X, y: sizes.append(len(X)) or fit(self, X, y)
    )
    evaluate(*flowers(5), n_points=[16])
    assert sizes == [6] * 4 + [12] * 5


def test_a_picture_that_was_saved_twice_stays_with_its_copy(rng):
    X, y, groups = views(rng, 10)
    folds = evaluate(in_pictures(X + X, [*y, *y], [*groups, *groups + 10]), **QUICK).folds
    assert folds[:30].tolist() == folds[30:].tolist()


def test_a_shape_that_recurs_in_every_picture_does_not_stop_the_study():
    shapes = in_pictures([CIRCLE] * 9 + [SQUARE] * 9, [0] * 9 + [1] * 9, np.arange(18) // 3)
    with pytest.warns(UserWarning, match="could be copies"):
        assert evaluate(shapes, **QUICK).accuracy == 1


def test_a_tight_class_is_not_taken_for_copies():
    with pytest.warns(UserWarning, match="could be copies"):
        assert evaluate(*flowers(5, noise=0.002), **QUICK).accuracy == 1


def test_few_pictures_give_fewer_folds_unless_a_number_is_asked_for(rng):
    shapes = in_pictures(*views(rng, 4, 4, effect=0.5))
    assert evaluate(shapes, n_points=[16]).summary()["n_folds"] == 4
    with pytest.raises(ValueError, match=r"Too few groups for 5 folds: the curves make 4.*picture"):
        evaluate(shapes, n_folds=5)


def test_what_cannot_be_tested_is_named():
    X, y = flowers(6)
    with pytest.raises(ValueError, match="Too few groups for 5 folds: the curves make 3"):
        evaluate(X, y, groups=np.arange(18) % 3)
    with pytest.raises(ValueError, match="'five', 'four', 'three' each lie in one group"):
        evaluate(X, y, groups=y)
    with pytest.raises(ValueError, match=r"each lie in one group.*copies of one shape"):
        evaluate(scramble([X[0]] * 6 + [X[6]] * 6), y[:12])
    with pytest.raises(ValueError, match="groups is missing in the rows 17"):
        evaluate(X, y, groups=[*range(17), None])
    with pytest.raises(ValueError, match="one value for each of the 18"):
        evaluate(X, y, groups=[1, 2])
    with pytest.raises(ValueError, match="no column 'site'"):
        evaluate(in_pictures(X, y, range(18)), groups="site")
    with pytest.warns(UserWarning, match="class 'five' lies in one group"):
        evaluation = evaluate(X, y, groups=np.minimum(np.arange(18), 12), **QUICK)
    assert evaluation.recall.to_dict() == {"five": 0, "four": 1, "three": 1}
