"""The run `tracked`: bets that people made elsewhere, at the prices and stakes that they report, graded by the arena.

Nothing here was seen before its game, so it is not the live log: a bet can be taken back, and is graded again in place.
"""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import pandas as pd

from agents.engine.grading import grade_bets
from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.reader import read_games
from arena.ingest.downloads.results import fetch_results
from arena.ingest.files.bets.reader import read_bets
from arena.ingest.files.odds.schedule import Schedule
from arena.ingest.files.records import lock_stores, recorded
from arena.ingest.files.report import Report
from arena.ingest.sources.schedule import sync_schedule
from arena.roster.entrants import current_roster
from arena.run.settlement import TRACKED_BETS, regrade_tracked
from memory.frames import read_frame
from memory.log import TRACKED, add_decisions

NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")
SAME_BET = ["game_id", "market", "subject", "side", "line", "book", "price", "stake_cents"]
FETCHED_AHEAD = timedelta(days=7)
# A profit may be off by the rounding of a price that is written to two decimals.
PROFIT_WITHIN = 0.01


@dataclass(frozen=True)
class Imported:
    """`bets` has `read_bets`' columns, the arena's `outcome`, `profit` and `clv`, `is_new` and `differs`."""

    name: str
    bets: pd.DataFrame
    report: Report
    number: int | None  # in `arena imports list`; None if nothing was new


def import_bets(arena: Arena, path: Path, name: str, dates: str | None = None, dry_run: bool = False) -> Imported:
    """Add the file's bets that this bettor does not have yet, and grade them."""
    conn, report = arena.conn, Report(str(path), "bets")
    with conn.transaction(force_rollback=dry_run):
        lock_stores(conn)
        name = _bettor(arena, name)
        bets, report.notes = read_bets(conn, path, Schedule(conn, lambda day: _fetch(arena, day)), dates)
        for why in bets["set_aside"].dropna().unique():
            report.keep(bets, bets["set_aside"] == why, why, "words", "bet")
        good = _counted(bets[bets["set_aside"].isna()])
        is_new = _among(good, _logged(arena, name))["bet_number"].isna()
        report.matched, report.changed = len(good), int(is_new.sum())
        numbers = []

        def add(number: int) -> Report:
            if report.changed:
                _add(arena, name, good[is_new])
                numbers.append(number)
            return report

        recorded(arena, "bets", add)
        regrade_tracked(arena)
        games = read_games(conn, arena.now(), game_ids=bets["game_id"].dropna().unique())
        bets = bets.assign(is_new=is_new, clv=_among(good, _logged(arena, name))["clv"])
    bets = bets.join(grade_bets(bets.dropna(subset="game_id"), games))
    bets["profit"] = bets["profit_cents"].astype(float) / 100
    is_told = bets["outcome"].notna() & bets["file_result"].notna()
    is_off = (bets["profit"] - bets["file_profit"]).abs() > PROFIT_WITHIN * (bets["stake_cents"] / 100 + 1)
    bets["differs"] = pd.Series(index=bets.index, dtype="str").mask(is_told & is_off, "profit")
    bets["differs"] = bets["differs"].mask(is_told & (bets["outcome"] != bets["file_result"]), "result")
    return Imported(name, bets, report, next(iter(numbers), None))


def _bettor(arena: Arena, name: str) -> str:
    """The name as it is already spelled, if it is in the run."""
    if not NAME.fullmatch(name):
        raise ArenaError(f"Can't call a bettor {name!r}. Use up to 40 letters, digits, dashes and underscores.")
    if any(agent.name.casefold() == name.casefold() and not agent.outside for agent in current_roster(arena)):
        raise ArenaError(f"{name} is one of the arena's agents. Choose another name.")
    query = "SELECT agent FROM decisions WHERE run = 'tracked' AND lower(agent) = lower(%s) LIMIT 1"
    return (arena.conn.execute(query, [name]).fetchone() or [name])[0]


def _fetch(arena: Arena, first_day: date) -> str:
    """The season's games from this day on, with those of the coming days."""
    today, got = arena.today(), fetch_results(arena, first_day)
    got = got and f"{got[0].upper()}{got[1:]}."
    if first_day.year != today.year:
        return got
    return f"{got} {sync_schedule(arena, today + timedelta(days=1), today + FETCHED_AHEAD)}".strip()


def _logged(arena: Arena, name: str) -> pd.DataFrame:
    return _counted(read_frame(arena.conn, f"{TRACKED_BETS} AND agent = %s ORDER BY bet_number", [name]))


def _counted(bets: pd.DataFrame) -> pd.DataFrame:
    """With `repeat`, so that the same bet made twice is two bets, and is still two after a second import."""
    bets = bets.astype({"stake_cents": "int64", "line": float}).assign(price=bets["price"].round(6))
    return bets.assign(repeat=bets.groupby(SAME_BET, dropna=False).cumcount())


def _among(bets: pd.DataFrame, logged: pd.DataFrame) -> pd.DataFrame:
    return bets.merge(logged, "left", [*SAME_BET, "repeat"]).set_axis(bets.index)


def _add(arena: Arena, name: str, bets: pd.DataFrame) -> None:
    conn = arena.conn
    conn.execute("INSERT INTO runs (run) VALUES ('tracked') ON CONFLICT DO NOTHING")
    games = read_frame(
        conn,
        """SELECT game_id, least(starts_at - interval '1 minute', %s) AS decided_at,
                  (SELECT coalesce(max(bet_number), 0) FROM decisions d
                   WHERE (run, d.game_id, agent) = ('tracked', g.game_id, %s)) AS made
           FROM games g WHERE game_id = ANY(%s)""",
        [arena.now(), name, bets["game_id"].unique().tolist()],
    )
    rows = bets[[*SAME_BET, "words"]].merge(games)
    rows = rows.assign(
        agent=name,
        bet_number=rows["made"] + rows.groupby("game_id").cumcount() + 1,
        is_control=False,
        decision_window="morning",
        decision="pick",
        reason="pick",
        rationale="Self-reported: " + rows["words"].str.replace(" ; ", "; ").map(arena.settings.without_keys),
        sized_cents=rows["stake_cents"],
        stake_before_news_cents=rows["stake_cents"],
    )
    # A bettor has no rules, and so no version of them.
    add_decisions(conn, TRACKED, rows.drop(columns=["words", "made"]), {name: 0})
