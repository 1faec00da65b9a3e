"""The lab's own questions for the task board: from what agents regret, and from where the model has drifted."""

import math
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta

from agents.explain.figures import rate
from arena.context import Arena
from arena.errors import ArenaError
from arena.roster.entrants import current_roster
from arena.run.memory.regrets import regrets
from arena.tasks.board import LAB, post_question
from memory.log import LIVE

DRIFT_DAYS, FEWEST_GAMES = 30, 100
# The lab looks every week, so a plain interval would ask about luck a few times a season.
STANDARD_ERRORS = 3
MOST_OPEN = 5
MISSES = """
    SELECT count(*), avg(miss), stddev(miss) FROM (
        SELECT DISTINCT ON (game_id) {miss} AS miss FROM predictions JOIN games USING (game_id)
        WHERE run = 'live' AND status = 'final' AND NOT is_shortened AND game_date >= %s AND result_known_at <= %s
        ORDER BY game_id, predicted_at DESC) games"""
DRIFTS = {
    "total": ("home_runs + away_runs - expected_total", "games have averaged {:.1f} {} runs"),
    "moneyline": (
        "100 * ((home_runs > away_runs)::int - home_win_probability)",
        "home clubs have won {:.0f} {} games in 100",
    ),
}


def post_lab_questions(arena: Arena) -> str:
    """On Mondays, while the board is on and fewer than MOST_OPEN of the lab's questions are open."""
    if not arena.settings.arena_tasks or arena.today().weekday():
        return ""
    [(waiting,)] = arena.conn.execute("SELECT count(*) FROM tasks WHERE posted_by = %s AND outcome IS NULL", [LAB])
    posted = 0
    for cause, market, goal in [*_drifts(arena), *_regrets(arena)]:
        if waiting + posted < MOST_OPEN:
            with suppress(ArenaError):  # no season has that market's prices to score an answer on
                posted += post_question(arena, goal, market, lab_cause=cause) is not None
    return f"Posted {posted} {'question' if posted == 1 else 'questions'} on the task board." if posted else ""


def _drifts(arena: Arena) -> Iterator[tuple[str, str, str]]:
    since = arena.today() - timedelta(days=DRIFT_DAYS)
    for market, (miss, words) in DRIFTS.items():
        [(games, mean, spread)] = arena.conn.execute(MISSES.format(miss=miss), [since, arena.now()])
        if games >= FEWEST_GAMES and abs(mean) > STANDARD_ERRORS * spread / math.sqrt(games):
            way = "more" if mean > 0 else "fewer"
            goal = f"In the {DRIFT_DAYS} days to {arena.today()}, {words.format(abs(mean), way)} than the model"
            yield f"drift: {market} {way} {since.year}", market, f"{goal} expected. Is the market slow to see that too?"


def _regrets(arena: Arena) -> Iterator[tuple[str, str, str]]:
    agents = {agent.name: agent for agent in current_roster(arena) if not (agent.is_control or agent.outside)}
    for regret in regrets(arena, LIVE, list(agents.values())).query("is_clear").itertuples():
        market = agents[regret.agent].market
        goal = f"{regret.agent} skipped {regret.skips:,} bets of one kind, which beat the close by {rate(regret.clv)}:"
        yield f"regret: {market} {regret.kind}", market, f"{goal} {regret.kind}. Do such bets beat the market?"
