"""How long each page takes to draw in a real browser: on the 2012-19 backtest, and on a run ten times as long.

Also how varied the reasons are that the Decision page gives for a season's picks.
"""

import re
import statistics
import sys
import time
from collections.abc import Sequence

import pandas as pd

from arena.db.connection import Connection, connect
from arena.db.season_sums import sum_seasons
from arena.forecasts.reasons import reasons
from benchmarks.harness import HOME, all_cpu_seconds, backtested, environment, measure, release, released
from dashboard.frame import SCREENS
from features.clubs import CLUBS
from features.parks import PARKS
from memory.frames import read_frame
from tests.dashboard import site

DRAWS, TIMES = 3, 10
SEASONS = 8
COMPARED = ["Leaderboard", "Agent"]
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


def time_pages(url: str, titles: Sequence[str], **code: object) -> None:
    """From a click to the last chart, in a server that has imported the page but remembers no report.

    The CPU is that of the server, Postgres and the browser together.
    """
    with connect(url) as conn, site.served(environment(url, **code), HOME) as address, site.browser() as browser:
        conn.execute("VACUUM ANALYZE")
        [(decisions, game_id)] = conn.execute("SELECT count(*), max(game_id) FROM decisions").fetchall()
        print(f"{'Release 0.2.0' if code else 'This code'}, {decisions:,} decisions:")
        page = browser.new_page(viewport=site.DESKTOP)
        began = time.perf_counter()
        page.goto(address)
        site.drawn(page)
        print(f"  the first visit to a new server, in a new browser: {time.perf_counter() - began:.1f} s")
        for screen in (screen for screen in SCREENS if screen.title in titles):
            path = f"./{screen.name}?run=backtest&agent=big_jake&game={game_id}".replace("leaderboard", "")
            draws = []
            for _ in range(1 + DRAWS):
                site.follow(page, "./decision")
                conn.execute("SELECT pg_current_xact_id()")  # as any write would, this ends what is remembered
                cpu, began = all_cpu_seconds(), time.perf_counter()
                site.follow(page, path)
                draws.append((time.perf_counter() - began, all_cpu_seconds() - cpu))
            if failures := page.locator(".notice.bad").all_inner_texts():
                sys.exit(f"{screen.title}: {failures}")
            seconds, cpu = map(statistics.median, zip(*draws[1:], strict=True))
            print(f"  {screen.title}: {seconds:.2f} s ({cpu:.2f} s of CPU); {draws[0][0]:.2f} s the first time")


def compare(titles: Sequence[str]) -> None:
    """On the run that 0.2.0 stored."""
    with released() as url:
        time_pages(url, COMPARED, **release())
        measure(url, "standings")  # the upgrade
        time_pages(url, titles)
        with connect(url) as conn:
            lengthen(conn)
            conn.execute("ANALYZE games, decisions")
            cpu = all_cpu_seconds()
            sum_seasons(conn)
            print(f"Summing the added seasons, once: {all_cpu_seconds() - cpu:.1f} s of CPU")
        time_pages(url, titles)


def main() -> None:
    with backtested() as url, connect(url) as conn:
        count_reasons(conn)
    compare([screen.title for screen in SCREENS])


if __name__ == "__main__":
    main()
