"""A database is real or a rehearsal for life, so that a moved clock can never write a real record."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from arena.context import Arena
from arena.errors import ArenaError, SourceError


class NotInRehearsal(SourceError):
    """The service was not asked, because it tells of the real present."""


def check_clock(arena: Arena) -> None:
    """Refuse to play a real arena on a moved clock, or a rehearsal on the real one."""
    [(is_rehearsal,)] = arena.conn.execute("SELECT is_rehearsal FROM runs WHERE run = 'live'")
    if is_rehearsal is None or is_rehearsal == arena.is_rehearsal:
        return
    if is_rehearsal:
        raise ArenaError(
            "This database holds a rehearsal. Set ARENA_NOW, or play for real in another ARENA_HOME or DATABASE_URL."
        )
    raise ArenaError(
        "This database holds a real record. Unset ARENA_NOW, or rehearse in another ARENA_HOME or DATABASE_URL."
    )


def mark_database(arena: Arena) -> None:
    """Called with every live decision; the first one sets the mark."""
    arena.conn.execute(
        "UPDATE runs SET is_rehearsal = %s WHERE run = 'live' AND is_rehearsal IS NULL", [arena.is_rehearsal]
    )
    check_clock(arena)


def is_off_limits(arena: Arena, address: str) -> bool:
    """Whether a rehearsal would take the real present for its own by asking here. Stand-ins run on this machine."""
    return arena.is_rehearsal and not is_on_this_machine(address)


def is_on_this_machine(address: str) -> bool:
    try:
        host = urlsplit(address).hostname or ""
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False


def check_source(arena: Arena, source: str, address: str) -> None:
    """Called before every request whose answer would be stored as known now."""
    check_clock(arena)
    if is_off_limits(arena, address):
        raise NotInRehearsal(source, "not asked, as a rehearsal takes live data only from stand-ins on this machine.")
