"""An agent that joins the live run late gets its earlier days worked out, and marked as back-calculated.

A short past is worked out at once. A long one waits in `back_calculations`, and is done a season at a time between the
day's jobs. The agent plays meanwhile, as no real decision reads a back-calculated one.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import datetime

from agents.definition import Agent
from agents.engine.board import Board
from agents.engine.season import play
from agents.explain.records import decision_rows
from arena.context import Arena
from arena.db.locks import alone
from arena.errors import ArenaError
from arena.facts.reader import read_games, read_many_quotes, read_starters
from arena.ingest.rehearsal import check_clock
from arena.roster.entrants import current_roster, enter
from arena.run.boards import run_board
from arena.run.forecasters import log_other_forecasts, with_forecasters
from arena.run.own_turns import with_own_turns
from arena.run.settlement import settle
from memory.log import LIVE, add_decisions, agent_versions
from models.markets.offers import subjects

ROUNDS_AT_ONCE = 100  # about two weeks of the scheduler's, and a second or two of work
SEASONS_LEFT = """
    SELECT season, array_agg(agent ORDER BY agent)
    FROM back_calculations,
         generate_series(greatest(next_season, (SELECT extract(year FROM min(game_date))::int FROM decision_rounds)),
                         extract(year FROM joined_at AT TIME ZONE 'UTC')::int) season
    WHERE NOT is_done AND agent = ANY(%s) GROUP BY season ORDER BY season"""


def join(arena: Arena, agents: Sequence[Agent]) -> str:
    """Enter the agents, all or none, and see to the days that they have missed."""
    with arena.conn.transaction():
        check_clock(arena)
        for agent in agents:
            enter(arena, agent)
        past = begin_back_calculation(arena, agents)
    if past and not is_back_calculating(arena):
        settle(arena)
    names = ", ".join(agent.name for agent in agents)
    return f"Entered {names}. {past or 'The next slate or backtest plays the new roster.'}"


def begin_back_calculation(arena: Arena, agents: Sequence[Agent]) -> str | None:
    """Note that they joined now, and work out their past if it is short."""
    joiners = [agent for agent in agents if not agent.outside]
    query = "SELECT FROM decision_rounds WHERE is_roster_turn LIMIT %s"
    rounds = arena.conn.execute(query, [ROUNDS_AT_ONCE + 1]).rowcount if joiners else 0
    if not rounds:
        return None
    is_short = rounds <= ROUNDS_AT_ONCE
    with arena.conn.transaction():
        arena.conn.execute(
            """INSERT INTO back_calculations (agent, joined_at, is_done) SELECT unnest(%s::text[]), %s, %s
               ON CONFLICT (agent) DO UPDATE
               SET (joined_at, is_done, next_season) = (excluded.joined_at, excluded.is_done, 0)""",
            [[agent.name for agent in joiners], arena.now(), is_short],
        )
        if is_short:
            return back_calculate(arena, joiners)
    return (
        f"The earlier days of {', '.join(agent.name for agent in joiners)} will be back-calculated between"
        " the scheduler's jobs, or by `arena settle`. Play begins without waiting for that."
    )


def back_calculate(arena: Arena, agents: Sequence[Agent]) -> str | None:
    """Play the agents over the boards that the roster saw, and log the games that they lack."""
    board = run_board(arena, LIVE)
    return _told(_play_past(arena, agents, board, arena.now())) if board else None


def is_back_calculating(arena: Arena) -> bool:
    waiting = {name for (name,) in arena.conn.execute("SELECT agent FROM back_calculations WHERE NOT is_done")}
    return bool(waiting) and any(agent.name in waiting for agent in current_roster(arena))


def continue_back_calculation(arena: Arena, has_time: Callable[[], bool] = lambda: True) -> str | None:
    """Work out a season, and then more while there is time. Call it outside `the_day`, which it takes only to settle.

    An agent that fails stops only itself.
    """
    roster = {agent.name: agent for agent in current_roster(arena)}
    logged, failures = Counter[str](), dict[str, str]()
    with alone(arena, "back-calculating"):
        joined_at = dict(arena.conn.execute("SELECT agent, joined_at FROM back_calculations").fetchall())
        for season, names in arena.reporter.track(
            arena.conn.execute(SEASONS_LEFT, [list(roster)]).fetchall(), "Back-calculating seasons"
        ):
            if not (names := [name for name in names if name not in failures]):
                continue
            board = run_board(arena, LIVE, season)
            for name in names:
                try:
                    with arena.conn.transaction():
                        logged += _play_past(arena, [roster[name]], board, joined_at[name]) if board else Counter()
                        arena.conn.execute(
                            "UPDATE back_calculations SET next_season = %s, is_done = %s WHERE agent = %s",
                            [season + 1, season >= joined_at[name].year, name],
                        )
                except ArenaError as error:
                    failures[name] = f"{name} can't be back-calculated. {error}"
            settle(arena)
            if not has_time():
                break
    if failures:
        raise ArenaError(" ".join(failures.values()))
    return _told(logged)


def _play_past(arena: Arena, agents: Sequence[Agent], board: Board, joined_at: datetime) -> Counter[str]:
    """Log their decisions on the board's games that had begun when they joined, and count each agent's."""
    game_ids = board.turns["game_id"].unique().tolist()
    quotes = read_many_quotes(arena.conn, arena.now(), game_ids=game_ids)
    results, starters = (read(arena.conn, arena.now(), game_ids=game_ids) for read in (read_games, read_starters))
    games = with_forecasters(arena, board, agents, quotes)
    board = with_own_turns(games, agents, quotes, starters, arena.settings)
    rows = decision_rows(agents, board, play(agents, board, results))
    query = """SELECT agent, game_id, coalesce(subject, '') FROM decisions
               WHERE run = 'live' AND agent = ANY(%s) AND game_id = ANY(%s)"""
    decided = set(arena.conn.execute(query, [[agent.name for agent in agents], game_ids]))
    bets = zip(rows["agent"], rows["game_id"], subjects(rows), strict=True)
    rows = rows.loc[[bet not in decided for bet in bets]]
    rows = rows[rows["game_id"].isin(games.turns.loc[games.turns["starts_at"] <= joined_at, "game_id"])]
    if rows.empty:
        return Counter()
    rows["rationale"] = [arena.settings.without_keys(text) for text in rows["rationale"]]
    log_other_forecasts(arena.conn, LIVE, games)
    add_decisions(arena.conn, LIVE, rows.assign(back_calculated=True), agent_versions(arena.conn, agents))
    arena.conn.execute(
        "UPDATE back_calculations SET has_past = true WHERE agent = ANY(%s)", [rows["agent"].unique().tolist()]
    )
    return Counter(rows["agent"])


def _told(logged: Counter[str]) -> str | None:
    return f"Back-calculated {logged.total()} decisions of {', '.join(logged)}." if logged else None
