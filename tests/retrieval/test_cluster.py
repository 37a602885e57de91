"""The same results on a Dask cluster of worker processes on this machine."""

import numpy as np
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import GridSearchCV

from skshape import MahalanobisShapeRetriever, SE3MarkovClassifier, pairwise_shape_distances
from tests.figures import flowers

distributed = pytest.importorskip("distributed")
X, Y = flowers(60)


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


def test_grid_search(client):
    def search(n_jobs):
        grid = {"n_points": [16, 24]}
        found = GridSearchCV(
            SE3MarkovClassifier(), grid, cv=2, scoring="neg_log_loss", n_jobs=n_jobs
        )
        return np.array(found.fit(X[::6], Y[::6]).cv_results_["mean_test_score"])

    assert_allclose(on_cluster(client, lambda: search(-1)), search(1), rtol=1e-4)
