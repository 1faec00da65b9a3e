"""When a run's games must be read again."""

from datetime import datetime

from arena.db.connection import Connection

# A backtest changes only by being replaced. The live run changes with each decision round, first pitch and result.
# Either is read with the roster's forecasters, and with the imported tables and forecasts.
STATE = """
    SELECT concat_ws(' ', current_database(), run, created_at, (
        SELECT string_agg(DISTINCT definition ->> 'forecaster', ' ') FROM entrants
        WHERE definition ->> 'forecaster' <> 'house'), (
        SELECT string_agg(concat_ws(' ', name, digest), ' ' ORDER BY name) FROM my_tables), (
        SELECT concat(count(*), max(read_at)) FROM imported_forecasts), CASE WHEN run = 'live' THEN (
        SELECT concat_ws(' ', max(decision_round), md5(string_agg(
                   concat_ws(' ', game_id, status, home_runs, away_runs, starts_at <= %(now)s,
                             status_seen_at <= %(now)s, result_known_at <= %(now)s),
                   ' ' ORDER BY game_id, decision_round)))
        FROM decision_rounds, unnest(game_ids) sat (game_id) JOIN games USING (game_id)) END)
    FROM runs WHERE run = %(run)s
"""


def board_state(conn: Connection, run: str, now: datetime) -> str:
    """Text that stays the same for as long as a trial on the run would, whatever else is written meanwhile."""
    return "".join(state for (state,) in conn.execute(STATE, {"run": run, "now": now}))
