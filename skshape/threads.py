"""Share batches of work among joblib's workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ContextDecorator, contextmanager
from contextvars import ContextVar
from functools import cached_property
from threading import Lock
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import ThreadingBackend, get_active_backend
from threadpoolctl import ThreadpoolController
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


class _LoneBlas(ContextDecorator):
    """Holds BLAS to one thread until the last block that asks for it ends.

    Its threads spin for a tenth of a second after each product. They then slow ours, and those of
    NumPy's BLAS slow SciPy's, by more than a small product gains.
    """

    def __init__(self) -> None:
        self._lock, self._n_blocks = Lock(), 0

    @cached_property
    def _libraries(self) -> ThreadpoolController:  # finding them takes milliseconds
        import scipy.linalg  # noqa: F401  # which has a BLAS of its own

        return ThreadpoolController()

    def __enter__(self) -> None:
        with self._lock:
            if not self._n_blocks:
                self._limit = self._libraries.limit(limits=1, user_api="blas")
            self._n_blocks += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_blocks -= 1
            if not self._n_blocks:
                self._limit.restore_original_limits()


lone_blas = _LoneBlas()


def batches(n_items: int, batch_size: int) -> list[slice]:
    """Cut ``range(n_items)`` into slices.

    The cuts never depend on ``n_jobs``, so neither do results. Kernels cannot be interrupted,
    so a batch should take well under a second.
    """
    size = max(1, batch_size)
    return [slice(start, min(start + size, n_items)) for start in range(0, n_items, size)]


def even_batches(n_items: int, most: int) -> list[slice]:
    """Cut as `batches` does, but into equal parts that two or four workers can share evenly."""
    count = -(-n_items // max(1, most))
    count = min(count + -count % 4 if count > 1 else 1 + (2 * n_items > most), n_items)
    return [slice(k * n_items // count, (k + 1) * n_items // count) for k in range(count)]


def iterate_each(
    function: Callable[..., Result], items: Sequence[Any], *shared: Any, n_jobs: int | None
) -> Iterator[Result]:
    """Yield ``function(item, *shared)`` for each item in order, on joblib's active backend.

    Threads are preferred, since kernels release the GIL. Large arrays belong in ``shared``,
    which a cluster backend sends to each worker once.
    """
    n_workers = min(effective_n_jobs(n_jobs), len(items))
    if n_workers < 2:
        yield from (function(item, *shared) for item in items)
    elif isinstance(get_active_backend(prefer="threads")[0], ThreadingBackend):
        # joblib looks for results every 10 ms, which is longer than many whole calls take.
        with lone_blas, ThreadPoolExecutor(n_workers) as pool:
            yield from pool.map(lambda item: function(item, *shared), items)
    else:
        calls = (delayed(function)(item, *shared) for item in items)
        yield from Parallel(n_jobs=n_jobs, batch_size=1)(calls)


def run_each(
    function: Callable[..., Result], items: Iterable[Any], *shared: Any, n_jobs: int | None
) -> list[Result]:
    """List the results of `iterate_each`."""
    items = list(items)
    results = iterate_each(function, items, *shared, n_jobs=n_jobs)
    if len(items) < 3 or not _shows_progress.get():
        return list(results)
    with progress_bars(False):
        return list(tqdm(results, total=len(items), delay=1, leave=False, unit="batch"))
