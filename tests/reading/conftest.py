import pytest

from molgraph.networks import load_networks
from molgraph.reading import Reader
from molgraph.sources import Page


@pytest.fixture(scope="session")
def networks():
    return load_networks()


@pytest.fixture(scope="session")
def read(networks):
    return lambda picture: Reader(networks).read_images([picture])[0]


@pytest.fixture(scope="session")
def read_page(networks):
    return lambda page: Reader(networks).read_pages([Page(1, page)])[0].structures
