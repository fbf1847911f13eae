import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

REAL_CORPUS = os.environ.get("TERMKERNEL_REUTERS")


def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("reuters") and not REAL_CORPUS:
            item.add_marker(pytest.mark.skip(reason="TERMKERNEL_REUTERS is not set"))


@pytest.fixture(scope="session")
def reuters_path():
    return Path(REAL_CORPUS).resolve()
