"""How long each page takes to draw in a real browser: on the 2012-19 backtest, and on a run ten times as long.

Also how varied the reasons are that the Decision page gives for a season's picks.
"""

import re
import statistics
import sys
import time

import pandas as pd

from arena.db.connection import Connection, connect
from arena.forecasts.reasons import reasons
from benchmarks.harness import HOME, backtested, environment
from dashboard.frame import SCREENS
from features.clubs import CLUBS
from features.parks import PARKS
from memory.frames import read_frame
from tests.dashboard import site

DRAWS, TIMES = 3, 10
SEASONS = 8
PITCHER = r"(?:[A-Z][\w.'-]+ )+\([A-Z]{2,3}\)"


def count_reasons(conn: Connection) -> None:
    query = """SELECT * FROM decision_log WHERE run = 'backtest' AND season = 2019 AND decision = 'pick'
               AND NOT is_control AND NOT is_challenger"""
    picks = read_frame(conn, query)
    said = pd.Series(reasons(conn, "backtest", picks))
    names = [club.nickname for club in CLUBS.values()] + [park.name for park in PARKS.values()]
    first = said.str.replace("|".join([PITCHER, *map(re.escape, names), r"\d+"]), "X", regex=True)
    first = first.str.split(r"[;.]", regex=True).str[0]
    commonest = [each.value_counts(normalize=True).head(4).sum() for each in (said, first)]
    weather = said[picks["agent"] == "weatherman"].str.contains("wind|weather")
    print(f"Of {len(said):,} picks in 2019, {said.str.contains(PITCHER).mean():.0%} name a pitcher.")
    print(
        "The four commonest reasons cover {:.1%}; the four commonest first phrases, less names, {:.0%}.".format(
            *commonest
        )
    )
    print(f"{weather.mean():.0%} of the Weatherman's {len(weather):,} mention the weather.")


def lengthen(conn: Connection) -> None:
    """Copy the run, with its games, prices and forecasts, onto earlier seasons. Eight years keep leap days in step."""
    for table in ("games", "quotes", "predictions", "decisions"):
        columns = conn.execute(
            """SELECT column_name, data_type FROM information_schema.columns
               WHERE table_name = %s AND is_generated = 'NEVER' AND column_name NOT IN ('mlb_pk', 'retrosheet_id')""",
            [table],
        ).fetchall()
        moved = {
            name: f"{name} - make_interval(years => back)" if kind.startswith(("date", "timestamp")) else name
            for name, kind in columns
        } | {"game_id": "(left(game_id, 4)::int - back) || substr(game_id, 5)"}
        if table == "games":
            moved["season"] = "season - back"
        conn.execute(
            f"""INSERT INTO {table} ({", ".join(moved)}) SELECT {", ".join(moved.values())}
                FROM generate_series({2 * SEASONS}, {TIMES * SEASONS}, {SEASONS}) back, {table}
                WHERE left(game_id, 4) BETWEEN '2012' AND '2019'"""
        )


def time_pages(url: str) -> dict[str, float]:
    """Median seconds from a click to the last chart, in a server that has imported the page but remembers no report."""
    seconds = {}
    with connect(url) as conn, site.served(environment(url), HOME) as address, site.browser() as browser:
        conn.execute("VACUUM ANALYZE")
        [(decisions, game_id)] = conn.execute("SELECT count(*), max(game_id) FROM decisions").fetchall()
        print(f"{decisions:,} decisions:")
        page = browser.new_page(viewport=site.DESKTOP)
        began = time.perf_counter()
        page.goto(address)
        site.drawn(page)
        print(f"  the first visit to a new server, in a new browser: {time.perf_counter() - began:.1f} s")
        for screen in SCREENS:
            path = f"./{screen.name}?run=backtest&agent=big_jake&game={game_id}".replace("leaderboard", "")
            draws = []
            for _ in range(1 + DRAWS):
                site.follow(page, "./decision")
                conn.execute("SELECT pg_current_xact_id()")  # as any write would, this ends what is remembered
                began = time.perf_counter()
                site.follow(page, path)
                draws.append(time.perf_counter() - began)
            if failures := page.locator(".notice.bad").all_inner_texts():
                sys.exit(f"{screen.title}: {failures}")
            seconds[screen.title] = statistics.median(draws[1:])
            print(f"  {screen.title}: {seconds[screen.title]:.2f} s ({draws[0]:.2f} s the first time)", flush=True)
    return seconds


def main() -> None:
    with backtested() as url:
        before = time_pages(url)
        with connect(url) as conn:
            count_reasons(conn)
            lengthen(conn)
        after = time_pages(url)
    print(
        f"At {TIMES} times the decisions: " + ", ".join(f"{page} ×{after[page] / before[page]:.1f}" for page in before)
    )


if __name__ == "__main__":
    main()
