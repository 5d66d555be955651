import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from molgraph import Flag
from molgraph.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_the_flags_page_lists_exactly_the_flags():
    assert set(re.findall(r"^\| `(\w+)` \|", (ROOT / "docs/flags.md").read_text(), re.MULTILINE)) == set(Flag)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([\w./-]+\.\w+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_the_shell_completes_commands():
    line = {"_MOLGRAPH_COMPLETE": "bash_complete", "COMP_WORDS": "molgraph ex", "COMP_CWORD": "1"}
    assert CliRunner().invoke(main, prog_name="molgraph", env=line).output.split() == ["plain,export", "plain,extract"]
