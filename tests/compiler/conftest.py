import gc

import pytest


@pytest.fixture(autouse=True)
def _rare_garbage_collection():
    """Collect cycles seldom: translation makes many objects, and little garbage."""
    before = gc.get_threshold()
    gc.set_threshold(200_000)
    yield
    gc.set_threshold(*before)
