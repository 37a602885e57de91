import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from skshape.threads import even_batches, lone_blas, run_each


@pytest.mark.parametrize("most", [1, 7, 128])
def test_even_batches_cover_every_item_once_in_parts_that_two_workers_can_share(most):
    for n_items in range(600):
        parts = [range(n_items)[cut] for cut in even_batches(n_items, most)]
        assert [item for part in parts for item in part] == list(range(n_items))
        sizes = [len(part) for part in parts] or [1]
        assert 0 < max(sizes) - 1 * (max(sizes) > 1) <= min(sizes) <= max(sizes) <= most
        assert len(parts) % 2 == 0 or 2 * n_items <= most or len(parts) == n_items


def blas_threads(_=None):
    return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}


def test_blas_has_one_thread_beside_ours_and_gets_the_others_back():
    def fail(_):
        raise KeyError

    with lone_blas:  # which loads every BLAS
        np.eye(2) @ np.eye(2)
    with threadpool_limits(2):
        if blas_threads() != {2}:
            pytest.skip("this BLAS cannot be given two threads")
        nested = run_each(
            lambda _: [*run_each(blas_threads, range(2), n_jobs=2), blas_threads()], "ab", n_jobs=2
        )
        assert nested == [[{1}] * 3] * 2
        with pytest.raises(KeyError):
            run_each(fail, range(2), n_jobs=2)
        assert run_each(blas_threads, range(2), n_jobs=1) == [{2}] * 2
