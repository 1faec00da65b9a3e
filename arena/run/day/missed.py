"""Games that can no longer be decided get a skip that says why, so that the log has no holes."""

from datetime import timedelta
from typing import Any

import pandas as pd

from agents.definition import Agent
from arena.context import Arena
from arena.facts.changes import changed_games
from arena.facts.reader import read_quotes
from arena.roster.entrants import current_roster
from arena.run.day.due import RETRY_AFTER
from arena.run.day.jobs import the_day
from arena.run.joiners import begin_back_calculation
from arena.run.own_turns import priced_bets
from memory.frames import read_frame
from memory.log import LIVE, add_decisions, agent_versions
from models.markets.declared import MARKETS
from models.markets.offers import subjects

WHY = {
    "missed": "The game began before the arena could decide it.",
    "called_off": "The game was called off before this agent's turn.",
    "no_pick": "No pick was sent before first pitch.",
    "no_edge": "No look at the prices showed the edge that it wants.",
}
# Games from the live run's first day on that have begun or were called off, and the agents with no row for them.
# The clock alone never says so. A game that is called off gets until its time, and a second look, to be listed again.
# An outside agent has no rules to replay, so its record begins on the day that it joined. Any other agent's
# games from before it joined are no part of its real record.
# A challenger's record begins with its first decision.
# Only the days since an agent's log was last found complete are read, and games that have changed. While its past is
# being back-calculated, only the games since it joined are.
HOLES = """
    SELECT a.agent, g.game_id, bet.subject,
           a.takes_any_look AND EXISTS (SELECT FROM decision_rounds s WHERE s.game_date = g.game_date
               AND g.game_id = ANY(s.game_ids) AND s.decision_window = 'late' AND s.is_roster_turn) AS has_looked,
           g.status IN ('postponed', 'cancelled') AS is_called_off,
           (g.starts_at <= e.entered_at OR (b.has_past AND g.starts_at <= b.joined_at)) IS TRUE AS back_calculated
    FROM unnest(%(agents)s::text[], %(markets)s::text[], %(subjects)s::text[], %(any)s::bool[])
        a (agent, market, kind, takes_any_look)
    LEFT JOIN (SELECT agent, least(through, %(through)s) AS through FROM complete_logs) c USING (agent)
    LEFT JOIN back_calculations b USING (agent)
    CROSS JOIN LATERAL (
        SELECT * FROM games WHERE game_date BETWEEN greatest(
            %(first_day)s, c.through + 1, CASE WHEN NOT b.is_done THEN b.joined_at::date - 1 END) AND %(today)s
        UNION SELECT * FROM games WHERE game_id = ANY(%(changed)s::text[])) g
    CROSS JOIN LATERAL (
        SELECT NULL WHERE a.kind IS NULL
        UNION ALL SELECT unnest(ARRAY[g.home, g.away]) WHERE a.kind = 'club'
        UNION ALL SELECT * FROM (
            SELECT DISTINCT ON (is_home) coalesce(p.player, s.player)
            FROM starters s LEFT JOIN players p ON p.retrosheet_id = s.player
            WHERE a.kind = 'pitcher' AND s.game_id = g.game_id ORDER BY is_home, known_at DESC) last (player)
        WHERE player IS NOT NULL) bet (subject)
    LEFT JOIN entrants e USING (agent)
    WHERE g.game_date BETWEEN %(first_day)s AND %(today)s
        AND (b.is_done IS NOT false OR g.starts_at > b.joined_at)
        AND g.status <> 'scheduled'
        AND (g.starts_at <= %(now)s OR (g.status NOT IN ('postponed', 'cancelled') AND g.status_seen_at <= %(now)s))
        AND (g.status NOT IN ('postponed', 'cancelled') OR g.game_date < %(today)s
             OR coalesce(g.status_seen_at <= %(now)s - %(second_look)s, true))
        AND (a.agent <> ALL(%(outside)s::text[]) OR g.starts_at > e.entered_at)
        AND NOT EXISTS (SELECT FROM decisions d WHERE (d.run, d.game_id, d.agent) = ('live', g.game_id, a.agent)
                        AND (d.subject IS NOT DISTINCT FROM bet.subject OR d.market <> a.market)
                        OFFSET 0) -- so that each is looked up, and no plan reads the whole log
        AND (a.agent <> ALL(%(challengers)s::text[]) OR g.game_date >= (%(first_days)s::jsonb ->> a.agent)::date)"""
FIRST_DAYS = """SELECT coalesce(jsonb_object_agg(agent, day), '{}')::text FROM (
    SELECT agent, game_date AS day FROM unnest(%s::text[]) a (agent) JOIN games ON game_id = (
        SELECT min(game_id) FROM decisions d WHERE run = 'live' AND d.agent = a.agent)) d"""
FIRST_DAY = """
    SELECT game_date FROM decision_rounds s
    WHERE EXISTS (SELECT FROM decisions d WHERE d.run = 'live' AND d.game_id = ANY(s.game_ids))
    ORDER BY game_date LIMIT 1"""
NEWCOMERS = """
    SELECT agent FROM unnest(%s::text[]) a (agent)
    WHERE (SELECT min(game_id) FROM decisions d WHERE run = 'live' AND d.agent = a.agent) IS NULL
        AND agent NOT IN (SELECT agent FROM back_calculations WHERE NOT is_done)"""
# Any other agent, such as a retired one, has now passed over some changed games.
COMPLETE = """
    WITH others AS (DELETE FROM complete_logs WHERE agent <> ALL(%(agents)s::text[]))
    INSERT INTO complete_logs SELECT unnest(%(agents)s::text[]), %(through)s
    ON CONFLICT (agent) DO UPDATE SET through = excluded.through"""
STILL_UNFOLDING = timedelta(days=2)  # a game this recent can become a hole with no change to it, as time passes


def mark_missed(arena: Arena) -> str | None:
    with the_day(arena), changed_games(arena.conn, "mark_missed") as changed:
        roster = {agent.name: agent for agent in current_roster(arena)}
        # One with no row came by the roster file, or is a late agent on day one.
        new = arena.conn.execute(NEWCOMERS, [[name for name, agent in roster.items() if not agent.challenger]])
        joined = begin_back_calculation(arena, [roster[name] for (name,) in new])
        if not (first := arena.conn.execute(FIRST_DAY).fetchone()):
            return joined
        # Asked first, as a back-calculation may end at any moment.
        unfinished = {name for (name,) in arena.conn.execute("SELECT agent FROM back_calculations WHERE NOT is_done")}
        through = arena.today() - STILL_UNFOLDING
        missed = _fill_holes(arena, roster, {"first_day": first[0], "through": through, "changed": changed})
        arena.conn.execute(COMPLETE, {"agents": sorted(set(roster) - unfinished), "through": through})
    return " ".join(filter(None, [joined, f"Marked {missed} decisions as missed." * bool(missed)])) or None


def _fill_holes(arena: Arena, roster: dict[str, Agent], games: dict[str, Any]) -> int:
    """Returns how many decisions were really missed."""
    outside = [name for name, agent in roster.items() if agent.outside]
    now = arena.now()
    moments = {"now": now, "today": arena.today(), "second_look": RETRY_AFTER}
    asked = _described(arena, list(roster.values())) | {"outside": outside} | moments | games
    holes = _playable(arena, roster, read_frame(arena.conn, HOLES, asked))
    if holes.empty:
        return 0
    reason = pd.Series("missed", holes.index).mask(holes["agent"].isin(outside), "no_pick")
    reason = reason.mask(holes["has_looked"] & ~holes["back_calculated"], "no_edge")
    reason = reason.mask(holes["is_called_off"], "called_off")
    rows = holes[["agent", "game_id", "subject", "back_calculated"]].assign(
        is_control=[roster[name].is_control for name in holes["agent"]],
        market=[roster[name].market for name in holes["agent"]],
        decision_window="late",
        decided_at=now,
        decision="skip",
        reason=reason,
        rationale=reason.map(WHY),
        sized_cents=0,
        stake_before_news_cents=0,
        stake_cents=0,
    )
    add_decisions(arena.conn, LIVE, rows, agent_versions(arena.conn, list(roster.values())))
    return int(((reason == "missed") & ~holes["back_calculated"]).sum())


def _playable(arena: Arena, roster: dict[str, Agent], holes: pd.DataFrame) -> pd.DataFrame:
    """A challenger's record holds only the bets that had the prices it needs."""
    challengers = [name for name in holes["agent"].unique() if roster[name].challenger]
    if not challengers:
        return holes
    theirs = holes["agent"].isin(challengers)
    quotes = read_quotes(arena.conn, arena.now(), game_ids=holes.loc[theirs, "game_id"].unique())
    priced = [(name, *bet) for name in challengers for bet in priced_bets(roster[name], quotes).to_numpy()]
    return holes[~theirs | pd.MultiIndex.from_arrays([holes["agent"], holes["game_id"], subjects(holes)]).isin(priced)]


def _described(arena: Arena, agents: list[Agent]) -> dict[str, Any]:
    challengers = [agent.name for agent in agents if agent.challenger]
    [(first_days,)] = arena.conn.execute(FIRST_DAYS, [challengers])
    return {
        "agents": [agent.name for agent in agents],
        "markets": [agent.market for agent in agents],
        "subjects": [MARKETS[agent.market].subject for agent in agents],
        "any": [agent.window == "any" for agent in agents],
        "challengers": challengers,
        "first_days": first_days,
    }
