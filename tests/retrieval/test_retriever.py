from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.cluster import DBSCAN
from sklearn.manifold import TSNE
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.pipeline import make_pipeline

from benchmarks.data import load, scramble, take
from skshape import MahalanobisShapeRetriever as Retriever
from skshape.metrics import precision_at_k
from skshape.retrieval import metric, search
from skshape.retrieval.diffusion import _walk
from skshape.retrieval.matching import least
from tests.figures import CIRCLE, KINDS, SQUARE, flower, flowers

X, Y = flowers(12)
NEW, NEW_Y = flowers(2, seed=1)
reranks = pytest.mark.parametrize("rerank", [None, "diffusion"])


@reranks
@pytest.mark.parametrize(("closed", "n_dims"), KINDS)
@pytest.mark.parametrize("labelled", [False, True])
def test_neighbours_are_of_the_querys_class(rerank, closed, n_dims, labelled):
    curves, y = flowers(8, closed=closed, n_dims=n_dims)
    curves = scramble(curves, closed=closed)
    retriever = Retriever(closed=closed, rerank=rerank).fit(
        curves[::2], y[::2] if labelled else None
    )
    distances, indices = retriever.kneighbors(curves[1::2], 4)
    assert precision_at_k(y[1::2], y[::2], indices, 4) == 1
    assert (np.diff(distances) >= 0).all()


@pytest.mark.parametrize("options", [{}, {"rerank": "diffusion"}, {"partial": True}])
def test_one_search_gives_the_neighbours_and_the_novelty(options):
    retriever, queries = Retriever(**options).fit(X[:20]), [*X[20:24], X[-1] * [1, 3]]
    *found, novelty = retriever.kneighbors_with_novelty(iter(queries), 3)
    assert_array_equal(found, retriever.kneighbors(queries, 3))
    assert_array_equal(novelty, retriever.novelty(queries))
    assert np.ptp(novelty) > 0


@reranks
def test_a_copy_comes_first_and_an_item_is_left_out_of_its_own_list(rerank):
    retriever = Retriever(rerank=rerank).fit([*X, X[0], X[0]])
    distances, indices = retriever.kneighbors(scramble(X[1:]), 2)
    assert_array_equal(indices[:, 0], np.arange(1, 36))
    assert (distances[:, 0] < 0.02 * distances[:, 1]).all()
    others = retriever.kneighbors(n_neighbors=1, return_distance=False)[:, 0]
    assert (others != np.arange(38)).all()
    assert set(others[[0, 36, 37]]) <= {0, 36, 37}


@pytest.mark.parametrize("y", [None, Y])
def test_a_distance_depends_on_two_shapes_and_the_metric_alone(y):
    retriever = Retriever().fit(X, y)
    whole = retriever.kneighbors_graph(NEW, 36, mode="distance").toarray()
    assert_allclose(retriever.index(X[5:6]).kneighbors(NEW, 1)[0][:, 0], whole[:, 5], rtol=1e-4)
    assert_allclose(retriever.index(NEW[:1]).kneighbors(X, 1)[0][:, 0], whole[0], rtol=1e-4)


@reranks
def test_adding_equals_indexing_all_at_once(rerank):
    retriever = Retriever(rerank=rerank).fit(X, Y)
    expected = retriever.kneighbors(NEW)
    retriever.index(X[:9], Y[:9]).add(X[9:], Y[9:])
    assert_allclose(retriever.kneighbors(NEW), expected, rtol=1e-4)
    assert_array_equal(retriever.labels_, Y)


@reranks
@pytest.mark.parametrize(
    ("curves", "y", "message"),
    [
        ([NEW[0], np.ones((4, 2))], ["a", "b"], r"X\[1\]"),
        (NEW, None, "has labels"),
        (NEW, NEW_Y[1:], "5 labels"),
        (NEW, range(6), "labels like"),
        (flowers(1, n_dims=3)[0], list("abc"), "3-D"),
        ([], [], "empty"),
    ],
)
def test_a_failed_add_leaves_the_index_as_it_was(rerank, curves, y, message):
    retriever = Retriever(n_points=16, rerank=rerank).fit(X, Y)
    before = retriever.kneighbors(NEW)
    with pytest.raises(ValueError, match=message):
        retriever.add(curves, y)
    assert_array_equal(retriever.kneighbors(NEW), before)
    assert len(retriever.labels_) == retriever.n_samples_fit_ == 36


def test_bad_queries_get_clear_errors():
    retriever = Retriever().fit(X[:24], Y[:24])
    with pytest.raises(ValueError, match="only 23 other shapes"):
        retriever.kneighbors(n_neighbors=24)
    with pytest.raises(ValueError, match="no model of the class 'five'"):
        retriever.query_class("five")
    with pytest.raises(ValueError, match=r"missing from the gallery.*StratifiedKFold"):
        retriever.score(NEW, NEW_Y)
    with pytest.raises(ValueError, match="no labels"):
        retriever.index(X).score(NEW, NEW_Y)


@reranks
def test_a_gallery_of_one_or_of_copies_works(rerank):
    for curves in X[:1], X[:1] * 3:
        distances, _ = Retriever(rerank=rerank).fit(curves).kneighbors([X[0], X[-1]], 1)
        assert distances[0] < 1e-3 < 0.05 < distances[1]


@reranks
def test_degenerate_shapes_top_no_unrelated_query(rerank):
    t = np.linspace(0, 2 * np.pi, 100, endpoint=False)
    odd = [
        CIRCLE,
        SQUARE,
        SQUARE * [1, 1e-6],
        SQUARE[:2],
        np.column_stack([np.sin(t), np.sin(2 * t)]),
    ]
    assert Retriever(rerank=rerank).fit(X + odd).kneighbors(NEW)[1].max() < len(X)


def test_a_class_model_ranks_the_gallery():
    retriever = Retriever().fit(X, Y).index(NEW)
    distances, indices = retriever.query_class("four", 3)
    assert NEW_Y[indices].tolist()[:2] == ["four", "four"]
    assert_allclose(distances, retriever.models_["four"].mahalanobis(NEW)[indices], rtol=1e-4)


def test_novelty_flags_a_shape_with_no_match(rng):
    retriever = Retriever().fit(X)
    assert retriever.novelty([flower(7, rng), X[0]]).tolist() == [1, 0]
    assert 0.2 < retriever.novelty(flowers(10, seed=2)[0]).mean() < 0.8
    assert retriever.index(X[:1] + X[12:13]).novelty(NEW[:1]) == 0


@pytest.mark.filterwarnings("ignore:Precomputed sparse input")  # DBSCAN rewrites the diagonal
def test_the_graph_feeds_scikit_learn():
    retriever = Retriever().fit(X)
    graph = retriever.kneighbors_graph(X, 11, mode="distance")
    classifier = KNeighborsClassifier(5, metric="precomputed").fit(graph, Y)
    assert classifier.score(retriever.kneighbors_graph(NEW, 5, mode="distance"), NEW_Y) == 1
    assert adjusted_rand_score(Y, DBSCAN(graph.max(), metric="precomputed").fit_predict(graph)) == 1
    tsne = TSNE(metric="precomputed", init="random", perplexity=3, max_iter=250, random_state=0)
    assert tsne.fit_transform(graph).shape == (36, 2)
    assert retriever.kneighbors_graph(n_neighbors=3).sum() == 3 * 36


@reranks
def test_a_shortlist_finds_what_exact_search_does(rerank, monkeypatch):
    retriever = Retriever(rerank=rerank).fit(flowers(50, noise=0.08)[0])
    exact = retriever.kneighbors(NEW, 3)
    monkeypatch.setattr(search, "LARGEST_EXACT", 10)
    monkeypatch.setattr(search, "SHORTLIST", 60)
    found = retriever.kneighbors(NEW, 3)
    assert_array_equal(found[1], exact[1])
    assert_allclose(found[0], exact[0], rtol=0.02 if rerank else 1e-6)


@pytest.mark.parametrize("count", [1, 7, 5000, 6000])
def test_least_matches_a_stable_sort(count, rng):
    values = rng.integers(0, 900, 5000).astype(float)
    assert_array_equal(least(values, count), np.argsort(values, kind="stable")[:count])


def test_a_walk_matches_dense_algebra(rng):
    places = np.stack([rng.permutation(9)[:4] for _ in range(9)]).astype(np.int32)
    masses, links, chances = (
        rng.random((9, 4), np.float32),
        rng.integers(0, 9, (5, 3)),
        rng.random((5, 3)),
    )
    dense, found = np.zeros((9, 9)), np.zeros((5, 9))
    np.put_along_axis(dense, places, masses, axis=1)
    expected = np.einsum("ql,qlp->qp", chances, dense[links])
    expected[expected < np.sort(expected)[:, [-4]]] = 0
    np.put_along_axis(found, *_walk(links, chances, places, masses), axis=1)
    assert_allclose(found, expected / expected.sum(axis=1, keepdims=True), rtol=1e-5)


def test_diffusion_gains_on_public_data(shared):
    curves, y = load("kimia99")
    plain, diffused = (
        Retriever(mirror=True, rerank=r).fit(scramble(curves)) for r in (None, "diffusion")
    )
    assert (
        0.98
        < precision_at_k(y, y, plain.kneighbors()[1])
        < precision_at_k(y, y, diffused.kneighbors()[1])
    )


def test_precomputed_neighbours_keep_the_nearest():
    retriever = Retriever().fit(X)
    graph = retriever.kneighbors_graph(n_neighbors=4, mode="distance")
    found = NearestNeighbors(n_neighbors=4, metric="precomputed").fit(graph).kneighbors()
    assert_array_equal(found[1], retriever.kneighbors(n_neighbors=4)[1])


@reranks
def test_threads_may_add_and_search_at_once(rerank):
    retriever = Retriever(n_points=16, rerank=rerank).fit(X[:4], np.arange(4))

    def add(row):
        return retriever.add([X[row]], [row]).kneighbors(NEW, 2)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(add, range(4, 36)))
    assert_array_equal(retriever.labels_[retriever.kneighbors(X, 1)[1][:, 0]], np.arange(36))


def test_score_works_under_metadata_routing():
    with config_context(enable_metadata_routing=True):
        assert make_pipeline(Retriever()).fit(X, Y).score(NEW, NEW_Y) > 0.99


def test_weights_choose_which_queries_are_scored():
    retriever, y = Retriever().fit(X, Y), np.where(np.arange(6), NEW_Y, "five")
    assert retriever.score(NEW, y) < 0.9 < retriever.score(NEW, y, sample_weight=np.arange(6))


def test_labels_join_look_alikes_of_one_class():
    """Three and five lobes are one class here, though four lie between them."""
    y, new_y = Y == "four", NEW_Y == "four"
    assert Retriever().fit(X).index(X, y).score(NEW, new_y) < 0.95
    assert Retriever().fit(X, y).score(NEW, new_y) > 0.99


def test_labels_are_not_trusted_in_a_gallery_of_other_classes(rng):
    others = [flower(lobes, rng) for lobes in np.repeat([6, 7], 20)]
    retriever = Retriever().fit(X, Y)
    blend = retriever.metric_.blend
    assert blend.for_gallery(retriever.index(flowers(12, seed=3)[0]).codes_).same_class > 1.5
    assert blend.for_gallery(retriever.index(others).codes_).same_class < 0.1


@pytest.mark.parametrize("most", [3000, 20])
def test_the_order_of_the_rows_changes_no_distance(most, rng, monkeypatch):
    monkeypatch.setattr(metric, "MOST_TEACHERS", most)
    rows = rng.permutation(len(X))
    distances, indices = Retriever().fit(X, Y).kneighbors(NEW)
    found = Retriever().fit(take(X, rows), Y[rows]).kneighbors(NEW)
    assert_allclose(found[0], distances, rtol=1e-4)
    assert_array_equal(rows[found[1]], indices)
