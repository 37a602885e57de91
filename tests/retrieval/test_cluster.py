"""The same results on a Dask cluster of worker processes on this machine."""

import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV

from skshape import (
    ElasticShapeTransformer,
    MahalanobisShapeRetriever,
    SE3MarkovClassifier,
    pairwise_shape_distances,
)
from skshape.evaluation import evaluate
from tests.figures import flowers

distributed = pytest.importorskip("distributed")
X, Y = flowers(60)
ARCS = [curve[: len(curve) // 2] for curve in X[::4]]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        distributed.LocalCluster(n_workers=2, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def on_cluster(client, function):
    with distributed.get_task_stream(client) as stream, parallel_config(backend="dask"):
        result = function()
    assert len(stream.data) > 1
    return result


def test_pairwise_distances(client):
    assert_array_equal(
        on_cluster(client, lambda: pairwise_shape_distances(X)), pairwise_shape_distances(X)
    )


@pytest.mark.parametrize("rerank", [None, "diffusion"])
def test_batch_queries_send_the_gallery_once(client, rerank, monkeypatch):
    retriever = MahalanobisShapeRetriever(rerank=rerank).fit(X)
    expected, scatter, sent = retriever.kneighbors(X[::-1]), client.scatter, []

    def counting(data, *args, **kwargs):
        sent.append(data is retriever.gallery_.points)
        return scatter(data, *args, **kwargs)

    monkeypatch.setattr(client, "scatter", counting)
    distances, indices = on_cluster(client, lambda: retriever.kneighbors(X[::-1]))
    assert sum(sent) == 1
    assert_array_equal(indices, expected[1])
    assert_allclose(distances, expected[0], atol=1e-3)


def classify_pieces(n_jobs):
    model = SE3MarkovClassifier(n_points=32, partial=True).fit(X[::6], Y[::6])
    return model.set_params(n_jobs=n_jobs).predict_proba(ARCS)


def retrieve_pieces(n_jobs):
    model = MahalanobisShapeRetriever(n_points=32, partial=True).fit(X[::6])
    return model.set_params(n_jobs=n_jobs).kneighbors(ARCS)[0]


def transform(n_jobs):
    return ElasticShapeTransformer(n_points=32, n_jobs=n_jobs).fit(X).transform(X)


def cross_validate(n_jobs):
    return evaluate(X[::9], Y[::9], n_points=[16], n_folds=2, n_jobs=n_jobs).confidences


@pytest.mark.parametrize("work", [classify_pieces, retrieve_pieces, transform, cross_validate])
def test_batch_work_is_the_same_in_other_processes(client, work):
    expected = work(1)
    assert_allclose(on_cluster(client, lambda: work(2)), expected, atol=1e-4)
    for backend in "loky", "multiprocessing":
        with parallel_config(backend=backend):
            assert_allclose(work(2), expected, atol=1e-4)


def test_grid_search(client):
    def search(n_jobs):
        grid = {"n_points": [16, 24]}
        found = GridSearchCV(
            SE3MarkovClassifier(), grid, cv=2, scoring="neg_log_loss", n_jobs=n_jobs
        )
        return np.array(found.fit(X[::6], Y[::6]).cv_results_["mean_test_score"])

    assert_allclose(on_cluster(client, lambda: search(-1)), search(1), rtol=1e-4)
