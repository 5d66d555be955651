import tomllib

from tests.manual import ROOT


def test_a_wheel_has_every_file_of_the_package():
    patterns = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["package-data"]["*"]
    files = [path for path in ROOT.glob("molgraph/**/*.*") if path.suffix not in (".py", ".pyc")]
    assert [path for path in files if not any(map(path.match, patterns))] == []
