"""What must hold for every estimator and public function, whatever curves users bring."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import skshape
from benchmarks.data import scramble
from tests.figures import CIRCLE, KINDS, RECTANGLE, SQUARE, flowers, polar, subdivided
from tests.subjects import ESTIMATORS, SUBJECTS


def over(subjects, where=lambda subject: True):
    chosen = [subject for subject in subjects if where(subject)]
    return pytest.mark.parametrize("subject", chosen, ids=[subject.name for subject in chosen])


every_kind = pytest.mark.parametrize(
    ("subject", "closed", "n_dims"),
    [
        pytest.param(subject, closed, n_dims, id=f"{subject.name}-{closed}-{n_dims}")
        for subject in SUBJECTS
        for closed, n_dims in (KINDS[:1] if subject.planar_outlines_only else KINDS)
    ],
)
QUERIES = flowers(1, seed=1)[0]


def make(subject, closed=True, **options):
    return subject.make(**options) if closed else subject.make(closed=False, **options)


@cache
def fitted(subject, closed=True, n_dims=2):
    return make(subject, closed).fit(*flowers(closed=closed, n_dims=n_dims))


def assert_same(subject, one, other):
    assert np.isfinite(one).all()
    assert_allclose(one, other, rtol=subject.tolerance, atol=subject.tolerance)


def assert_unchanged(one, other):
    """Some builds of NumPy round the last bit by where an array lies in memory."""
    assert_allclose(one, other, rtol=1e-12, atol=1e-12)


def assert_same_answers(subject, X, Y, *kind):
    model = fitted(subject, *kind)
    assert_same(subject, subject(model, X), subject(model, Y))


@every_kind
def test_pose_size_start_and_direction_change_nothing(subject, closed, n_dims):
    X = flowers(1, seed=1, closed=closed, n_dims=n_dims)[0]
    assert_same_answers(subject, scramble(X, closed=closed), X, closed, n_dims)


@over(ESTIMATORS)
def test_the_training_curves_may_be_scrambled_too(subject):
    X, y = flowers()
    answers = subject(make(subject).fit(scramble(X), y), QUERIES)
    assert_same(subject, answers, subject(fitted(subject), QUERIES))


@over(ESTIMATORS)
def test_the_order_of_the_training_rows_changes_nothing(subject):
    X, y = flowers()
    order = np.random.default_rng(0).permutation(len(X))
    answers = subject(make(subject).fit([X[row] for row in order], y[order]), QUERIES)
    if subject.name in ("retriever", "diffusion"):
        answers = answers[:, np.argsort(order)]
    assert_same(subject, answers, subject(fitted(subject), QUERIES))


@over(ESTIMATORS)
def test_a_refused_refit_or_new_parameters_change_nothing(subject):
    model = copy.deepcopy(fitted(subject))
    with pytest.raises(ValueError, match="NaN"):
        model.fit([np.full((9, 3), np.nan)] * 2, [0, 1])
    if subject.planar_outlines_only:
        with pytest.raises(ValueError, match=r"plan|3-D|space"):
            model.fit(*flowers(1, n_dims=3))
    changes = {"n_points": 40, "n_parts": 1, "closed": False, "mirror": True, "n_harmonics": 3}
    changes |= {"normalize_size": False, "normalize_rotation": False, "n_part_types": 5}
    model.set_params(**{name: changes[name] for name in changes.keys() & model.get_params()})
    assert_unchanged(subject(model, QUERIES), subject(fitted(subject), QUERIES))


@over(SUBJECTS)
@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e8)])
def test_extreme_units_change_nothing(subject, scale, shift):
    assert_same_answers(subject, [scale * x + shift for x in QUERIES], QUERIES)


@over(SUBJECTS, lambda subject: subject.name != "fourier")  # it takes the polygon as given
def test_repeats_and_spurs_change_nothing(subject):
    repeated = np.repeat(QUERIES[0], 3, axis=0)
    closed_again = np.vstack([QUERIES[1], QUERIES[1][:1]])
    spurred = np.insert(QUERIES[2], 20, [QUERIES[2][20], QUERIES[2][20] * 1.03], axis=0)
    assert_same_answers(subject, [repeated, closed_again, spurred], QUERIES)


@over(SUBJECTS)
def test_a_rectangle_is_the_same_by_its_corners_or_by_400_points(subject):
    dense = [np.roll(subdivided(RECTANGLE, 100), shift, axis=0) for shift in (0, 37, 250)]
    assert_same_answers(subject, dense, [RECTANGLE] * 3)


def read_only(curve):
    curve = curve.astype(float)
    curve.flags.writeable = False
    return curve


@over(SUBJECTS)
@pytest.mark.parametrize(
    "convert",
    [
        lambda curve: curve.astype(np.int32)[:, None],
        lambda curve: curve.astype(np.uint16),
        lambda curve: np.asfortranarray(curve, np.float32),
        lambda curve: pd.DataFrame(curve, columns=["x", "y"]),
        np.ndarray.tolist,
        read_only,
    ],
    ids=["opencv", "unsigned", "float32", "frame", "list", "read-only"],
)
def test_curves_may_come_in_any_array(subject, convert):
    X = [np.rint(1000 * curve + 2000) for curve in QUERIES]
    assert_same_answers(subject, [convert(curve) for curve in X], X)


@over(SUBJECTS)
def test_lists_object_arrays_series_and_3d_arrays_agree(subject):
    X = flowers(1, seed=1, n_vertices=120)[0]
    for collection in np.stack(X), pd.Series(X, index=[7, 5, 3]), pd.Series(X).to_numpy():
        assert_same_answers(subject, collection, X)


@every_kind
def test_a_batch_equals_one_by_one(subject, closed, n_dims):
    model, X = fitted(subject, closed, n_dims), flowers(1, 1, closed=closed, n_dims=n_dims)[0]
    singles = np.vstack([subject(model, [curve]) for curve in X])
    assert_allclose(subject(model, X), singles, rtol=1e-4, atol=1e-4)


@over(SUBJECTS)
def test_input_is_never_changed(subject):
    X, y = flowers()
    before = copy.deepcopy(X)
    subject(make(subject).fit(X, y), X[:2])
    for curve, original in zip(X, before, strict=True):
        assert_array_equal(curve, original)


@over(SUBJECTS)
def test_degenerate_outlines_give_finite_answers(subject):
    X = [CIRCLE, SQUARE, SQUARE * [1, 1e-6]]
    if not subject.planar_outlines_only:
        t = np.linspace(0, 2 * np.pi, 100, endpoint=False)
        X += [np.column_stack([np.sin(t), np.sin(2 * t)]), SQUARE[:2]]
    assert np.isfinite(subject(fitted(subject), X)).all()


@over(SUBJECTS, lambda subject: not subject.planar_outlines_only)
@pytest.mark.parametrize("n_dims", [2, 3])
def test_straight_lines_and_hairpins_give_finite_answers(subject, n_dims):
    line = np.linspace(0, 1, 50)[:, None] * [1, 2, 3][:n_dims]
    X = [line, line[[0, -1]], np.vstack([line, line[::-1]]), np.eye(n_dims)[[0, 1, 0, 1]]]
    assert np.isfinite(subject(fitted(subject, False, n_dims), X)).all()
    assert np.isfinite(subject(make(subject, False).fit(X, [0, 0, 1, 1]), X)).all()


@over(SUBJECTS, lambda subject: subject.name not in ("dictionary", "find_parts", "find_shapelets"))
@pytest.mark.parametrize("shape", [SQUARE, CIRCLE], ids=["square", "circle"])
def test_stretching_makes_another_shape(subject, shape):
    """Both are convex, so what counts parts has nothing to tell them by."""
    stretched = [shape, shape * [2, 1]]
    if subject.name == "classifier":  # which gives flat probabilities to all that it does not know
        assert subject.make().fit(stretched, [0, 1]).predict(stretched).tolist() == [0, 1]
        return
    one, other = subject(fitted(subject), stretched)
    assert not np.allclose(one, other, rtol=3 * subject.tolerance, atol=3 * subject.tolerance)


@over(ESTIMATORS)
def test_classes_of_one_member_or_of_identical_members_fit(subject):
    X = [QUERIES[0], QUERIES[1], QUERIES[1], QUERIES[1]]
    model = make(subject).fit(X, list("abbb"))
    assert np.isfinite(subject(model, QUERIES)).all()
    if hasattr(model, "predict"):
        assert model.predict(scramble(X)).tolist() == list("abbb")


BAD = {
    "nan": (np.where(np.arange(200)[:, None] == 5, np.nan, CIRCLE), "NaN.*vertex 5.*Drop"),
    "empty": (np.empty((0, 2)), "no points"),
    "one point": (np.ones((9, 2)), "one distinct point"),
    "transposed": (CIRCLE.T, r"\(2, 200\).*transposed"),
    "mask": (np.pad(np.ones((9, 9), bool), 3), "mask.*read_shapes"),
    "shuffled": (np.random.default_rng(0).permutation(QUERIES[0]), "unordered"),
    "sorted": (QUERIES[0][np.argsort(QUERIES[0][:, 0])], "unordered"),
    "text": ([["a", "b"], ["c", "d"]], "real coordinates"),
}


@over(SUBJECTS)
@pytest.mark.parametrize("case", BAD)
def test_a_bad_curve_is_named_with_its_cure(subject, case):
    bad, message = BAD[case]
    calls = [lambda X: subject(fitted(subject), X), lambda X: make(subject).fit(X, [0, 1, 1])]
    for call in calls[: 1 if subject.one_at_a_time else 2]:
        with pytest.raises(ValueError, match=message) as error:
            call([QUERIES[0], bad, QUERIES[1]])
        assert subject.one_at_a_time or "X[1]" in str(error.value)


@over(SUBJECTS, lambda subject: not subject.one_at_a_time)
@pytest.mark.parametrize(
    ("X", "message"),
    [
        (CIRCLE, r"one curve.*\[X\]"),
        ([CIRCLE, np.pad(CIRCLE, [(0, 0), (0, 1)])], r"X\[1\] is 3-D"),
        (np.stack([CIRCLE.ravel()] * 3), r"reshape\(3, -1, 2\)"),
        ([], "empty"),
        ("leaves/", "read_shapes"),
    ],
    ids=["one curve", "mixed", "table", "nothing", "path"],
)
def test_a_bad_collection_is_refused_with_its_cure(subject, X, message):
    with pytest.raises(ValueError, match=message):
        subject(fitted(subject), X)


@over(SUBJECTS)
def test_open_curves_taken_for_closed_name_the_switch(subject):
    arcs = [polar(np.ones(200))[:length] for length in (50, 60, 70)]
    with pytest.raises(ValueError, match="closed=False"):
        subject(fitted(subject), arcs)


@over(SUBJECTS, lambda subject: not subject.one_at_a_time)
def test_n_jobs_changes_nothing(subject):
    X, y = flowers(6 if subject.planar_outlines_only else 50)
    one, two = (subject(make(subject, n_jobs=n).fit(X, y), X[::2]) for n in (1, 2))
    assert_unchanged(one, two)


@over(ESTIMATORS)
def test_several_threads_may_share_a_model(subject):
    model = fitted(subject)
    with ThreadPoolExecutor(4) as pool:
        for answers in pool.map(lambda _: subject(model, QUERIES), range(4)):
            assert_unchanged(answers, subject(model, QUERIES))


@over(ESTIMATORS)
def test_a_refit_forgets_the_last_fit(subject):
    model = clone(fitted(subject)).fit(flowers(2, seed=5)[0], [1, 1, 1, 2, 2, 2])
    subject(model, QUERIES)
    assert_unchanged(subject(model.fit(*flowers()), QUERIES), subject(fitted(subject), QUERIES))


@every_kind
def test_pickle_and_save_keep_the_answers(subject, closed, n_dims, tmp_path):
    model, X = fitted(subject, closed, n_dims), flowers(1, 1, closed=closed, n_dims=n_dims)[0]
    copies = [pickle.loads(pickle.dumps(model))]
    if subject in ESTIMATORS:
        skshape.save(model, tmp_path / "model")
        copies.append(skshape.load(tmp_path / "model"))
    for other in copies:
        assert other.get_params() == model.get_params()
        assert_unchanged(subject(other, X), subject(model, X))
