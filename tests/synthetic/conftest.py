import pytest

from molgraph.synthetic import Generator


@pytest.fixture(scope="session")
def generator():
    return Generator(seed=1)


@pytest.fixture
def smiles_file(tmp_path):
    def write(*lines, name="molecules.smi"):
        (tmp_path / name).write_text("\n".join(lines))
        return tmp_path / name

    return write
