"""The window `any`, live: its agents get a decision round of their own whenever prices have been fetched."""

import pandas as pd

from agents.definition import Agent
from arena.context import Arena
from arena.facts.reader import read_quotes
from arena.roster.entrants import current_roster
from arena.run.day import due
from arena.run.day.decision_round import decide_round
from arena.run.day.jobs import the_day
from arena.run.own_turns import BET, priced_bets
from memory.frames import read_frame
from models.markets.looks import LATE_WINDOW
from models.markets.offers import subjects

LAST_ROUNDS = """SELECT game_id, max(decided_at) FROM decision_rounds, unnest(game_ids) game_id
                 WHERE game_date = %s AND NOT is_outside GROUP BY game_id"""
DECIDED = """SELECT agent, game_id, coalesce(subject, '') AS subject FROM decisions
             WHERE run = 'live' AND game_id = ANY(%s::text[])"""


def decide_at_look(arena: Arena) -> str | None:
    """Offer them each undecided bet with a price newer than its game's last round, or whose last call has come."""
    with the_day(arena):
        agents = [agent for agent in current_roster(arena) if agent.window == "any"]
        if not agents:
            return None
        now, games = arena.now(), due.slate_games(arena).query("is_open and not is_waiting").set_index("game_id")
        quotes = read_quotes(arena.conn, now, game_ids=games.index)
        last_rounds = dict(arena.conn.execute(LAST_ROUNDS, [arena.today()]).fetchall())
        looked_at = pd.to_datetime(quotes["game_id"].map(last_rounds), utc=True)
        last_call = (games["starts_at"] - due.LAST_CALL).reindex(quotes["game_id"]).set_axis(quotes.index)
        is_new = ~(quotes["stood_until"].fillna(quotes["known_at"]) <= looked_at)
        is_new |= (last_call <= now) & (looked_at < last_call)
        if not is_new.any():
            return None
        new = quotes.assign(subject=subjects(quotes))[is_new]
        decided = read_frame(arena.conn, DECIDED, [games.index.tolist()])
        waiting = {agent: _waiting(agent, quotes, new, decided) for agent in agents}
        picks = 0
        for is_late, its in games.groupby(games["starts_at"] - LATE_WINDOW <= now):
            if only := [agent for agent in agents if its.index.isin(waiting[agent]).any()]:
                game_ids = its.index[its.index.isin([game for agent in only for game in waiting[agent]])].tolist()
                rows = decide_round(arena, game_ids, "late" if is_late else "morning", only=only, looks_follow=True)
                picks += (rows["decision"] == "pick").sum()
    return f"{picks} picks at these prices by agents that take any look" if picks else None


def _waiting(agent: Agent, quotes: pd.DataFrame, new: pd.DataFrame, decided: pd.DataFrame) -> list[str]:
    bets = priced_bets(agent, quotes).merge(new.loc[new["market"] == agent.market, BET].drop_duplicates())
    bets = bets.merge(decided[decided["agent"] == agent.name], "left")
    return bets.loc[bets["agent"].isna(), "game_id"].tolist()
