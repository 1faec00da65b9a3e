"""The git worktree in which a fix is made, and what a fix may change without the owner."""

import os
import re
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from arena.errors import ArenaError
from arena.settings import Settings
from arena.tasks.tickets import PACKAGES

# What waits for the owner, by the start of a path. So does any file that is not the source, the manual or a new test.
# None ends in .py, as a new package of a module's name would take that module's place.
GUARDED = {
    "the rails or money": """agents/engine agents/definition agents/roster agents/custom agents/strategies
        models/markets memory/log arena/run arena/ingest/sources/doubts arena/ingest/sources/credits
        arena/ingest/sources/event_credits arena/ingest/sources/prices news/claude""",
    "migrations or the database": "arena/db",
    "who may do what": """arena/settings arena/context arena/mcp arena/roster arena/service arena/ingest/rehearsal
        arena/ingest/sources/web dashboard/access dashboard/frame dashboard/visit dashboard/markup""",
    "the checks themselves": """arena/reports/audit arena/tasks arena/research/answers arena/kept_replies
        arena/ingest/sources/replies arena/cli/repair""",
}
# From a docstring's first example to its end. The suite runs these.
EXAMPLES = re.compile(r'^ *>>> .*?"""', re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Worktree:
    folder: Path
    environment: dict[str, str]

    def run(self, command: Sequence[str], seconds: float, text: str = "") -> subprocess.CompletedProcess[str]:
        """`text` is its standard input, and both its outputs come back as one."""
        try:
            return subprocess.run(
                command,
                cwd=self.folder,
                env=self.environment,
                input=text,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
                timeout=seconds,
            )
        except subprocess.TimeoutExpired:
            raise ArenaError(f"`{Path(command[0]).name}` had not ended after {seconds / 60:g} minutes.") from None
        except OSError as error:
            raise ArenaError(f"Can't run {command[0]}: {error.strerror}.") from None

    def put_back(self, commit: str) -> None:
        """Just that commit's files, whatever a test has written since."""
        git(self.folder, "checkout", "--quiet", "--force", commit)
        git(self.folder, "clean", "--quiet", "-ffdx")


def git(folder: Path, *arguments: str) -> str:
    """The coding command may have left a hook or a filter. No hook runs, and a filter gets none of the settings."""
    own = ["-c", "core.hooksPath=/dev/null", "-c", "user.name=arena repair", "-c", "user.email=repair@arena.invalid"]
    try:
        done = subprocess.run(
            ["git", *own, *arguments], cwd=folder, env=_not_the_arenas(), capture_output=True, text=True
        )
    except OSError as error:
        raise ArenaError(f"Can't run git: {error.strerror}.") from None
    if done.returncode:
        raise ArenaError(f"git {arguments[0]} failed in {folder}: {' '.join(done.stderr.split())[:300]}")
    return done.stdout.strip()


def _not_the_arenas() -> dict[str, str]:
    """The environment without the settings, and without the other ways in which a host names a database's login."""
    return {
        name: value
        for name, value in os.environ.items()
        if name.lower() not in Settings.model_fields
        and not name.upper().startswith(("PG", "POSTGRES", "DATABASE_"))
        and not re.search(r"postgres(ql)?(\+\w+)?://", value)
    }


@contextmanager
def worktree(checkout: Path, name: str, settings: Settings, home: Path) -> Iterator[Worktree]:
    """It stands beside the checkout, so the tests find the same data. `home` takes the place of the arena's."""
    folder = checkout.with_name(f"{checkout.name}-{name}")
    git(checkout, "worktree", "add", "--quiet", "--detach", str(folder))
    environment = {name: value for name, value in _not_the_arenas().items() if settings.without_keys(value) == value}
    environment |= {"ARENA_HOME": str(home), "PYTHONPATH": str(folder), "PYTHONDONTWRITEBYTECODE": "1"}
    if settings.arena_postgres_bin:
        environment["ARENA_POSTGRES_BIN"] = str(settings.arena_postgres_bin)
    try:
        yield Worktree(folder, environment)
    finally:
        git(checkout, "worktree", "remove", "--force", str(folder))


def changed_files(folder: Path, before: str, after: str) -> dict[str, bool]:
    """Each path that differs, and whether it is new. A file that was moved counts under both its names."""
    listed = git(folder, "diff", "--no-renames", "--name-status", "-z", before, after).split("\0")
    return {path: status == "A" for status, path in zip(listed[::2], listed[1::2], strict=False)}


def new_tests(changed: dict[str, bool]) -> list[str]:
    files = [PurePosixPath(path) for path, is_new in changed.items() if is_new]
    return [str(file) for file in files if file.parts[0] == "tests" and file.match("test_*.py")]


def changed_examples(folder: Path, before: str, after: str) -> list[str]:
    """As `needs_the_owner`, for the tests that stand in docstrings."""

    def examples(commit: str, path: str) -> set[str]:
        return set(EXAMPLES.findall(git(folder, "ls-tree", commit, path) and git(folder, "show", f"{commit}:{path}")))

    paths = [path for path in changed_files(folder, before, after) if path.endswith(".py")]
    lost = [path for path in paths if examples(before, path) - examples(after, path)]
    return [f"an example that the tests run ({path})" for path in lost]


def needs_the_owner(changed: dict[str, bool]) -> list[str]:
    """A phrase for each changed file that the owner must look at."""
    reasons = []
    for path in sorted(set(changed) - set(new_tests(changed))):
        top, suffix = PurePosixPath(path).parts[0], PurePosixPath(path).suffix
        guarded = [what for what, starts in GUARDED.items() if path.casefold().startswith(tuple(starts.split()))]
        if guarded:
            reasons.append(f"{guarded[0]} ({path})")
        elif top == "tests":
            reasons.append(f"an existing test or what the tests share ({path})")
        elif not ((top in PACKAGES and suffix == ".py") or (top == "docs" and suffix == ".md")):
            reasons.append(f"a file outside the source ({path})")
    return reasons
