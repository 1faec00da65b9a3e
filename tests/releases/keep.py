"""Writes this release's small database. Run it once before a release: python -m tests.releases.keep"""

import json
import tempfile
from importlib.metadata import version
from pathlib import Path

from arena.context import open_arena
from arena.db.backup import backup
from arena.demo.league import simulate_league
from arena.demo.play import play_demo
from arena.roster.entrants import changed_agent, find_agent, retire
from arena.roster.pauses import pause
from arena.run.joiners import join
from arena.run.settlement import settle
from arena.settings import Settings
from tests.league import LEAGUE, OPENING_DAY, at

HERE = Path(__file__).parent
LAST_DAY = 4


def seen_through_views(conn, columns=None):
    """For each view that users read: its columns, how many rows it has, and a digest of them."""
    query = r"""
        SELECT table_name, array_agg(column_name::text ORDER BY ordinal_position) FROM information_schema.columns
        WHERE table_schema = current_schema() AND table_name LIKE '%\_log' GROUP BY 1 ORDER BY 1"""
    seen = {}
    for view, names in (columns or dict(conn.execute(query).fetchall())).items():
        row = "ROW(" + ", ".join(f'"{name}"' for name in names) + ")::text"
        [found] = conn.execute(
            f"""SELECT count(*), md5(string_agg({row}, '' ORDER BY {row} COLLATE "C")) FROM {view}"""
        )
        seen[view] = {"columns": " ".join(names), "rows": found[0], "digest": found[1]}
    return seen


def main():
    name = HERE / version("mlb-arena")
    with tempfile.TemporaryDirectory() as home:
        settings = Settings(arena_home=home, database_url=None, arena_now=OPENING_DAY, anthropic_api_key=None)
        with open_arena(settings) as arena:
            play_demo(at(arena, LAST_DAY), simulate_league(**LEAGUE, news_days=LEAGUE["days"]), settled_days=2)
            join(arena, [changed_agent(find_agent(arena, "big_jake"), {"name": "late_joiner"})])
            arena.conn.execute(
                """UPDATE games SET (home_runs, away_runs) = (away_runs, home_runs)
                   WHERE game_id = (SELECT min(game_id) FROM decision_log WHERE run = 'live' AND outcome = 'won')"""
            )
            settle(arena)
            pause(arena, "professor")
            retire(arena, "one_shot")
            arena.conn.execute("DELETE FROM cache WHERE name LIKE 'features%'")
            print(backup(arena.conn, Path(f"{name}.zip")))
            Path(f"{name}.json").write_text(json.dumps(seen_through_views(arena.conn), indent=1) + "\n")


if __name__ == "__main__":
    main()
