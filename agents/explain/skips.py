"""Why an agent made no bet, in the few words that fit a table's cell."""

from agents.engine.reasons import REASONS

BRIEF = {
    "missed": "arena not running",
    "called_off": "game called off",
    "paused": "paused",
    "price_in_play": "price from after first pitch",
    "game_started": "game had started",
    "price_impossible": "impossible price",
    "price_stale": "price too old",
    "price_before_starter_change": "starter changed since the price",
    "price_contradicted": "price looked wrong",
    "last_game_missing": "a club's last result missing",
    "edge_too_large": "too good to be true",
    "no_price": "no price on offer",
    "no_forecast": "no forecast",
    "agent_error": "its own code failed",
    "no_pick": "left it alone",
    "starter_unannounced": "starter not announced",
    "wrong_side": "not its kind of side",
    "price_range": "price outside its range",
    "filtered": "not its kind of game",
    "no_edge": "price not good enough",
    "pick_limit": "day's picks already made",
    "stake_too_small": "stake under a dollar",
    "bankroll": "not enough money",
    "stake_cap": "over its limit for one bet",
    "daily_cap": "over its limit for the day",
    "size_on_offer": "too little on offer",
    "lesson": "stopped by a lesson",
    "recall": "similar bets did badly",
    "news_veto": "stopped by the news",
}


def reason_in_words(reason: str) -> str:
    """A reason with no brief form gives its whole meaning."""
    return BRIEF.get(reason) or REASONS.get(reason) or reason.replace("_", " ")
