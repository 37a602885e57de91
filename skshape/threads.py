"""Share batches of work among joblib's workers."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import ThreadingBackend, get_active_backend

Result = TypeVar("Result")


def batches(n_items: int, batch_size: int) -> list[slice]:
    """Cut ``range(n_items)`` into slices.

    The cuts never depend on ``n_jobs``, so neither do results. Kernels cannot be interrupted,
    so a batch should take well under a second.
    """
    size = max(1, batch_size)
    return [slice(start, min(start + size, n_items)) for start in range(0, n_items, size)]


def run_each(
    function: Callable[..., Result], items: Iterable[Any], *shared: Any, n_jobs: int | None
) -> list[Result]:
    """Return ``[function(item, *shared) for item in items]``, on joblib's active backend.

    Threads are preferred, since kernels release the GIL. Large arrays belong in ``shared``,
    which a cluster backend sends to each worker once.
    """
    items = list(items)
    n_workers = min(effective_n_jobs(n_jobs), len(items))
    if n_workers < 2:
        return [function(item, *shared) for item in items]
    if isinstance(get_active_backend(prefer="threads")[0], ThreadingBackend):
        # joblib looks for results every 10 ms, which is longer than many whole calls take.
        with ThreadPoolExecutor(n_workers) as pool:
            return list(pool.map(lambda item: function(item, *shared), items))
    return Parallel(n_jobs=n_jobs, batch_size=1)(delayed(function)(item, *shared) for item in items)
