"""The live day's commands on a log of two days and on one of 450,000 decisions, beside release 0.2.0.

The long log is made by SQL: one real day's decisions, situations, embeddings and stored inputs, repeated over the
games since 2015 and graded by those games' scores. Figures are CPU seconds, Postgres's included.
"""

import json
import resource
import subprocess
import sys
from typing import Any

from arena.db.connection import Connection, connect
from arena.db.season_sums import sum_seasons
from benchmarks.harness import (
    DATA,
    HOME,
    database,
    environment,
    is_kept,
    keep_as,
    measure,
    measure_with_postgres,
    release,
)
from tests.shared import Replay

DECISIONS = 450_000
DAYS = ["2025-06-06", "2025-06-07", "2025-06-08"]  # fifteen games each
MOST_SECONDS_TO_ADD = 10  # of CPU, after which the command is stopped
WORDS = "road underdogs with a tired bullpen"

# Each past game takes after one of the first day's, and retired twins bring the agents to twenty.
TWINS = """
    CREATE TEMP TABLE twins AS
    WITH played AS (SELECT game_id, row_number() OVER (ORDER BY game_id) - 1 AS number, count(*) OVER () AS games
                    FROM games WHERE game_date = %(day)s),
         past AS (SELECT *, row_number() OVER (ORDER BY game_id DESC) AS number FROM games WHERE game_date < %(day)s)
    SELECT past.game_id AS past_id, played.game_id, game_date AS past_date, morning_at, result_known_at,
           home_runs - away_runs AS lead, home_runs + away_runs AS runs
    FROM past JOIN played ON past.number %% games = played.number WHERE past.number <= %(games)s"""
SEATS = """
    CREATE TEMP TABLE seats AS
    SELECT DISTINCT copy, agent, agent || repeat('_retired', copy) AS name FROM decisions, generate_series(0, 1) copy
    WHERE run = 'live' ORDER BY copy, agent LIMIT 20"""
GRADED = """
    decisions t JOIN twins USING (game_id) JOIN seats USING (agent), LATERAL (
        SELECT sign(CASE side WHEN 'home' THEN lead + coalesce(line, 0) WHEN 'away' THEN coalesce(line, 0) - lead
                              WHEN 'over' THEN runs - line WHEN 'under' THEN line - runs END) AS ahead) graded
    ORDER BY past_id"""


def repeat(conn: Connection, table: str, source: str, **changed: str) -> None:
    """Add rows that are like those of `source`, whose alias is `t`, but for the changed columns."""
    query = """SELECT attname FROM pg_attribute WHERE attrelid = %s::regclass
               AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND attidentity = ''"""
    columns = [name for (name,) in conn.execute(query, [table])]
    values = ", ".join(changed.get(name, f"t.{name}") for name in columns)
    conn.execute(f"INSERT INTO {table} ({', '.join(columns)}) SELECT {values} FROM {source}")


def lengthen(url: str, is_release: bool) -> int:
    """Give a database whose first day is settled and embedded a long past. Returns its decisions."""
    rounds, embeddings = ("sittings", "meanings") if is_release else ("decision_rounds", "bet_embeddings")
    with connect(url) as conn:
        conn.execute(TWINS, {"day": DAYS[0], "games": DECISIONS // 20})
        conn.execute(SEATS)
        conn.execute("ANALYZE twins, seats, decisions")
        repeat(
            conn,
            "decisions",
            GRADED,
            agent="name",
            game_id="past_id",
            decided_at="morning_at",
            settled_at="coalesce(result_known_at, morning_at)",
            outcome="CASE ahead WHEN 1 THEN 'won' WHEN -1 THEN 'lost' WHEN 0 THEN 'push' END",
            profit_cents="round(stake_cents * CASE ahead WHEN 1 THEN price - 1 ELSE ahead END)",
            closing_probability="market_probability",
            clv="market_probability * price - 1 + (hashtext(past_id) % 100) / 2000.0",
        )
        for table in ("situations", embeddings):
            repeat(conn, table, f"{table} t JOIN twins USING (game_id) WHERE run = 'live'", game_id="past_id")
        days = f"""(SELECT * FROM {rounds} LIMIT 1) t,
                   (SELECT past_date, min(morning_at) AS at, array_agg(past_id) AS ids FROM twins GROUP BY 1) days"""
        repeat(conn, rounds, days, game_date="past_date", decided_at="at", game_ids="ids")
        conn.execute(f"VACUUM ANALYZE decisions, situations, {embeddings}, {rounds}")
        if not is_release:
            sum_seasons(conn)  # an arena sums each season once, when the next begins, and never ten in one slate
        [(decisions,)] = conn.execute("SELECT count(*) FROM decisions WHERE run = 'live'")
    return decisions


def cpu_to_add(url: str, settings: dict[str, Any]) -> str:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(
        [sys.executable, "-m", "arena", "agents", "add", "newcomer", "--like", "steady_eddie"],
        env=environment(url, **settings),
        cwd=HOME,
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS_TO_ADD, MOST_SECONDS_TO_ADD)),
    )
    if done.returncode > 0:
        sys.exit(done.stderr.decode())
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return f"{'stopped after ' if done.returncode else ''}{seconds:.1f} s of its own"


def play(name: str, code: dict[str, Any], replay: Replay) -> None:
    def at(moment: str) -> dict[str, Any]:
        replay.set(now=moment)
        return replay.environment | code | {"ARENA_NOW": moment}

    def report(log: str, day: str) -> None:
        slate = measure_with_postgres(url, "slate", **at(f"{day}T13:00Z"))
        with connect(url) as conn:
            conn.execute("INSERT INTO jobs (job, started_at, seconds) VALUES ('refit', %s, 0)", [f"{day}T13:00Z"])
        tick = measure_with_postgres(url, "tick", "--json", **at(f"{day}T14:01Z"))
        jobs = [job["job"] for job in json.loads(tick.output)]
        print(f"{name}, {log}: slate {slate.cpu_seconds:.1f} s; tick {tick.cpu_seconds:.1f} s ({', '.join(jobs)})")

    with database(like="history_by_the_release") as url:
        with connect(url) as conn:
            for table in ("games", "starters", "lineups", "weather", "pitching_lines", "batting_lines"):
                conn.execute(f"DELETE FROM {table} WHERE game_id >= %s", [DAYS[0]])
        measure(url, "slate", **at(f"{DAYS[0]}T13:00Z"))
        report("two days' log", DAYS[1])
        log = f"{lengthen(url, is_release=bool(code)):,} decisions"
        report(log, DAYS[2])
        settings = at(f"{DAYS[2]}T14:02Z")
        recall = measure_with_postgres(url, "recall", WORDS, **settings)
        print(f"{name}, {log}: recall {recall.cpu_seconds:.1f} s, peak {recall.peak_mb:.0f} MB")
        print(f"{name}, {log}: agents add {cpu_to_add(url, settings)}")


def main() -> None:
    if not is_kept("history_by_the_release"):
        with database() as url:
            names = [name for year in range(2015, 2026) for name in (f"retrosheet/{year}*", f"odds/*{year}.xlsx")]
            seasons = [file for name in names for file in DATA.glob(name)]
            measure(url, "import", DATA / "ids", *seasons, **release())
            keep_as(url, "history_by_the_release")
    with Replay() as replay:
        play("This code", {}, replay)
        play("0.2.0", release(), replay)


if __name__ == "__main__":
    main()
