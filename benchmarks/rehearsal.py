"""The scheduler's own ticks over recorded weeks. Name one to play only it, and add a number to play fewer days.

2026          1 to 21 August, on prices recorded three or four times a day
2025          June, on one unmoving price a market
eleven-books  18 July to 7 August 2026, with real closes. Its CLV is set beside that of a backtest of the same
              database, and of a backtest of the books' file in another.
strikeouts    18 to 24 July 2026, with Punchout and the controls alone, on the games that a new free key can carry
"""

import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pandas as pd

from arena.context import Arena
from arena.ingest.sources.health import closing_coverage
from arena.reports.audit.decision_rounds import audit_days, live_days
from arena.reports.audit.regrade import audit_log
from arena.roster.entrants import current_roster, retire
from arena.run.backtest import run_backtest
from arena.run.day.tick import next_job, tick
from benchmarks.harness import DATA, arena_on, database, is_kept, keep_as, measure, show
from memory.frames import read_frame
from tests.shared import Replay

ELEVEN_BOOKS = (datetime(2026, 7, 18, 10, tzinfo=UTC), 21)
WEEKS = {
    "2026": (datetime(2026, 8, 1, 10, tzinfo=UTC), 21),
    "2025": (datetime(2025, 6, 1, 10, tzinfo=UTC), 30),
    "eleven-books": ELEVEN_BOOKS,
    "strikeouts": (ELEVEN_BOOKS[0], 7),
}
ELEVEN_BOOKS_FILE = DATA / "quotes/eleven-books-changes-2026.csv.gz"
ELEVEN_BOOKS_OVER = datetime(2026, 8, 9, 10, tzinfo=UTC)
CLV_WITHIN = 0.005
PICKS = """SELECT agent, is_control, decision_window, clv FROM decision_log
           WHERE run = %s AND decision = 'pick' AND clv IS NOT NULL"""
HEARTBEAT = timedelta(minutes=15)


@contextmanager
def fetched(replay: Replay, start: datetime, full_2026: bool = False) -> Iterator[str]:
    """A throwaway database as a first tick at that moment leaves it: history and a fit, and no decision."""
    name = f"fetched_{start:%Y%m%d}"
    replay.set(now=start, full_2026=full_2026)
    if not is_kept(name):
        with database() as url:
            measure(url, "tick", **replay.environment, ARENA_NOW=start.isoformat())
            keep_as(url, name)
    with database(like=name) as url:
        yield url


def eleven_books_imported(url: str, replay: Replay, days: tuple[datetime, datetime] | None = None) -> str:
    """Fetch 2026 as history, and import the books' file or its games between two moments. Gives the ARENA_NOW."""
    now = days[1] if days else ELEVEN_BOOKS_OVER
    replay.set(now=now)
    settings = replay.environment | {"ARENA_NOW": now.isoformat()}
    measure(url, "fetch", "--seasons", "2026", **settings)
    rows = pd.read_csv(ELEVEN_BOOKS_FILE, dtype=str, keep_default_na=False)
    if days:
        starts_at = pd.to_datetime(rows["commence_time"]).groupby(rows["event_id"]).transform("last")
        rows = rows[starts_at.between(*days)]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / ELEVEN_BOOKS_FILE.name
        rows.to_csv(file, index=False)
        show(url, "import", "--changes", file, **settings)
    return now.isoformat()


def play(arena: Arena, replay: Replay, start: datetime, days: int) -> None:
    """Tick on a 15-minute heartbeat, passing over the beats at which nothing would be decided or priced."""
    now, end = start, start + timedelta(days=days)
    while now <= end:
        replay.point(arena, now)
        tick(arena)
        now += HEARTBEAT * max(1, -((now - next_job(arena)[1]) // HEARTBEAT))


def report(arena: Arena, replay: Replay, days: int) -> bool:
    def figure(query: str) -> object:
        return arena.conn.execute(query).fetchall()

    print(
        "  games, decisions, picks, missed, open:",
        figure(
            """SELECT count(DISTINCT game_id), count(*), count(*) FILTER (WHERE decision = 'pick'),
                  count(*) FILTER (WHERE reason = 'missed'), count(*) FILTER (WHERE settled_at IS NULL)
           FROM decision_log WHERE run = 'live'"""
        ),
    )
    print("  failed jobs:", figure("SELECT job, error, count(*) FROM job_log WHERE error IS NOT NULL GROUP BY 1, 2"))
    print(
        "  seconds by job:",
        figure("SELECT job, count(*), round(avg(seconds)::numeric, 1)::float FROM job_log GROUP BY 1"),
    )
    paid = [call for call in replay.calls() if call["service"] == "odds" and "markets" in call["query"]]
    credits = sum(len(call["query"]["markets"].split(",")) for call in paid)
    print(f"  Odds API credits: {credits}\n  {closing_coverage(arena, days + 1).sentence}")
    findings = [*audit_log(arena.conn), audit_days(arena, live_days(arena))]
    print("  audit:", [finding for finding in findings if finding.differences] or "clean")
    run_backtest(arena, [arena.today().year], "again", current_roster(arena))
    print(
        "  morning forecasts, and their largest gap from a backtest's:",
        figure(
            """SELECT count(*), max(abs(l.home_win_probability - b.home_win_probability))
           FROM prediction_log l JOIN prediction_log b USING (game_id, decision_window)
           WHERE l.run = 'live' AND b.run = 'again' AND decision_window = 'morning'"""
        ),
    )
    return not any(finding.differences for finding in findings)


def compare_clv(arena: Arena, replay: Replay, start: datetime, days: int) -> bool:
    """Print the agents' CLV live and in both backtests, and say whether the file's mean is near the live one."""
    picks = {"live": read_frame(arena.conn, PICKS, ["live"]), "same database": read_frame(arena.conn, PICKS, ["again"])}
    with fetched(replay, start, full_2026=True) as url:
        now = eleven_books_imported(url, replay, (start, start + timedelta(days=days)))
        with arena_on(url, ARENA_NOW=now) as other:
            run_backtest(other, [start.year], "file", current_roster(other))
            picks["the file"] = read_frame(other.conn, PICKS, ["file"])
    rows = pd.concat(picks, names=["run"]).reset_index("run")
    own = rows[~rows["is_control"]]
    rows = pd.concat([rows, own.assign(agent="all agents, " + own["decision_window"]), own.assign(agent="all agents")])
    table = (100 * rows["clv"]).groupby([rows["agent"], rows["run"]]).agg(["count", "mean"])
    print("  picks with a close, and their mean CLV in percent:")
    print(table.unstack("run").reindex(columns=list(picks), level="run").round(2).to_string())
    gap = own.loc[own["run"] == "the file", "clv"].mean() - own.loc[own["run"] == "live", "clv"].mean()
    print(f"  the file's mean CLV less the live run's, controls aside: {100 * gap:+.2f} points")
    return bool(abs(gap) <= CLV_WITHIN)


def retire_all_but(arena: Arena, name: str) -> None:
    for agent in current_roster(arena):
        if agent.name != name and not agent.is_control:
            retire(arena, agent.name)


def report_strikeouts(arena: Arena) -> bool:
    """Whether some were bet, and every one was settled."""
    bets = read_frame(arena.conn, "SELECT * FROM decision_log WHERE run = 'live' AND market = 'strikeouts'")
    picks = bets[bets["decision"] == "pick"]
    print(
        "  credits by purpose:", arena.conn.execute("SELECT purpose, sum(cost) FROM odds_credits GROUP BY 1").fetchall()
    )
    print(
        f"  strikeouts: {len(bets)} decisions on {bets['game_id'].nunique()} games;",
        bets["reason"].value_counts().to_dict(),
    )
    print(f"  {len(picks)} picks:", picks["outcome"].value_counts(dropna=False).to_dict())
    print(f"  {picks['clv'].count()} with a close, and a mean CLV of {picks['clv'].astype(float).mean():+.1%}")
    return len(picks) > 0 and bool(bets["settled_at"].notna().all())


def main(names: tuple[str, ...] = tuple(WEEKS), most_days: int = 366) -> None:
    for name in names:
        start, days = WEEKS[name][0], min(WEEKS[name][1], most_days)
        has_closes = WEEKS[name] == ELEVEN_BOOKS
        with (
            Replay() as replay,
            fetched(replay, start, full_2026=start == ELEVEN_BOOKS[0]) as url,
            arena_on(url, ODDS_API_KEY="rehearsal-key") as arena,
        ):
            if name == "strikeouts":
                retire_all_but(arena, "punchout")
            began = time.perf_counter()
            play(arena, replay, start, days)
            if name == "strikeouts":  # the last night's box scores come in after that morning's settling
                play(arena, replay, start + timedelta(days=days, hours=2), 0)
            print(f"{days} days from {start:%Y-%m-%d}, in {time.perf_counter() - began:.0f} s")
            if not report(arena, replay, days):
                sys.exit("The audit found differences.")
            if name == "strikeouts" and not report_strikeouts(arena):
                sys.exit("No strikeouts were bet, or some were left open.")
            if has_closes and not compare_clv(arena, replay, start, days):
                sys.exit(f"The backtest's mean CLV is not within {100 * CLV_WITHIN} points of the live run's.")


if __name__ == "__main__":
    main(tuple(sys.argv[1:2] or WEEKS), *map(int, sys.argv[2:]))
