import numpy as np
import pytest
from hypothesis import settings

from benchmarks.data import SHARED

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data and real files, which is not part of the project."""
    if not (SHARED / "data").is_dir():
        pytest.skip(f"needs the public data in {SHARED}; set SKSHAPE_SHARED")
    return SHARED
