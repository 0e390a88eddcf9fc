"""Runs the examples and the documented snippets, and follows the links."""

import re
import runpy
import shlex
import sys
import textwrap
from pathlib import Path
from urllib.parse import unquote

import pytest

from mgmp_planner.cli import _parser, main
from mgmp_planner.planners import registry

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
EXAMPLES = [path for path in sorted(ROOT.glob("examples/*.py")) if not path.name.startswith("3")]  # those need ROS
FENCE = re.compile(r"^( *)```(?P<info>[^\n]*)\n(?P<code>.*?)^\1```$", re.MULTILINE | re.DOTALL)


def blocks(page, info):
    """Each begins with blank lines, so that a traceback gives the line in the page."""
    text = page.read_text(encoding="utf-8")
    found = [block for block in FENCE.finditer(text) if block["info"].strip() == info]
    return ["\n" * text.count("\n", 0, block.start("code")) + textwrap.dedent(block["code"]) for block in found]


def commands(text):
    """The arguments of each line that runs `mgmp`."""
    lines = re.findall(r"^\s*(?:\S*/)?mgmp ([a-z].*)", text.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines]


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-") for heading in headings}


def each(name, paths):
    return pytest.mark.parametrize(name, paths, ids=lambda path: path.name)


@pytest.fixture(autouse=True)
def _as_in_a_checkout(tmp_path, monkeypatch):
    for folder in ("examples", "config", "urdf"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "_registered", {})


@each("example", EXAMPLES)
def test_an_example_runs_and_says_what_it_did(example, monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", [str(example)])
    runpy.run_path(str(example), run_name="__main__")
    assert capsys.readouterr().out.strip()


@each("page", [page for page in PAGES if blocks(page, "python")])
def test_the_python_of_a_page_runs(page):
    namespace = {"__name__": "__main__"}
    for code in blocks(page, "python"):
        exec(compile(code, str(page), "exec"), namespace)


@each("page", [page for page in PAGES if commands("".join(blocks(page, "sh")))])
def test_documented_commands_have_real_options(page):
    for words in commands("".join(blocks(page, "sh"))):
        _parser(words[0]).parse_args([re.sub(r"^package://", "", word) for word in words])


def test_the_commands_of_the_command_line_page_run():
    for words in commands("".join(blocks(ROOT / "docs/command-line.md", "sh"))):
        assert main(words) == 0, words


def test_the_demo_plans_with_mgmp_and_leaves_its_files(capsys):
    assert [main(words) for words in commands((ROOT / "Makefile").read_text())] == [0, 0]
    assert len(re.findall("planned by mgmp .*with the prior", capsys.readouterr().out)) == 2
    assert {path.name for path in Path("out").iterdir()} == {"demo.json", "demo.csv", "baxter_shelf.png"}


@each("page", PAGES)
def test_relative_links_lead_somewhere(page):
    broken = []
    for link in re.findall(r'(?:\]\(|src=")([^)"\s]+)', re.sub(r"`[^`\n]*`", "", prose(page))):
        name, _, anchor = unquote(link).partition("#")
        target = page.parent / name if name else page
        if ":" not in name and (not target.exists() or (anchor and anchor not in anchors(target))):
            broken.append(link)
    assert not broken
