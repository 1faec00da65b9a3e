"""Which games the plan can carry in the markets that cost a credit an event.

They get only what is left of a day's share after the full-game prices have had a free plan's. A game is taken on
only if both of its looks can be paid for: a first, to bet at, and one in its last hour, which is its close.
"""

from collections.abc import Mapping
from datetime import datetime, timedelta

from arena.ingest.sources.credits import CALL_COST, Credits
from models.markets.looks import LATE_WINDOW

# A free plan's daily share at its largest, in February: the morning, the busiest hours and a close.
KEPT_BACK = 6 * CALL_COST
# Further looks are a luxury, and wait until the full-game prices could be fetched at every chance.
KEPT_FROM_MORE_LOOKS = 30 * CALL_COST
LOOKS_A_GAME, GAMES_A_DAY = 2, 15
BETWEEN_LOOKS, BETWEEN_LAST_LOOKS = timedelta(hours=1), timedelta(minutes=25)


def games_to_look_at(
    credits: Credits, cost: int, now: datetime, starts: Mapping[str, datetime], looked_at: Mapping[str, datetime]
) -> list[str]:
    """`starts` has the games still to come today, `looked_at` the latest look at any, and `cost` is one look's."""
    games = sorted(starts, key=starts.__getitem__)
    is_near = {game: starts[game] - LATE_WINDOW <= now for game in games}
    owed = [game for game in games if game in looked_at and looked_at[game] < starts[game] - LATE_WINDOW]
    # A close that was promised may borrow from the days to come, down to what they keep back.
    spare = credits.remaining - KEPT_BACK * (credits.days_left - 1) - CALL_COST
    closes = [game for game in owed if is_near[game]][: max(0, spare) // cost]
    on_full_games = max(KEPT_BACK, credits.used_today - credits.on_events_today + CALL_COST)
    looks = (credits.daily_share - on_full_games - credits.on_events_today) // cost
    looks -= len(owed)
    firsts = []
    for game in (game for game in games if game not in looked_at):
        looks -= 1 if is_near[game] else LOOKS_A_GAME
        if looks >= 0:
            firsts.append(game)
    more = [
        game
        for game in games
        if game in looked_at.keys() - closes
        and now - looked_at[game] >= (BETWEEN_LAST_LOOKS if is_near[game] else BETWEEN_LOOKS)
    ]
    return closes + firsts + more[: max(0, looks - (KEPT_FROM_MORE_LOOKS - KEPT_BACK) // cost)]


def games_a_day(credits: Credits, cost: int) -> int:
    """How many games of a full slate the plan carries."""
    return min(GAMES_A_DAY, max(0, credits.daily_share - KEPT_BACK) // (LOOKS_A_GAME * cost))


def credits_a_month(cost: int) -> int:
    """What 30 full slates need beyond the full-game prices."""
    return 30 * GAMES_A_DAY * LOOKS_A_GAME * cost
