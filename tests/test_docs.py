"""The examples in the README, the docs and the docstrings run, and the docs' links lead somewhere."""

import doctest
import re
import shlex
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import gpuperc
from gpuperc.cli import execute

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(console|pycon)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WITH_EXAMPLES = [
    path for path in sorted((ROOT / "gpuperc").rglob("*.py")) if ">>> " in path.read_text("utf-8")
]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "runs", tmp_path / "runs")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda page: page.name
)
def test_a_pages_examples(page):
    names = {}
    for language, block in BLOCK.findall(page.read_text("utf-8")):
        if language == "pycon":
            test = doctest.DocTestParser().get_doctest(block, names, page.name, str(page), 0)
            assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test, clear_globs=False).failed
            names = test.globs
        for command in re.findall(r"^\$ gpuperc (.*)", block.replace("\\\n", ""), re.MULTILINE):
            assert execute(shlex.split(command, comments=True)) == 0, command


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: path.name)
def test_a_modules_examples(path):
    outcome = doctest.testmod(import_module(".".join(path.relative_to(ROOT).with_suffix("").parts)))
    assert outcome.attempted and not outcome.failed


def test_links_lead_to_files():
    for page in PAGES:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), (page.name, target)


def test_every_public_name_exists_and_is_documented():
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    for name in gpuperc.__all__:
        assert callable(getattr(gpuperc, name))
        assert re.search(rf"`(gpuperc\.)?{name}`", manual), name
