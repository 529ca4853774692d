"""The manual's examples run, and print what it shows."""

import doctest
import re
import shlex
import shutil

import pytest

from kq_rules import Rules, load_rules
from kq_vision.words import catalogue
from tests.helpers import ROOT, SAMPLES, book_json, run

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


EXAMPLES = [each for block in blocks(PAGES[0], "console") for each in block.split("$ ")[1:]]


def test_the_readmes_commands(tmp_path, monkeypatch):
    shutil.copytree(SAMPLES, tmp_path / "samples")
    monkeypatch.chdir(tmp_path)
    assert len(EXAMPLES) >= 3
    for command, *shown in map(str.splitlines, EXAMPLES):
        done = run(*shlex.split(command))
        assert done.returncode == 0, command
        printed = (done.stdout + done.stderr).splitlines()
        assert set(shown) - {"..."} <= {line.rstrip() for line in printed}
    assert book_json()["games"] == []  # No sample has got into the reader's scorebook.


def sections(page):
    """The text below each heading of a page, by that heading."""
    _, *parts = re.split(r"^## (.*)\n", page.read_text("utf-8"), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", text))


@pytest.mark.parametrize("command", ["kq-scan", "kq-book", "kq-serve", "kq-score", "kq-sheet"])
def test_the_reference_lists_the_flags_of_the_help(command):
    reference = sections(ROOT / "docs/reference.md")
    tables = reference["Every command"] + reference[command]
    first_columns = " ".join(re.findall(r"^\| (.*?) \|", tables, re.MULTILINE))
    assert flags_in(first_columns) == flags_in(run(command, "--help", COLUMNS="200").stdout)


def test_the_two_guides_show_the_same_commands():
    def commands(name):
        texts = sections(ROOT / "docs" / name).values()
        return [(set(re.findall(r"kq-[a-z]+", text)), flags_in(text)) for text in texts]

    assert commands("guide.md") == commands("anleitung.md")


def quoted_messages():
    """A pattern for each part of a message that the page on troubleshooting has in bold."""
    quotes = re.findall(r"\*\*(.*?)\*\*", (ROOT / "docs/troubleshooting.md").read_text("utf-8"))
    return [re.escape(quote).replace("…", ".+") for quote in quotes]


def test_troubleshooting_quotes_real_messages():
    messages = "\n".join(catalogue("en").values())
    assert [quote for quote in quoted_messages() if not re.search(quote, messages)] == []


def test_troubleshooting_explains_every_doubt():
    doubts = [text for key, text in catalogue("en").items() if key.startswith("doubt.")]
    any_quote = "|".join(quoted_messages())
    assert len(doubts) > 10
    assert [text for text in doubts if not re.search(any_quote, text)] == []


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
