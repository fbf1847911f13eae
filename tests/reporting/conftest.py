import os
import shutil

import pytest

from reporting.fabricated import Outdir


@pytest.fixture(scope="session")
def outdir(tmp_path_factory):
    """EW is far better than the baseline T, TS is far worse, and LSI is T's equal."""
    return Outdir(tmp_path_factory.mktemp("outdir"), {"T": 1, "EW": 2, "TS": 0.3, "LSI": 1})


@pytest.fixture(scope="session")
def program():
    def find(*names):
        for path in filter(None, map(shutil.which, names)):
            return path
        return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{names[0]} is not on PATH")

    return find
