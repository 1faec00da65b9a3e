import ast
import inspect
import shutil
from pathlib import Path

import pandas as pd
import pytest
import xgboost

from arena.facts.reader import read_facts
from arena.forecasts import cache, fits
from arena.forecasts import code_digest as digests
from arena.forecasts.code_digest import ROOT, code_digest
from arena.forecasts.fits import fit_for, recipe_digest
from arena.forecasts.inputs import season_features
from arena.forecasts.market_view import with_market_view
from arena.forecasts.walk_forward import season_forecasts
from features.groups.bullpen import bullpen_features
from memory.frames import read_frame
from models.forecasters.house.ensemble import train

STORING = [season_features, fit_for, season_forecasts, with_market_view]
afresh = code_digest.__wrapped__


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    root = tmp_path_factory.mktemp("code")
    for package in ("arena", "memory", "news", "agents", "models", "features"):
        shutil.copytree(ROOT / package, root / package, ignore=shutil.ignore_patterns("__pycache__"))
    return root


def changed_by(root, function):
    """Those of STORING whose key changes when the function's file does."""
    file = root / Path(inspect.getfile(function)).relative_to(ROOT)
    file.write_text(file.read_text("utf-8") + "# mended\n", "utf-8")
    changed = [it for it in STORING if afresh(it.__module__, root) != code_digest(it.__module__)]
    shutil.copy(inspect.getfile(function), file)
    return changed


@pytest.mark.parametrize("mended", [read_facts, read_frame, bullpen_features, season_features])
def test_a_change_to_the_reader_or_the_features_changes_every_key(copy, mended):
    assert changed_by(copy, mended) == STORING


def test_a_change_to_a_later_step_keeps_the_earlier_steps_keys(copy):
    assert changed_by(copy, fit_for) == STORING[1:]
    assert changed_by(copy, season_forecasts) == STORING[2:]


def test_a_forecasters_code_and_libraries_are_in_its_recipe(copy, monkeypatch):
    before = recipe_digest("house")
    file = copy / Path(inspect.getfile(train)).relative_to(ROOT)
    file.write_text(file.read_text("utf-8") + "# mended\n", "utf-8")
    monkeypatch.setattr(fits, "code_digest", lambda module: afresh(module, copy))
    assert recipe_digest("house") != before
    shutil.copy(inspect.getfile(train), file)
    assert recipe_digest("house") == before
    installed = digests._libraries
    assert any(library.endswith(f" {xgboost.__version__}") for library in installed("xgboost"))
    monkeypatch.setattr(digests, "_libraries", lambda name: ["xgboost 99"] if name == "xgboost" else installed(name))
    assert recipe_digest("house") != before


def test_every_import_that_python_reads_is_followed():
    for file in [*ROOT.glob("arena/f*/*.py"), *ROOT.glob("features/**/*.py"), *ROOT.glob("models/**/*.py")]:
        source = file.read_bytes()
        found = digests._imports(source, "")
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                parent = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                assert {parent + alias.name for alias in node.names} <= set(found), file


def test_a_stored_frame_is_made_again_once_its_makers_code_has_changed(conn, monkeypatch):
    def kept(value):
        return cache.cached(conn, "frame", "same facts", lambda: pd.DataFrame({"a": [value]}))["a"][0]

    assert (kept(1), kept(2)) == (1, 1)
    monkeypatch.setattr(cache, "code_digest", lambda module: "mended")
    assert kept(3) == 3
