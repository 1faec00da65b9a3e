"""Whose prop each row of a file is: one of its game's starters, or one of its clubs."""

from datetime import UTC, datetime

import pandas as pd

from arena.db.connection import Connection
from arena.ingest.files.dates import plain_day, read_clock
from arena.ingest.files.odds.columns import Column, Columns
from arena.ingest.files.odds.headings import Heading
from arena.ingest.files.odds.schedule import NEAR_START
from arena.ingest.files.report import Report
from arena.ingest.files.tables import NotATable
from arena.ingest.pitchers import find_pitcher, named_starters
from features.clubs import clubs_meant
from memory.frames import read_frame
from models.markets.declared import MARKETS

FETCH = "run arena fetch --seasons {}, then import this again"


def with_subjects(conn: Connection, quotes: pd.DataFrame, report: Report) -> pd.DataFrame:
    """The quotes with `subject`, for the name under `named`. One whose subject is not found is set aside."""
    asked = quotes[["game_id", "market", "named"]].drop_duplicates()
    game_ids = asked["game_id"].unique().tolist()
    starters = named_starters(conn, game_ids)
    query = "SELECT game_id, season, home, away FROM games WHERE game_id = ANY(%s)"
    games = {game_id: (season, clubs) for game_id, season, *clubs in conn.execute(query, [game_ids])}

    def subject(game_id: str, market: str, named: str) -> tuple[str | None, str]:
        """The subject, and the reason to give if it is missing."""
        season, clubs = games[game_id]
        if MARKETS[market].subject == "club":
            meant = set(clubs_meant(named)) & set(clubs)
            return (meant.pop(), "") if len(meant) == 1 else (None, "its team is not one of the game's two")
        if MARKETS[market].subject is None:
            return None, ""
        if not starters[game_id]:
            return None, f"its game was not played, or its starters are not loaded; if so, {FETCH.format(season)}"
        pitcher = find_pitcher(named, starters[game_id])
        return pitcher, "" if pitcher else "its pitcher is not one of the game's starters"

    found = [subject(*row) for row in asked.itertuples(index=False)]
    asked = asked.join(pd.DataFrame(found, asked.index, ["subject", "why"], dtype="str"))
    quotes = quotes.join(asked.set_index(["game_id", "market", "named"]), on=["game_id", "market", "named"])
    for why in filter(None, asked["why"].unique()):
        quotes = report.keep(quotes, quotes["why"] == why, why, "named")
    return quotes


def with_clubs(conn: Connection, columns: Columns, bets: pd.DataFrame, report: Report) -> tuple[Columns, pd.DataFrame]:
    """For a file that names no game: it is the one at about that time which the pitcher started."""
    start = columns.find(Heading("start"))
    if start is None or (bets["market"] != "strikeouts").any():
        raise columns.lacking("the two clubs", "home team")
    games = read_frame(conn, "SELECT game_id, starts_at, home, away FROM games").set_index("game_id")
    clubs = pd.DataFrame({"home": "", "away": ""}, columns.blanks.index)
    for written, its in bets.groupby(start.cells):
        day, clock = plain_day(written), read_clock(written)
        if not (day and clock and (zone := clock.tzinfo or start.meaning.zone)):
            raise NotATable(
                f"{columns.where}, row {its.index[0]}: it names no clubs, so its start must be a moment with its time "
                "zone, such as 2026-07-07T01:42Z. Or add columns headed home and away."
            )
        starts_at = datetime.combine(day, clock, zone).astimezone(UTC)
        starters = named_starters(conn, games.index[(games["starts_at"] - starts_at).abs() <= NEAR_START])
        everyone = {(game, player): name for game, own in starters.items() for player, name in own.items()}
        for named, rows in its.groupby("named"):
            if found := find_pitcher(named, everyone):
                clubs.loc[rows.index] = games.loc[found[0], ["home", "away"]].tolist()
    reason = "its pitcher started no loaded game at that time; arena fetch gets a season's starters"
    bets = report.keep(bets, clubs.loc[bets.index, "home"] == "", reason, "named")
    for side in clubs:
        columns = columns.having(Column(side, Heading(side=side, part="club"), clubs[side]))
    return columns, bets
