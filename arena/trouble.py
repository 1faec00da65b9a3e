"""Failures of the machine, each as one line with its cure."""

import errno
import shutil

import psycopg

from arena.settings import load_settings

# Postgres stops, often without a word to its client, when it has no room for another 16 MB of its log.
LEAST_FREE_BYTES = 32_000_000


def machine_trouble(error: BaseException) -> str | None:
    """What to tell the user, or None for a failure that is the arena's own."""
    if type(error).__name__ == "XGBoostError" and "libomp" in str(error):  # by name, as XGBoost can't be imported
        return "XGBoost can't be loaded without the OpenMP library. On a Mac, run: brew install libomp"
    if isinstance(error, MemoryError):
        return "The arena ran out of memory. Nothing is half written; give it more, or split a large file by season."
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space, then try again."
    if not isinstance(error, psycopg.OperationalError):
        return None
    settings, cause = load_settings(), str(error).partition("\n")[0]
    is_full = isinstance(error, psycopg.errors.DiskFull)
    if settings.database_url:
        if is_full:
            return "The database's disk is full. Nothing is half written; give it more space, then try again."
    elif is_full or (settings.arena_home.exists() and shutil.disk_usage(settings.arena_home).free < LEAST_FREE_BYTES):
        return f"The disk that holds {settings.arena_home} is full. Nothing is half written; free some space on it."
    return f"Lost the database ({settings.without_keys(cause)}). Nothing is half written; try again."
