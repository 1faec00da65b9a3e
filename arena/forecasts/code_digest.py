"""A digest of all the code that a module can reach, so that an upgrade never reuses what older code worked out."""

import hashlib
import re
from functools import cache
from importlib.metadata import Distribution, distributions
from importlib.util import resolve_name
from pathlib import Path

ROOT = Path(__file__).parents[__name__.count(".")]
# Parsing every file would add a third of a second to each command. A line of a string may match too, which is harmless.
IMPORT = re.compile(r"^[ \t]*(?:from ([\w.]+) )?import (\([^)]*\)|.+)", re.MULTILINE)


@cache
def code_digest(module: str, root: Path = ROOT) -> str:
    """Of the module's source, all of ours that it imports at any remove, and the versions of the libraries imported.

    It follows the imports as they are written, so no list of files has to be kept up.
    """
    ours = _libraries(__name__.partition(".")[0])
    parts, seen, waiting = set[str](), set[str](), [module]
    while waiting:
        name = waiting.pop()
        if not name or name in seen:
            continue
        seen.add(name)
        libraries = _libraries(name.partition(".")[0])
        if libraries and libraries != ours:
            parts.update(libraries)
            continue
        waiting.append(name.rpartition(".")[0])
        path = root.joinpath(*name.split("."))
        for file, package in ((path / "__init__.py", name), (path.with_suffix(".py"), name.rpartition(".")[0])):
            if file.is_file():
                source = file.read_bytes()
                parts.add(hashlib.sha256(source).hexdigest())
                waiting += _imports(source, package)
                if "pkgutil.iter_modules" in _imports(source, package):  # it imports whatever files it finds
                    waiting += [f"{name}.{found.stem}" for found in path.glob("*.py")]
    return hashlib.sha256(repr(sorted(parts)).encode()).hexdigest()


@cache
def _libraries(package: str) -> list[str]:
    """The name and version of each installed library that provides it."""
    return [f"{library.name} {library.version}" for library, packages in _installed() if package in packages]


@cache
def _installed() -> list[tuple[Distribution, set[str]]]:
    """`packages_distributions` would parse every library's description, and make a path of each of its files."""
    return [
        (it, set(re.findall(r"(?m)^\w+", it.read_text("top_level.txt") or it.read_text("RECORD") or "")))
        for it in distributions()
    ]


@cache
def _imports(source: bytes, package: str) -> list[str]:
    """Every name that might be a module: `from a import b` gives `a.b`, whose parent is looked at in turn."""
    return [
        f"{resolve_name(parent, package)}.{name}" if parent else name
        for parent, listed in IMPORT.findall(re.sub("#.*", "", source.decode()))
        for name in re.findall(r"(?:^|[(,])\s*([\w.]+)", listed)
    ]
