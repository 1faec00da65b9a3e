"""Claude, as the arena's settings have it."""

from arena.context import Arena
from news.claude import Claude


def open_claude(arena: Arena) -> Claude | None:
    """The client under today's spending cap; None without a key."""
    settings = arena.settings
    if not settings.anthropic_api_key:
        return None
    key = settings.anthropic_api_key.get_secret_value()
    address, workspace = settings.anthropic_base_url, settings.anthropic_workspace_id
    return Claude(arena.conn, key, address, settings.arena_daily_spend, arena.today(), workspace)
