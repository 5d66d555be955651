import os
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.process import run

_SHARED = ("demo", "s3")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Shares the tests out among processes so that each server and fixture starts once. The long groups go first."""
    shared = {item.path: name for item in items for name in _SHARED if name in item.fixturenames}

    def group(item):
        if item.path.parent.name == "pipeline":
            return 0, "ray"
        return (1, shared[item.path]) if item.path in shared else (2, item.path.stem)

    items.sort(key=lambda item: group(item)[0])
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)[1]))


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
def demo(tmp_path_factory):
    """What `molgraph demo` made, printed and imported. Its lake is only to be read."""
    folder = tmp_path_factory.mktemp("demo")
    output, imported = run(folder, "demo")
    return SimpleNamespace(folder=folder, lake=folder / "demo-lake", output=output, imported=imported)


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
