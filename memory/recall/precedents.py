"""Past live games that are like this one, in their situation or their news. Only games settled by the moment count."""

from datetime import date, datetime
from typing import Any, NamedTuple

import psycopg

from news.embedder import Vectors
from news.retrieval.vectors import as_vector

IS_SETTLED = """
    EXISTS (SELECT FROM decisions d JOIN games g USING (game_id)
            WHERE d.run = 'live' AND d.game_id = s.game_id AND d.settled_at <= %(moment)s AND g.status = 'final')"""
# Of the nearest articles, most were never shown to a judge or are today's.
ARTICLES_TRIED = 60
LEAST_LIKENESS = 0.5


class Precedent(NamedTuple):
    game_date: date
    home: str
    away: str
    home_runs: int
    away_runs: int
    action: str | None
    hurts: str | None
    picks: dict[str, int]  # by side of the whole game, controls aside
    home_at_bet: float | None
    home_at_close: float | None


def games_like(
    conn: psycopg.Connection[Any], situation: list[float], window: str, moment: datetime, limit: int
) -> list[str]:
    """Nearest first. Games seen in the same window come before the rest."""
    found = conn.execute(
        f"""SELECT game_id FROM situations s WHERE run = 'live' AND {IS_SETTLED}
            ORDER BY decision_window <> %(window)s, situation <-> %(situation)s::real[]::vector, game_id DESC
            LIMIT %(limit)s""",
        {"situation": situation, "window": window, "moment": moment, "limit": limit},
    )
    return list(dict.fromkeys(game_id for (game_id,) in found))


def stories_like(
    conn: psycopg.Connection[Any], model: str, items: Vectors, moment: datetime, limit: int
) -> dict[str, str]:
    """Headlines nearest to any of the items, each under the first game whose judge was shown it."""
    found = conn.execute(
        f"""SELECT judged.game_id, title
            FROM (SELECT article, title, known_at,
                         (SELECT min(embedding <=> item) FROM unnest(%(items)s::text[]::vector[]) item) AS distance
                  FROM articles
                  WHERE embedding_model = %(model)s AND known_at BETWEEN %(moment)s - interval '1 year' AND %(moment)s
                  ORDER BY distance, article LIMIT %(tried)s) near,
                 LATERAL (SELECT game_id FROM signals s
                          WHERE run = 'live' AND judged_at BETWEEN near.known_at AND near.known_at + interval '4 days'
                            AND judged_at <= %(moment)s AND {IS_SETTLED}
                            AND bundle @> jsonb_build_array(jsonb_build_object('article', near.article))
                          ORDER BY judged_at, game_id LIMIT 1) judged
            WHERE distance <= %(farthest)s ORDER BY distance, article""",
        {
            "items": [as_vector(item) for item in items],
            "model": model,
            "moment": moment,
            "tried": ARTICLES_TRIED,
            "farthest": 1 - LEAST_LIKENESS,
        },
    )
    stories: dict[str, str] = {}
    for game_id, title in found:
        stories.setdefault(game_id, title)
    return dict(list(stories.items())[:limit])


def read_precedent(conn: psycopg.Connection[Any], game_id: str, moment: datetime) -> Precedent:
    """What was signalled, what the agents did, and how the moneyline and the game went."""
    [row] = conn.execute(
        """WITH settled AS (
               SELECT * FROM decisions WHERE run = 'live' AND game_id = %(game)s AND settled_at <= %(moment)s
                 AND NOT back_calculated)
           SELECT game_date, home, away, home_runs, away_runs, action, hurts,
                  (SELECT coalesce(jsonb_object_agg(side, picks), '{}')
                   FROM (SELECT side, count(*) AS picks FROM settled
                         WHERE stake_cents > 0 AND NOT is_control AND market IN ('moneyline', 'run_line', 'total')
                         GROUP BY side) by_side),
                  abs((side = 'away')::int - market_probability), abs((side = 'away')::int - closing_probability)
           FROM games
           LEFT JOIN (SELECT action, hurts FROM signals
                      WHERE run = 'live' AND game_id = %(game)s AND judged_at <= %(moment)s
                      ORDER BY judged_at DESC, signal DESC LIMIT 1) signal ON true
           LEFT JOIN (SELECT side, market_probability, closing_probability FROM settled
                      WHERE market = 'moneyline' AND closing_probability IS NOT NULL
                      ORDER BY decided_at, agent LIMIT 1) earliest ON true
           WHERE game_id = %(game)s""",
        {"game": game_id, "moment": moment},
    )
    return Precedent(*row)
