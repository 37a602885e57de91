"""Share batches of work among joblib's workers."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs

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
    """Return ``[function(item, *shared) for item in items]``, computed by joblib.

    Threads are preferred, since kernels release the GIL. Large arrays belong in ``shared``,
    which a cluster backend sends to each worker once.
    """
    items = list(items)
    if len(items) < 2 or effective_n_jobs(n_jobs) == 1:
        return [function(item, *shared) for item in items]
    return Parallel(n_jobs=n_jobs, prefer="threads", batch_size=1)(
        delayed(function)(item, *shared) for item in items
    )
