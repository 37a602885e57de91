"""Tell the user why a first run is slow."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import event
from tqdm import tqdm

NOTICE = "Compiling for this computer, which can take a minute. Later runs reuse the result."


class _CompileNotice(event.Listener):
    """Speaks at the first kernel that is compiled, and not loaded from the cache."""

    def __init__(self, is_wanted: bool) -> None:
        self.is_due = is_wanted

    def on_start(self, started: event.Event) -> None:
        if self.is_due and started.data["dispatcher"].py_func.__module__.startswith("skshape."):
            self.is_due = False
            tqdm.write(NOTICE, file=sys.stderr)  # above any progress bar

    def on_end(self, ended: event.Event) -> None:
        pass


@contextmanager
def compile_notice(shown: bool) -> Iterator[None]:
    """Within this block, say once on standard error if any thread has to compile a kernel."""
    with event.install_listener("numba:compile", _CompileNotice(shown)):
        yield
