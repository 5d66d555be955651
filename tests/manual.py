"""Finds the examples in the README and the manual."""

import re
import shlex
import textwrap
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))}


def examples(page, language):
    blocks = re.findall(rf"^ *```{language}\n(.*?)^ *```", PAGES[page].read_text(), re.DOTALL | re.MULTILINE)
    return list(map(textwrap.dedent, blocks))


def commands(page):
    """The words of each shell command, without the variables before it and the redirection after it."""
    prose = re.sub(r"```.*?```", "", PAGES[page].read_text(), flags=re.DOTALL)
    indented = re.findall(r"^    ((?:molgraph|python|make|ray) (?:.*\\\n)*.*\n)", prose, re.MULTILINE)
    for line in re.findall(r"""(?:"[^"]*"|'[^'\n]*'|\\\n|#.*|[^\n])+""", "".join(examples(page, "sh") + indented)):
        words = []
        for word in [*shlex.split(line.replace("\\\n", ""), comments=True), ";"]:
            if word in (";", "|", "&&", "&", "--", ">", ">>", "<"):
                yield from [words] if words else []
                words = []
            elif words or not re.match(r"\w+=", word):
                words.append(word)
