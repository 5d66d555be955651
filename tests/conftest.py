import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of real patents and benchmarks, which are not ours to ship."""
    folder = os.environ.get("MOLGRAPH_TEST_DATA")
    if not folder:
        pytest.skip("MOLGRAPH_TEST_DATA is not set")
    return Path(folder).resolve()
