"""Which code a Python strategy is, found without running any of it."""

import ast
import hashlib
import sys
from contextlib import suppress
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path

from agents.custom import ENTRY_POINTS

ARENA_PACKAGES = {"agents", "arena", "dashboard", "features", "memory", "models", "news"}


def code_digest(strategy: str) -> str:
    """A digest of its module or package, and of the user's other modules that these import, however indirectly.

    Installed libraries and the arena are left out, and so is where the files lie.
    """
    offered = entry_points(group=ENTRY_POINTS, name=strategy) if ":" not in strategy else []
    own = next((entry.module for entry in offered), strategy.partition(":")[0]).partition(".")[0]
    digest, names = hashlib.sha256(), [own]
    for name in names:
        for file in _files(name, even_installed=name == own):
            with suppress(OSError, SyntaxError, ValueError):
                source = file.read_bytes()
                digest.update(hashlib.sha256(source).digest())
                names += sorted(_imports(source) - {*names, *ARENA_PACKAGES, *sys.stdlib_module_names})
    return digest.hexdigest()[:16]


def _files(name: str, even_installed: bool) -> list[Path]:
    try:
        spec = find_spec(name)
    except (ImportError, ValueError):
        return []
    places = (
        [Path(place) for place in (spec.submodule_search_locations or [spec.origin or ""]) if place] if spec else []
    )
    own = [place for place in places if even_installed or not {"site-packages", "dist-packages"} & set(place.parts)]
    return [file for place in own for file in (sorted(place.rglob("*.py")) if place.is_dir() else [place])]


def _imports(source: bytes) -> set[str]:
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names.add(node.module)
    return {name.partition(".")[0] for name in names}
