"""Each package's front page is true, and every example in a docstring runs."""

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


@pytest.mark.parametrize("module", [dotted(file) for file in FILES if ">>> " in file.read_text("utf-8")])
def test_a_modules_examples_give_what_they_show(module):
    failed, tried = doctest.testmod(import_module(module))
    assert (failed, tried > 0) == (0, True)
