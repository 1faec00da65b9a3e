"""The main job from an empty database: import, backtest, a backtest with other agents, slates, and the demo.

Imports and changed backtests are measured beside release 0.2.0, and their CPU includes Postgres's.
"""

import json
import re
import tempfile
from pathlib import Path

from arena.db.connection import connect
from benchmarks.harness import HISTORY, database, keep_as, measure, measure_with_postgres, release, show
from tests.shared import ROOT, Replay


def imports(url: str, **code: object) -> None:
    for turn in ("First", "Second"):
        run = measure_with_postgres(url, "import", *HISTORY, "--json", **code)
        reports = json.loads(run.output[run.output.index("[") :])
        games = sum(report["matched"] for report in reports if report["holds"] == "games")
        shares = [float(share) for report in reports for share in re.findall(r"\((\d+\.\d)%\)", report["remarks"])]
        print(f"{turn} import: {run}; {games:,} games, {sum(report['changed'] for report in reports):,} rows changed")
    print(f"Each of {len(shares)} workbooks prices {min(shares)}% to {max(shares)}% of its regular season")


def changed_backtests(url: str, **code: object) -> None:
    """Each changes the roster that the one before it played."""
    roster = (Path(str(code.get("PYTHONPATH", ROOT))) / "agents/roster.toml").read_text()
    changes = {
        "one agent that does not learn": ('name = "chalk_charlie"', 'name = "chalk_charles"'),
        "six agents' thresholds": ("min_edge = 0.02\n", "min_edge = 0.025\n"),
    }
    with tempfile.TemporaryDirectory() as folder:
        for label, (old, new) in changes.items():
            assert old in roster
            (file := Path(folder) / "changed.toml").write_text(roster := roster.replace(old, new, 6))
            run = measure_with_postgres(url, "backtest", "--seasons", "2012-2019", "--agents", file, **code)
            print(f"backtest, {label} changed: {run}")


def main() -> None:
    print("Release 0.2.0")
    with database() as url:
        imports(url, **release())
        print("first backtest:", measure_with_postgres(url, "backtest", "--seasons", "2012-2019", **release()))
        keep_as(url, "released")
        changed_backtests(url, **release())

    print("This code")
    with database() as url:
        print("arena --help:", measure(url, "--help"))
        imports(url)
        show(url, "backtest", "--seasons", "2012-2019")
        with connect(url) as conn:
            [(size,)] = conn.execute("SELECT pg_database_size(current_database())")
        print(f"history and one backtest: {size / 1e6:.0f} MB on disk")
        keep_as(url, "backtested")
        changed_backtests(url)

    with database() as url, Replay() as replay:
        for label, moment in (
            ("first slate, empty database", "2025-06-01T15:00Z"),
            ("warm slate", "2025-06-02T15:00Z"),
            ("warm slate", "2025-06-03T15:00Z"),
        ):
            replay.set(now=moment)
            print(f"{label}:", measure(url, "slate", **replay.environment, ARENA_NOW=moment))

    with database() as url:
        try:
            print("arena demo --no-dashboard:", measure(url, "demo", "--no-dashboard"))
        finally:
            with connect(url) as conn:
                conn.execute(f"DROP DATABASE IF EXISTS {conn.info.dbname}_demo")


if __name__ == "__main__":
    main()
