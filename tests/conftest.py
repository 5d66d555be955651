import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Keeps search indexes out of the user's cache folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder of real patents and benchmarks, which are not ours to ship."""
    folder = os.environ.get("MOLGRAPH_TEST_DATA")
    if not folder:
        pytest.skip("MOLGRAPH_TEST_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    """A running S3 server, which this process and its children find through the environment."""
    from tests.s3 import S3Server

    server = S3Server(tmp_path_factory.mktemp("s3"))
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_S3"))]:
            patch.delenv(name)
        for name, value in server.environment.items():
            patch.setenv(name, value)
        server.start()
        yield server
        server.kill()
