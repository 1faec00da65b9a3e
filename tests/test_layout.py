"""Each package's front page is true, every example in a docstring runs, and the manual names only paths that exist."""

import doctest
import pkgutil
import re
import tomllib
from importlib import import_module

import pytest

from tests.shared import ROOT

TOPS = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["importlinter"]["root_packages"]
FILES = sorted(file for top in TOPS for file in (ROOT / top).rglob("*.py"))


def dotted(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


@pytest.mark.parametrize("package", sorted({dotted(file.parent) for file in FILES}))
def test_a_package_says_what_it_is_for_and_lists_public_names_that_exist(package):
    purpose, _, listed = import_module(package).__doc__.partition("Public names:")
    names = re.findall(r"`(.+?)`", listed)
    assert purpose.strip() and names
    for name in names:
        pkgutil.resolve_name(f"{package}.{name}")


@pytest.mark.parametrize("module", [dotted(file) for file in FILES if "  >>> " in file.read_text("utf-8")])
def test_a_modules_examples_give_what_they_show(module):
    failed, tried = doctest.testmod(import_module(module))
    assert (failed, tried > 0) == (0, True)


@pytest.mark.parametrize("page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda page: page.name)
def test_every_path_that_a_page_names_exists(page):
    text = page.read_text("utf-8")
    tops = "|".join([*TOPS, "tests", "docs", "benchmarks", r"\.ci", r"\.github"])
    paths = [ROOT / path for path in re.findall(rf"(?<![\w./-])(?:{tops})/[\w./-]*[\w/]", text)]
    links = [page.parent / link for link in re.findall(r"\]\(([\w./-]+)[#)]", text)]
    assert [path for path in paths + links if not path.exists()] == []
    # A file named alone is in a folder that the page names, unless it is the reader's own.
    alone = set(re.findall(r"`(\w+\.py)`", text)) - set(re.findall(r"saved as\s`(\w+\.py)`", text, re.IGNORECASE))
    folders = [path if path.is_dir() else path.parent for path in paths + links]
    assert [name for name in alone if not any((folder / name).exists() for folder in folders)] == []


def test_the_map_shows_the_packages_that_there_are():
    drawn = (ROOT / "docs/architecture.md").read_text("utf-8").split("```")[1]
    assert set(re.findall(r"(\w+)/", drawn)) == {
        *TOPS,
        *(file.parent.name for file in ROOT.glob("arena/*/__init__.py")),
    }
