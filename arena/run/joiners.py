"""An agent that joins the live run late gets its earlier days worked out, and marked as back-calculated."""

from collections.abc import Sequence

from agents.definition import Agent
from agents.engine.season import play
from agents.explain.records import decision_rows
from arena.context import Arena
from arena.facts.reader import read_games, read_quotes, read_starters
from arena.ingest.rehearsal import check_clock
from arena.roster.entrants import enter
from arena.run.boards import run_board
from arena.run.day.jobs import the_day
from arena.run.forecasters import log_other_forecasts, with_forecasters
from arena.run.own_turns import with_own_turns
from arena.run.settlement import settle
from memory.log import LIVE, add_decisions, agent_versions
from models.markets.offers import subjects


def back_calculate(arena: Arena, agents: Sequence[Agent]) -> str | None:
    """Play the agents over the boards that the roster saw, and log the games that they lack. Call it in `the_day`."""
    joiners = [agent for agent in agents if not agent.outside]
    board = run_board(arena, LIVE) if joiners else None
    if board is None:
        return None
    game_ids = board.turns["game_id"].unique().tolist()
    quotes = read_quotes(arena.conn, arena.now(), game_ids=game_ids)
    results, starters = (read(arena.conn, arena.now(), game_ids=game_ids) for read in (read_games, read_starters))
    games = with_forecasters(arena, board, joiners, quotes)
    board = with_own_turns(games, joiners, quotes, starters, arena.settings)
    rows = decision_rows(joiners, board, play(joiners, board, results))
    query = "SELECT agent, game_id, coalesce(subject, '') FROM decisions WHERE run = 'live' AND agent = ANY(%s)"
    decided = set(arena.conn.execute(query, [[agent.name for agent in joiners]]))
    bets = zip(rows["agent"], rows["game_id"], subjects(rows), strict=True)
    rows = rows.loc[[bet not in decided for bet in bets]]
    if rows.empty:
        return None
    rows["rationale"] = [arena.settings.without_keys(text) for text in rows["rationale"]]
    log_other_forecasts(arena.conn, LIVE, games)
    add_decisions(arena.conn, LIVE, rows.assign(back_calculated=True), agent_versions(arena.conn, joiners))
    return f"Back-calculated {len(rows)} decisions of {', '.join(rows['agent'].unique())}."


def join(arena: Arena, agents: Sequence[Agent]) -> str:
    """Enter the agents, all or none, and work out the days that they have missed."""
    with the_day(arena), arena.conn.transaction():
        check_clock(arena)
        for agent in agents:
            enter(arena, agent)
        past = back_calculate(arena, agents)
    settle(arena)
    names = ", ".join(agent.name for agent in agents)
    return f"Entered {names}. {past or 'The next slate or backtest plays the new roster.'}"
