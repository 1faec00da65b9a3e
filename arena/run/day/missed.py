"""Games that can no longer be decided get a skip that says why, so that the log has no holes."""

from typing import Any

import pandas as pd

from agents.definition import Agent
from arena.context import Arena
from arena.roster.entrants import current_roster
from arena.run.day.due import RETRY_AFTER
from arena.run.day.jobs import the_day
from arena.run.joiners import back_calculate
from memory.frames import read_frame
from memory.log import LIVE, add_decisions, agent_versions
from models.forecaster import OTHER_BOOKS
from models.markets.declared import MARKETS
from models.markets.fair import FEWEST_BOOKS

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
# A challenger's record begins with its first decision, and holds only the bets that enough books priced.
HOLES = """
    SELECT a.agent, g.game_id, bet.subject,
           a.takes_any_look AND EXISTS (SELECT FROM decision_rounds s WHERE s.game_date = g.game_date
               AND g.game_id = ANY(s.game_ids) AND s.decision_window = 'late' AND s.is_roster_turn) AS has_looked,
           g.status IN ('postponed', 'cancelled') AS is_called_off,
           coalesce(g.starts_at <= e.entered_at, false) AS back_calculated
    FROM games g
    CROSS JOIN unnest(%(agents)s::text[], %(markets)s::text[], %(subjects)s::text[], %(any)s::bool[], %(books)s::int[])
        a (agent, market, kind, takes_any_look, least_books)
    CROSS JOIN LATERAL (
        SELECT NULL WHERE a.kind IS NULL
        UNION ALL SELECT unnest(ARRAY[g.home, g.away]) WHERE a.kind = 'club'
        UNION ALL SELECT * FROM (
            SELECT DISTINCT ON (is_home) coalesce(p.player, s.player)
            FROM starters s LEFT JOIN players p ON p.retrosheet_id = s.player
            WHERE a.kind = 'pitcher' AND s.game_id = g.game_id ORDER BY is_home, known_at DESC) last (player)
        WHERE player IS NOT NULL) bet (subject)
    LEFT JOIN entrants e USING (agent)
    WHERE g.game_date >= (SELECT min(game_date) FROM decision_rounds s
                          WHERE EXISTS (SELECT FROM decisions d WHERE d.run = 'live' AND d.game_id = ANY(s.game_ids)))
        AND g.game_date <= %(today)s
        AND g.status <> 'scheduled'
        AND (g.starts_at <= %(now)s OR (g.status NOT IN ('postponed', 'cancelled') AND g.status_seen_at <= %(now)s))
        AND (g.status NOT IN ('postponed', 'cancelled') OR g.game_date < %(today)s
             OR coalesce(g.status_seen_at <= %(now)s - %(second_look)s, true))
        AND (a.agent <> ALL(%(outside)s::text[]) OR g.starts_at > e.entered_at)
        AND NOT EXISTS (SELECT FROM decisions d WHERE (d.run, d.game_id, d.agent) = ('live', g.game_id, a.agent)
                        AND (d.subject IS NOT DISTINCT FROM bet.subject OR d.market <> a.market))
        AND (a.least_books = 0 OR (
            g.game_date >= (%(first_days)s::jsonb ->> a.agent)::date
            AND a.least_books <= (SELECT count(DISTINCT book) FROM quotes q
                                  WHERE (q.game_id, q.market, q.stamp) = (g.game_id, a.market, 'fetched')
                                      AND q.subject IS NOT DISTINCT FROM bet.subject)))"""
FIRST_DAYS = """SELECT coalesce(jsonb_object_agg(agent, day), '{}')::text FROM (
    SELECT agent, min(game_date) AS day FROM decisions JOIN games USING (game_id)
    WHERE run = 'live' AND agent = ANY(%s::text[]) GROUP BY agent) d"""


def mark_missed(arena: Arena) -> str | None:
    with the_day(arena):
        roster = {agent.name: agent for agent in current_roster(arena)}
        query = "SELECT FROM decisions WHERE run = 'live' AND agent = %s LIMIT 1"
        joiners = [agent for name, agent in roster.items() if not arena.conn.execute(query, [name]).fetchall()]
        joiners = [agent for agent in joiners if not agent.challenger]
        joined = back_calculate(arena, joiners)
        outside = [name for name, agent in roster.items() if agent.outside]
        now = arena.now()
        moments = {"now": now, "today": arena.today(), "second_look": RETRY_AFTER}
        holes = read_frame(arena.conn, HOLES, _described(arena, list(roster.values())) | {"outside": outside} | moments)
        if holes.empty:
            return joined
        # One that has only worked-out rows came by the roster file. One that has none may be a late agent on day one.
        new = "SELECT DISTINCT agent FROM decisions WHERE run = 'live' AND agent = ANY(%s::text[])"
        back_calculated = [name for (name,) in arena.conn.execute(new, [[agent.name for agent in joiners]])]
        holes["back_calculated"] |= holes["agent"].isin(back_calculated)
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
    missed = ((reason == "missed") & ~holes["back_calculated"]).sum()
    return " ".join(filter(None, [joined, missed and f"Marked {missed} decisions as missed."])) or None


def _described(arena: Arena, agents: list[Agent]) -> dict[str, Any]:
    [(first_days,)] = arena.conn.execute(FIRST_DAYS, [[agent.name for agent in agents if agent.challenger]])
    return {
        "agents": [agent.name for agent in agents],
        "markets": [agent.market for agent in agents],
        "subjects": [MARKETS[agent.market].subject for agent in agents],
        "any": [agent.window == "any" for agent in agents],
        "books": [agent.challenger * (1 + FEWEST_BOOKS * (agent.forecaster == OTHER_BOOKS)) for agent in agents],
        "first_days": first_days,
    }
