"""A check that an imported table does not know its games' results, as one whose rows are dated too early would."""

from collections.abc import Sequence

from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.my_tables import with_known_at
from arena.facts.reader import read_games
from arena.forecasts.my_columns import worked_out
from arena.ingest.files.mine.importer import when_known
from features.my_tables import MyTable
from models.added_inputs import telltale


def check_table(arena: Arena, stored: MyTable, seasons: Sequence[int] | None = None) -> str:
    """How many finished games it has a value for, in words, in the latest of these seasons, or of any, that it has.

    An ArenaError names a column that tracks the scores of the very games before which it is said to be known.
    """
    table = with_known_at(arena.conn, stored)
    served = table.seasons if table.period == "date" else table.seasons_served
    games = read_games(arena.conn, arena.now(), seasons={*served} & {*(seasons or served)}).query("status == 'final'")
    if games.empty:
        return "No finished game that it reaches is loaded."
    games = games[games["season"] == games["season"].max()]
    values = worked_out(arena, table, games.assign(window="late", moment=games["late_at"]))
    if found := telltale(values, games["home_runs"] - games["away_runs"], games["home_runs"] + games["away_runs"]):
        raise ArenaError(
            f"{found[0]} follows the scores of its own games (correlation {found[1]:.2f}), which nothing known before "
            f"first pitch does. So a row of {table.name} is not known {when_known(table).partition(',')[0]}."
            + (" Drop that column." if table.period == "game" else " Import it with --known after.")
        )
    return f"It has values for {values.notna().any(axis=1).sum():,} of {games['season'].max()}'s {len(games):,} games."
