"""Checks every page of the manual against the product. tests/analysis/test_docs.py runs the analyst's pages whole."""

import ast
import inspect
import pkgutil
import re
import shutil
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from PIL import Image

from molgraph import Flag, Lake
from molgraph.cli import main
from tests.drawing import draw
from tests.manual import PAGES, ROOT, commands, examples

every_page = pytest.mark.parametrize("page", PAGES)


def options_of(command):
    return {"--help", *(name for option in command.params for name in option.opts + option.secondary_opts)}


def test_the_flags_page_lists_exactly_the_flags():
    tables = PAGES["flags.md"].read_text().partition("## Confidence")[0]
    assert set(re.findall(r"^\| `(\w+)` \|", tables, re.MULTILINE)) == set(Flag)


@every_page
def test_links_lead_somewhere(page):
    for target, section in re.findall(r"\]\((?!https?:)([\w./-]+\.\w+|(?=#))(?:#([\w-]+))?\)", PAGES[page].read_text()):
        path = PAGES[page].parent / (target or page)
        assert path.exists(), target
        if section:
            headings = re.findall(r"^#+ (.*)", path.read_text().lower(), re.MULTILINE)
            assert section in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings], target


def test_the_readme_lists_every_page_and_the_commands_page_every_command():
    readme, listed = PAGES["README.md"].read_text(), PAGES["commands.md"].read_text()
    assert [page for page in PAGES if f"(docs/{page})" not in readme] == ["README.md"]
    assert [command for command in main.commands if f"| `{command}` |" not in listed] == []


@every_page
def test_the_commands_and_options_that_a_page_names_exist(page):
    text = PAGES[page].read_text()
    for name, rest in re.findall(r"`molgraph ([a-z][\w-]*)([^`]*)`", text):
        assert set(re.findall(r" (--[\w-]+)", rest)) <= options_of(main.commands[name])
    scripts = "".join(path.read_text() for path in (*ROOT.glob("benchmarks/*.py"), *ROOT.glob("jobs/*.py")))
    known = set(re.findall(r'"(--[\w-]+)', scripts)).union(*map(options_of, main.commands.values()))
    assert set(re.findall(r"^\| `(--[\w-]+)", text, re.MULTILINE)) <= known


@every_page
def test_shell_examples_are_valid(page, monkeypatch):
    monkeypatch.setattr(click.Path, "convert", lambda self, value, *_: self.coerce_path_result(value))
    for words in commands(page):
        match words:
            case ["molgraph", name, *arguments] if "--help" not in words:
                main.commands[name].make_context(name, arguments)
            case ["python", "-m", module, *_]:
                pkgutil.resolve_name(module)
            case ["python", script, *arguments] if script.startswith(("benchmarks/", "jobs/")):
                source = (ROOT / script).read_text()
                known = set(re.findall(r"--[\w-]+", source))
                for name in main.commands.keys() & set(re.findall(r"\w+", source)):
                    known |= options_of(main.commands[name])
                assert {word for word in arguments if word.startswith("--")} <= known, script
            case ["make", target, *_]:
                assert f"\n{target}:" in (ROOT / "Makefile").read_text()
        assert [word for word in words if word.startswith(("jobs/", "infra/")) and not (ROOT / word).exists()] == []


@every_page
def test_python_examples_name_what_exists_and_call_it_rightly(page):
    tree = ast.parse("".join(examples(page, "python")))
    imported = {"molgraph": "molgraph"}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("molgraph"):
            for alias in node.names:
                imported[alias.name] = f"{node.module}.{alias.name}"
                pkgutil.resolve_name(imported[alias.name])
        elif isinstance(node, ast.Call):
            name, *attributes = ast.unparse(node.func).split(".")
            if name in imported and all(map(str.isidentifier, attributes)):
                function = pkgutil.resolve_name(".".join([imported[name], *attributes]))
                inspect.signature(function).bind(*node.args, **{word.arg: None for word in node.keywords if word.arg})


@every_page
def test_sql_examples_run_on_the_demo_lake(page, demo):
    typed = [words[3] for words in commands(page) if words[:2] == ["molgraph", "query"]]
    with Lake(demo.lake).session() as connection:
        for query in examples(page, "sql") + typed:
            assert connection.sql(query).to_arrow_table().column_names, query


@pytest.mark.parametrize("page", ["README.md", "commands.md"])
def test_the_first_steps_run(page, demo, tmp_path, monkeypatch):
    """On a copy of the demo lake, which has the patents already."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    shutil.copytree(demo.lake, "lake")
    Path("crops").mkdir()
    for name in ("drawing.png", "crops/1.png"):
        Image.fromarray(draw("CC(=O)Nc1ccc(O)cc1")).save(name)
    patents = str(demo.lake / "samples")
    for program, *arguments in commands(page):
        if program == "molgraph" and arguments[0] != "demo" and "--address" not in arguments:
            arguments = [patents if word == "patents/" else word for word in arguments]
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
            assert (result.exit_code, bool(result.stdout)) == (0, True), arguments
    exec("".join(examples(page, "python")).replace("patents/", patents), {})


def test_the_shell_completes_commands():
    line = {"_MOLGRAPH_COMPLETE": "bash_complete", "COMP_WORDS": "molgraph ex", "COMP_CWORD": "1"}
    assert CliRunner().invoke(main, prog_name="molgraph", env=line).output.split() == ["plain,export", "plain,extract"]
