"""The manual's examples run, and print what it shows."""

import doctest
import re
import shlex
import shutil

import pytest

from kq_rules import Rules, load_rules
from tests.helpers import ROOT, SAMPLES, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


EXAMPLES = [each for block in blocks(PAGES[0], "console") for each in block.split("$ ")[1:]]


def test_the_readmes_commands(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    assert len(EXAMPLES) > 3
    for command, *shown in map(str.splitlines, EXAMPLES):
        done = run(*shlex.split(command))
        assert done.returncode == 0, command
        assert set(shown) - {"..."} <= {line.rstrip() for line in done.stdout.splitlines()}


def test_the_python_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    outcome = doctest.testfile(str(ROOT / "docs/programs.md"), False, encoding="utf-8")
    assert (outcome.failed, outcome.attempted) == (0, 8)


def test_the_rules_page_shows_the_defaults(tmp_path):
    (tmp_path / "r.toml").write_text(blocks(ROOT / "docs/rules.md", "toml")[0], "utf-8")
    assert load_rules(tmp_path / "r.toml") == Rules()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
