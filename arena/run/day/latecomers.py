"""An agent that is entered after the roster's morning turn gets one of its own, on the games that are still ahead."""

import pandas as pd

from agents.definition import Agent
from arena.context import Arena
from arena.ingest.sources.prices import freshly_priced, sync_prices
from arena.roster.entrants import current_roster
from arena.roster.pauses import markets_played
from arena.run.day.decision_round import decide_round
from arena.run.day.due import PRICES_RETRY_AFTER
from arena.run.day.jobs import Job, job, last_run

UNDECIDED = """
    SELECT e.agent, array_agg(DISTINCT g.game_id), max(e.entered_at)
    FROM entrants e JOIN decision_rounds s ON s.decided_at <= e.entered_at CROSS JOIN unnest(s.game_ids) g (game_id)
    WHERE s.game_date = %s AND s.is_roster_turn AND g.game_id = ANY(%s::text[])
        AND NOT EXISTS (SELECT FROM decisions d WHERE (d.run, d.game_id, d.agent) = ('live', g.game_id, e.agent))
    GROUP BY e.agent"""


def are_due(arena: Arena, games: pd.DataFrame) -> bool:
    tried = last_run(arena, "latecomers")
    is_resting = (
        tried and tried != last_run(arena, "latecomers", clean=True) and tried > arena.now() - PRICES_RETRY_AFTER
    )
    return not is_resting and bool(_waiting(arena, games))


def latecomers_job(arena: Arena, games: pd.DataFrame) -> Job:
    """They take prices fetched now, as the morning's may be gone. A game with none is left to the late window."""
    waiting = _waiting(arena, games)
    with job(arena, "latecomers") as run:
        run.attempt(sync_prices, arena, "morning", markets_played(arena))
        if game_ids := sorted(freshly_priced(arena) & {game_id for its in waiting.values() for game_id in its}):
            rows = decide_round(arena, game_ids, "morning", only=list(waiting))
            picks, names = (rows["decision"] == "pick").sum(), ", ".join(agent.name for agent in waiting)
            run.notes.append(f"{picks} picks and {len(rows) - picks} skips by {names}")
    return run


def _waiting(arena: Arena, games: pd.DataFrame) -> dict[Agent, list[str]]:
    """Each agent that has had no turn since it was entered, with the games that the others have decided without it."""
    ahead = games.loc[games["is_open"] & games["has_decisions"], "game_id"].tolist()
    undecided = arena.conn.execute(UNDECIDED, [arena.today(), ahead]).fetchall()
    if not undecided:
        return {}
    served = last_run(arena, "latecomers", clean=True)
    unserved = {name: game_ids for name, game_ids, entered_at in undecided if not served or served < entered_at}
    return {
        agent: unserved[agent.name]
        for agent in current_roster(arena)
        if agent.name in unserved and agent.window in ("morning", "anticipate") and not agent.outside
    }
