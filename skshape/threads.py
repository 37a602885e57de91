"""Share batches of work among joblib's workers."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import ThreadingBackend, get_active_backend
from tqdm import tqdm

Result = TypeVar("Result")

_shows_progress = ContextVar("shows_progress", default=False)


@contextmanager
def progress_bars(shown: bool = True) -> Iterator[None]:
    """Within this block, show a bar for any `run_each` of this thread that takes over a second."""
    token = _shows_progress.set(shown)
    try:
        yield
    finally:
        _shows_progress.reset(token)


def _collect(results: Iterator[Result], count: int) -> list[Result]:
    if count < 3 or not _shows_progress.get():
        return list(results)
    with progress_bars(False):
        return list(tqdm(results, total=count, delay=1, leave=False, unit="batch"))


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
        return _collect((function(item, *shared) for item in items), len(items))
    if isinstance(get_active_backend(prefer="threads")[0], ThreadingBackend):
        # joblib looks for results every 10 ms, which is longer than many whole calls take.
        with ThreadPoolExecutor(n_workers) as pool:
            return _collect(pool.map(lambda item: function(item, *shared), items), len(items))
    return Parallel(n_jobs=n_jobs, batch_size=1)(delayed(function)(item, *shared) for item in items)
