"""The columns of imported tables that agents' filters name. A definition alone can't tell whether they exist."""

from collections.abc import Sequence
from contextlib import suppress

from agents.conditions import names_in
from agents.definition import Agent
from agents.engine.columns import for_each_side
from agents.spelling import likeliest
from arena.db.connection import Connection
from arena.errors import ArenaError
from arena.facts.my_tables import stored_table
from features.mine import is_mine, table_of


def check_columns(conn: Connection, agents: Sequence[Agent]) -> None:
    """Refuse a filter that names a column which no imported table has."""
    for name in sorted({name for agent in agents for name in _columns_named(agent)}):
        table = stored_table(conn, str(table_of(name)))
        if not {*for_each_side(name)} <= {*table.feature_names}:
            who = name.partition("_")[0] if name.startswith(("own_", "opp_", "away_")) else "home"
            names = [known.replace("home_my_", f"{who}_my_", 1) for known in table.feature_names]
            same_column = [known for known in names if known.endswith(name.partition(f"my_{table.name}")[2])]
            meant = likeliest(name, same_column or names)
            raise ArenaError(
                f"The table {table.name} gives no {name}. Did you mean {meant}? See `arena tables show {table.name}`."
            )


def tables_named(agent: Agent) -> set[str | None]:
    return set(map(table_of, _columns_named(agent)))


def _columns_named(agent: Agent) -> list[str]:
    with suppress(ValueError):  # a stored filter that today's rules can't read
        return list(filter(is_mine, names_in(agent.filter)))
    return []
