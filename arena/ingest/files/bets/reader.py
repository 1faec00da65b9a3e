"""A bet log as rows that the arena can grade, with a reason for each that it can't."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from arena.db.connection import Connection
from arena.ingest.files.bets.columns import LARGEST_STAKE, amounts, read_columns, results
from arena.ingest.files.bets.games import date_order, find_game, read_when
from arena.ingest.files.bets.wording import ALL_STARS, LIVE, OTHER_MARKET, PARLAY, Wager, read_wager
from arena.ingest.files.cells import single_prices
from arena.ingest.files.odds.schedule import NO_GAME, WHICH_CLUB, Game, Schedule
from arena.ingest.files.tables import heading_key
from models.markets.declared import GAME_LINES, MARKETS
from models.markets.prices import book_key

BASEBALL = {
    "mlb",
    "majorleaguebaseball",
    "baseballmlb",
    "mlbbaseball",
    "baseball",
    "al",
    "nl",
    "unknown",
    "unknownsport",
}
A_PARLAY, OTHER_SPORT, LIVE_BET = "a parlay", "another sport or league", "a live bet"
FOUND = {"game_id": "str", "market": "str", "subject": "str", "side": "str", "line": float, "set_aside": "str"}


def read_bets(conn: Connection, path: Path, schedule: Schedule, dates: str | None) -> tuple[pd.DataFrame, list[str]]:
    """A row for each of the file's bets, by its row number, and notes on the reading.

    Beside FOUND, it has the `words`, `book`, `price` and `stake_cents`, and the `file_result` and `file_profit`.
    A live bet is set aside, but keeps its game, so that its result can be checked.
    """
    rows = read_columns(path)
    sums = amounts(rows[["stake", "units", "profit"]].stack()).unstack()
    money, units = sums["stake"], sums["units"]
    in_units = ~(money > 0) & (units > 0)
    rows = rows.assign(price=single_prices(rows["odds"]), dollars=money.mask(in_units, units))
    rows["wager"] = [_wager(row) for row in rows.itertuples()]
    readable = rows[[isinstance(wager, Wager) for wager in rows["wager"]]]
    order = dates or date_order(pd.concat([readable[it] for it in ("day", "start", "placed", "settled")]), str(path))
    times = {
        row.Index: (
            read_when(row.day, row.start, order, row.is_utc),
            *(read_when("", text, order) for text in (row.placed, row.settled)),
        )
        for row in readable.itertuples()
    }
    notes = schedule.fetch_lacking([when.day for start, placed, _ in times.values() if (when := start or placed)])
    notes += [f"Some games could not be fetched. {schedule.failure}"] * bool(schedule.failure)
    notes += ["Stakes that are given only in units count a dollar a unit."] * bool(in_units.any())

    def found(row: Any) -> dict[str, Any]:
        if isinstance(row.wager, str):
            return {"set_aside": row.wager}
        start, placed, settled = times[row.Index]
        if not (when := start or placed) or (row.day and not start):
            return {"set_aside": "can't read its date: write it as 2025-07-05"}
        game = find_game(conn, schedule, row.wager, start, placed, settled)
        if game == NO_GAME and schedule.lacks(when.day):
            game = f"its game is not stored; run `arena fetch --seasons {when.day.year}`, or import it nearer the day"
        if isinstance(game, str):
            return {"set_aside": game}
        is_live = placed and placed.earliest and placed.earliest >= game[0].starts_at
        return {"set_aside": LIVE_BET if is_live else None} | _on_its_game(row.wager, *game)

    bets = pd.DataFrame([found(row) for row in rows.itertuples()], rows.index, list(FOUND)).astype(FOUND)
    is_live = rows["words"].str.contains(LIVE) & ~rows["wager"].isin([A_PARLAY, OTHER_SPORT])
    return bets.assign(
        set_aside=bets["set_aside"].mask(is_live, LIVE_BET),
        words=rows["words"],
        book=pd.Series([_book(name) for name in rows["book"]], rows.index, "str"),
        price=rows["price"],
        stake_cents=np.rint(rows["dollars"] * 100),
        file_result=results(rows["result"]),
        file_profit=sums["profit"].mask(in_units),
    ), notes


def _wager(row: Any) -> Wager | str:
    if PARLAY.search(row.words):
        return A_PARLAY
    if (league := heading_key(row.league) or heading_key(row.sport)) and league not in BASEBALL:
        return OTHER_SPORT
    if ALL_STARS.search(row.words):
        return "the All-Star Game"
    game = [f"{row.away} @ {row.home}"] * bool(row.away and row.home) + [f"game {row.number}"] * bool(row.number)
    wager = read_wager(" ; ".join([LIVE.sub(" ", row.words), *game]))
    if isinstance(wager, str):
        return wager
    if wager.market in GAME_LINES and heading_key(row.derivative) in ("yes", "y", "true"):
        return OTHER_MARKET
    if np.isnan(row.price):
        return "can't read its odds: write them as -110, 1.91 or 10/11" if row.odds else "it has no odds"
    if not 0.01 <= row.dollars <= LARGEST_STAKE:
        return "can't read its stake: write it as 1400 or 12.50" if row.stake else "it has no stake"
    return wager


def _on_its_game(wager: Wager, game: Game, pitcher: str | None) -> dict[str, Any]:
    market, venues = MARKETS[wager.market], {game.home: "home", game.away: "away"}
    bet = {"game_id": game.game_id, "market": wager.market, "side": wager.side, "line": wager.line, "subject": pitcher}
    if not wager.club or (market.is_over_under and market.subject != "club"):
        return bet
    clubs = [club for club in wager.club if club in venues]
    if len(clubs) != 1:
        return {"set_aside": WHICH_CLUB if clubs else "its club is not one of the game's two"}
    if wager.side in venues.values() and wager.side != venues[clubs[0]]:
        return {"set_aside": "its club and its side disagree: name only the club that you backed"}
    return bet | ({"subject": clubs[0]} if market.subject else {"side": venues[clubs[0]]})


def _book(name: str) -> str | None:
    """Pikkit writes "Draftkings Sportsbook" and "Caesars - New York"."""
    return book_key(name[:60].partition(" - ")[0]).removesuffix("sportsbook") or None
