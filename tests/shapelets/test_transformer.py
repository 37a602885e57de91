import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV

from benchmarks.data import split, take
from benchmarks.shapelets import SETS, classifier, scrambled, serrated
from skshape import ShapeletTransformer
from skshape.curves import resample
from skshape.shapelets import find_shapelets
from tests.shapelets.shapes import KINDS, RECTANGLE, blob, circle, rewrite, with_spur


def fitted(rng, n_dims=2, closed=True, **options):
    curves = [blob(rng, n_dims, closed) for _ in range(8)]
    return ShapeletTransformer(n_prototypes=128, closed=closed, **options).fit(curves)


def gap(transformer, one, other):
    return np.linalg.norm(np.diff(transformer.transform([one, other]), axis=0))


@pytest.mark.parametrize("mirror", [False, True])
@pytest.mark.parametrize(("n_dims", "closed"), KINDS)
def test_features_ignore_how_a_curve_is_written(n_dims, closed, mirror, rng):
    transformer, curve = fitted(rng, n_dims, closed, mirror=mirror), blob(rng, n_dims, closed)
    for size, distance in (1e-9, 0), (1e9, 0), (1, 1e8):
        assert gap(transformer, curve, rewrite(curve, rng, closed, size, distance)) < 1e-4
    assert gap(transformer, curve, with_spur(curve, 30)) < 1e-4
    reflected = gap(transformer, curve, rewrite(curve * [-1, 1, 1][:n_dims], rng, closed))
    assert reflected < 1e-4 if mirror else reflected > 0.1


@pytest.mark.parametrize("mirror", [False, True])
def test_symmetric_shapes_have_one_answer_each(mirror, rng):
    transformer, square = fitted(rng, mirror=mirror), RECTANGLE * [0.5, 1]
    eight = circle() * circle()[:, :1] ** [0, 1]
    assert gap(transformer, RECTANGLE, resample(RECTANGLE, 402, closed=True)) < 1e-4
    for curve in RECTANGLE, square, circle(), RECTANGLE * [1, 1e-3]:
        assert max(gap(transformer, curve, rewrite(curve, rng)) for _ in range(5)) < 1e-4
    assert gap(transformer, eight, rewrite(eight, rng)) < 0.02
    assert gap(transformer, square, RECTANGLE) > 0.2
    assert gap(transformer, circle(), circle() * [2, 1]) > 0.2


@pytest.mark.parametrize(
    ("curve", "closed"),
    [
        (circle(), True),
        ([[0, 0], [1, 1]], True),
        ([[0, 0], [1, 2]], False),
        ([[0, 0, 0], [1, 2, 3]], False),
    ],
)
def test_one_featureless_curve_can_be_fitted(curve, closed, rng):
    transformer = ShapeletTransformer(closed=closed, n_prototypes=64).fit([curve])
    assert_allclose(transformer.transform([rewrite(np.array(curve), rng, closed)]), 0, atol=1e-4)


def test_switches_make_size_orientation_and_direction_count(rng):
    curve, stroke = blob(rng), blob(rng, closed=False)
    sized, oriented = fitted(rng, normalize_size=False), fitted(rng, normalize_rotation=False)
    assert gap(sized, curve, rewrite(curve, rng)) < 1e-4 < 1 < gap(sized, curve, 1.5 * curve)
    assert gap(oriented, curve, 2 * curve[::-1]) < 1e-4 < 0.3 < gap(oriented, curve, -curve)
    assert gap(fitted(rng, closed=False, directed=True), stroke, stroke[::-1]) > 0.3


@pytest.mark.parametrize("limit", [2048, 50])
def test_batches_threads_and_fit_transform_change_nothing(limit, rng, monkeypatch):
    monkeypatch.setattr("skshape.shapelets.transformer._MAX_TRAINING_CURVES", limit)
    curves, options = [blob(rng) for _ in range(140)], {"n_prototypes": 40, "normalize_size": False}
    transformer = ShapeletTransformer(**options).fit(curves)
    features = transformer.transform(curves)
    assert_array_equal(ShapeletTransformer(n_jobs=2, **options).fit_transform(curves), features)
    assert_array_equal(transformer.transform(curves[70:71]), features[70:71])
    assert not np.allclose(transformer.set_params(random_state=1).fit_transform(curves), features)


def test_features_are_named_and_come_as_a_table(rng):
    curves = pd.Series([blob(rng), blob(rng)], index=["a", "b"]).to_frame()
    transformer = ShapeletTransformer(n_prototypes=4, n_points=8, normalize_size=False)
    with pytest.raises(NotFittedError):
        transformer.get_feature_names_out()
    table = transformer.set_output(transform="pandas").fit_transform(curves)
    assert list(table.columns) == ["coarse0", "coarse1", "medium0", "fine0", "log_size"]
    assert list(table.index) == ["a", "b"]
    pd.testing.assert_frame_equal(transformer.transform(curves), table)


def test_decompose_gives_the_scripts_of_find_shapelets(rng):
    curves = [blob(rng, closed=False) for _ in range(4)]
    options = {"n_points": 100, "n_shapelets": 6, "atom": "paper", "closed": False}
    scripts = ShapeletTransformer(n_jobs=2, **options).decompose(curves)
    for curve, script in zip(curves, scripts, strict=True):
        assert_array_equal(script.to_curve(), find_shapelets(curve, **options).to_curve())


def test_a_search_over_n_points_finds_the_teeth(rng):
    grid = {"shapelettransformer__n_points": [32, 512]}
    search = GridSearchCV(classifier(n_prototypes=256), grid, cv=3).fit(*serrated(rng, n_each=12))
    coarse, fine = search.cv_results_["mean_test_score"]
    assert coarse < 0.5 < 0.95 < fine


@pytest.mark.parametrize(
    "options", [{"n_points": 4}, {"n_prototypes": 10**9}, {"atom": "gabor"}, {"mirror": "yes"}]
)
def test_bad_parameters_are_refused(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        ShapeletTransformer(**options).fit([RECTANGLE])


@pytest.mark.parametrize(("name", "accuracy"), [("mpeg7", 0.96), ("swedish_leaves", 0.975)])
def test_a_linear_model_classifies_public_sets(name, accuracy, shared):
    curves, labels = scrambled(name)
    train, test = split(labels, SETS[name][0], 0)
    model = classifier(mirror=True).fit(take(curves, train), labels[train])
    assert model.score(take(curves, test), labels[test]) > accuracy
