"""A function or an estimator from a cell, given a `module:name` for as long as one call takes.

It is pickled, with the variables that it uses, into a module of its own. So it plays through the same code as one from
a file, its own process can import it, and its name changes whenever it does.
"""

import hashlib
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import invalidate_caches
from pathlib import Path
from tempfile import TemporaryDirectory

import cloudpickle

from arena.context import Arena
from arena.errors import ArenaError
from models.own.process import loaded_afresh

SOURCE = """import pathlib, pickle
mine = pickle.loads(pathlib.Path(__file__).with_suffix(".pickle").read_bytes())
"""


def called(own: object) -> str:
    """Anything but a name gets brackets, so that it can't pass for another row of its scores."""
    return own if isinstance(own, str) else f"{getattr(own, '__name__', type(own).__name__)}()"


@contextmanager
def by_name(arena: Arena, own: object) -> Iterator[str]:
    """A name stands for itself. What was stored for anything else is deleted afterwards, as nothing can use it."""
    if isinstance(own, str):
        with loaded_afresh():
            yield own
        return
    try:
        pickled = cloudpickle.dumps(own)
    except Exception as error:
        raise ArenaError(f"Can't copy {own!r:.60} with the variables that it uses: {error}.") from error
    module = f"cell_{hashlib.sha256(pickled).hexdigest()[:12]}"
    name = f"{module}:mine"
    with TemporaryDirectory() as folder:
        Path(folder, f"{module}.pickle").write_bytes(pickled)
        Path(folder, f"{module}.py").write_text(SOURCE)
        sys.path.append(folder)
        invalidate_caches()
        try:
            with loaded_afresh():
                yield name
        except ArenaError as error:
            raise ArenaError(str(error).replace(name, called(own))) from error.__cause__
        finally:
            sys.path.remove(folder)
            arena.conn.execute("DELETE FROM fits WHERE made_by = %s", [name])
            arena.conn.execute("DELETE FROM cache WHERE strpos(name, %s) > 0", [name])
