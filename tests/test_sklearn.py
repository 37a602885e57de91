"""scikit-learn's own checks, and its tools on ragged lists."""

import warnings
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import estimator_checks
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

import skshape
from tests.figures import flowers, polar

_METHODS = "fit fit_transform transform predict predict_proba predict_log_proba decision_function"
_METHODS += " score score_samples"


def row_to_curve(row):
    """Draw an outline whose lobes follow the row's numbers."""
    t = np.linspace(0, 2 * np.pi, 60, endpoint=False)
    waves = np.cos(np.outer(t, 2 + np.arange(len(row)) % 4)) @ np.arctan(row / 2) / len(row) ** 0.5
    return polar(np.exp(0.45 * np.cos(3 * t + 1) + 0.15 * np.sin(t) + 0.2 * waves))


def on_tables(base):
    """Subclass an estimator to take tables, without which scikit-learn runs just one check."""

    def wrap(name):
        def method(self, X, *args, **kwargs):
            if isinstance(X, Curves):
                return getattr(base, name)(self, X, *args, **kwargs)
            if not name.startswith("fit"):
                check_is_fitted(self)
            table = validate_data(self, X, reset=name.startswith("fit"), dtype=np.float64)
            curves = Curves(map(row_to_curve, table))
            result = getattr(base, name)(self, curves, *args, **kwargs)
            return np.asarray(result) if name.endswith("transform") else result

        if name == "fit" and has_fit_parameter(base, "sample_weight"):
            return lambda self, X, y, sample_weight=None: method(self, X, y, sample_weight)
        takes_y = name in ("fit", "fit_transform", "score")
        return (lambda self, X, y=None: method(self, X, y)) if takes_y else method

    def tags(self):
        tags = base.__sklearn_tags__(self)
        tags.input_tags.two_d_array, tags.input_tags.three_d_array = True, False
        return tags

    body = {name: wrap(name) for name in _METHODS.split() if hasattr(base, name)}
    name = f"{base.__name__}OnTables"
    globals()[name] = type(
        name, (base,), {**body, "__sklearn_tags__": tags, "__module__": __name__}
    )
    return globals()[name]


class Curves(list):
    """Marks rows that have been drawn already."""


CASES = [
    (on_tables(skshape.SE3MarkovClassifier)(n_points=16), 50, {}),
    (on_tables(skshape.SE3MarkovModel)(n_points=16), 38, {}),
    (on_tables(skshape.TangentSpaceTransformer)(n_points=16), 43, {}),
    (on_tables(skshape.ProcrustesTransformer)(n_points=16), 43, {}),
    (on_tables(skshape.MahalanobisShapeRetriever)(n_points=16), 38, {}),
    (on_tables(skshape.ElasticShapeTransformer)(n_points=16), 43, {}),
    (on_tables(skshape.EllipticFourierTransformer)(), 43, {}),
    (on_tables(skshape.ShapeletTransformer)(n_points=32), 43, {}),
    (on_tables(skshape.PartDictionary)(n_points=48, n_part_types=2, max_iter=2), 43, {}),
    (on_tables(skshape.ShapeGrammar)(n_points=48, n_part_types=2, max_iter=1), 38, {}),
]


@pytest.mark.parametrize(
    ("estimator", "n_checks", "expected"), CASES, ids=[type(case[0]).__name__ for case in CASES]
)
def test_estimator_checks(estimator, n_checks, expected):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        results = estimator_checks.check_estimator(
            estimator, expected_failed_checks=expected, on_fail=None, on_skip=None
        )
    failed = {r["check_name"]: repr(r["exception"]) for r in results if r["status"] == "failed"}
    assert not failed
    assert Counter(result["status"] for result in results)["passed"] >= n_checks


TRANSFORMERS = [case[0] for case in CASES if hasattr(case[0], "transform")]


@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=lambda t: type(t).__name__)
@pytest.mark.parametrize(
    "check",
    [
        "check_get_feature_names_out_error",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_global_output_transform_pandas",
    ],
)
@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
def test_feature_name_and_output_checks(transformer, check):
    getattr(estimator_checks, check)(type(transformer).__name__, transformer)


@pytest.mark.parametrize("transformer", TRANSFORMERS, ids=lambda t: type(t).__name__)
def test_pandas_output_has_the_names_and_the_index(transformer):
    X = pd.Series(flowers(3)[0], index=list("abcdefghi")).to_frame()
    model = type(transformer).__base__(**transformer.get_params()).set_output(transform="pandas")
    table = model.fit_transform(X)
    assert table.columns.tolist() == model.get_feature_names_out().tolist()
    assert table.columns.is_unique
    assert table.index.tolist() == list("abcdefghi")
    shuffled = X[0].sample(frac=1, random_state=0)  # scikit-learn 1.6 drops a Series' index
    for result in model.transform(shuffled), model.fit_transform(shuffled):
        assert result.index.equals(shuffled.index)


def test_grid_search_tunes_n_points_in_a_pipeline():
    X, y = flowers()
    pipeline = make_pipeline(FunctionTransformer(), skshape.SE3MarkovClassifier())
    grid = {"se3markovclassifier__n_points": [4, 32]}
    search = GridSearchCV(pipeline, grid, cv=2, scoring="neg_log_loss", n_jobs=2).fit(X, y)
    coarse, fine = search.cv_results_["mean_test_score"]
    assert coarse != fine
    assert search.best_estimator_[-1].models_["five"].mean_shape_.shape[0] in (4, 32)
    assert search.predict(flowers(1, seed=1)[0]).tolist() == ["three", "four", "five"]


def test_cross_validation_takes_ragged_lists_and_string_labels():
    X, y = flowers()
    classifier = clone(skshape.SE3MarkovClassifier(lags=[1, 5]))
    assert cross_val_score(classifier, X, list(y), cv=3).min() == 1


def test_grid_search_tunes_a_retriever_by_mean_average_precision():
    grid, folds = {"n_points": [16, 32]}, StratifiedKFold(2)
    search = GridSearchCV(skshape.MahalanobisShapeRetriever(), grid, cv=folds).fit(*flowers())
    assert search.best_score_ == 1
