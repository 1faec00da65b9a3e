"""A decision in words: the bet, then what became of it. What drove it is told apart, by `why`."""

import re
from functools import lru_cache
from typing import Any

import pandas as pd

from agents.definition import Agent
from agents.engine.rails import STAKE_RAILS
from agents.engine.reasons import REASONS
from agents.explain.describe import CONTROL_WORDS, SIDE_WORDS, money, price_range_in_words, sizing_in_words
from agents.explain.figures import PriceText, american, as_set, capital, rate
from agents.explain.filters import filter_in_words
from features.clubs import CLUBS
from models.forecaster import OTHER_BOOKS
from models.markets.books import UNNAMED_BOOK, book_name
from models.markets.declared import MARKETS

# Earlier releases logged the name of one input, whether or not the agent heeded the model.
BEST_ARGUMENT = re.compile(r" Most in their favour: [^.]*\.")
BY_ITS_RULES = ("wrong_side", "price_range", "filtered", "pick_limit", "edge_too_large")


def rationale(agent: Agent, row: Any) -> str:
    """As it is logged. `row` has a decision's columns, and those that `records` adds for wording."""
    if row.side is None:
        return f"{REASONS[row.reason]} {row.note}".rstrip()
    opening = _opening(agent, row, f"{_side(row)} at {row.american}", row.has_forecast)
    opening += f" ({row.book})" if agent.shopping or agent.outside else ""
    sentences = [f"{opening}; {_stake(agent, row)}."] if row.sized_cents else [f"{opening}. Passed: {_why(agent, row)}"]
    if agent.window == "anticipate" and row.decision_window == "late":
        sentences.append("Decided at the late price.")
    sentences += [row.note, *_trims(row)]
    return " ".join(filter(None, sentences))


def retold(agent: Agent, row: Any, price_text: PriceText) -> str:
    """A row of `decision_log` in today's words and its reader's odds.

    The bet and the agent's rules are told afresh from their figures. What follows them, such as a note, a lesson or a
    headline, is in no column, and stays as it was logged.
    """
    if pd.isna(row.side) or pd.isna(row.market_probability):
        return str(row.rationale)
    head, found, rest = row.rationale.partition(f" at {american(row.price)}")
    if not found:
        return str(row.rationale)
    opening = _opening(agent, row, f"{_side(row)} at {price_text(row.price)}", "%" in head)
    if agent.shopping or agent.outside:
        opening += f" ({book_name(row.book)})" * (row.book != UNNAMED_BOOK)
        rest = rest.removeprefix(f" ({row.book})")
    is_short_of_edge = row.reason == "no_edge" and row.edge < agent.min_edge
    if not agent.names_its_picks and (is_short_of_edge or row.reason in BY_ITS_RULES):
        rest = f". Passed: {_why(agent, row, price_text)}"
    return opening + BEST_ARGUMENT.sub("", rest, 1)


def _opening(agent: Agent, row: Any, bet: str, has_forecast: bool) -> str:
    if agent.control:
        return f"Control, on {CONTROL_WORDS[agent.control]}: {bet}"
    if row.reason in ("price_impossible", "price_in_play", "no_forecast") or not has_forecast:
        return capital(bet)
    if agent.outside and row.model_probability == row.market_probability:
        return capital(bet)
    if agent.forecaster == OTHER_BOOKS:
        return f"The other books give {row.model_probability:.1%} to {bet}"
    return f"Own view {row.model_probability:.1%}, market {row.market_probability:.1%} on {bet}"


def _club(abbreviation: str) -> str:
    return f"the {CLUBS[abbreviation].nickname}" if abbreviation in CLUBS else abbreviation


def _side(row: Any) -> str:
    market = MARKETS[row.market]
    if market.subject:
        return market.bet_in_words(row.side, row.line, _club(row.subject_name))
    if market.is_over_under:
        return f"{market.bet_in_words(row.side, row.line)} in {row.away} at {row.home}"
    return market.bet_in_words(_club(row.home if row.side == "home" else row.away), row.line)


def _stake(agent: Agent, row: Any) -> str:
    if agent.names_its_picks:
        return money(row.sized_cents)
    limits = "the size on offer" if row.size_cents == row.sized_cents else "its caps"
    held = f" (held by {limits} from {money(row.asked_cents)})" if row.asked_cents > row.sized_cents else ""
    return f"{sizing_in_words(agent)}, {money(row.sized_cents)}{held}"


def _why(agent: Agent, row: Any, price_text: PriceText = american) -> str:
    match row.reason:
        case "no_edge" if row.edge >= agent.min_edge:
            return f"a lesson raised its threshold over this edge of {rate(row.edge)}."
        case "no_edge":
            edge, (rounded, wanted) = rate(row.edge), _threshold(agent.min_edge)
            short = "its edge is just" if edge == rounded else f"an edge of {edge} is"
            return f"{short} under the {wanted} that it wants."
        case "edge_too_large" if row.edge > agent.max_edge:
            return f"an edge of {rate(row.edge)} is too large to be true."
        case "edge_too_large":
            return "the model alone is too far from the market to be believed."
        case "no_forecast" if agent.forecaster == OTHER_BOOKS:
            return "too few other books have a price to tell what is fair."
        case "wrong_side":
            return f"it backs only {SIDE_WORDS.get(agent.sides, agent.sides)}."
        case "price_range":
            return f"it takes prices {price_range_in_words(agent, price_text)}."
        case "filtered":
            return f"it bets only {filter_in_words(agent.filter, price_text)}."
        case "pick_limit":
            return f"it has made its {agent.picks_per_day} pick{'s' * (agent.picks_per_day > 1)} for the day."
    meaning = REASONS[row.reason]
    asked = f" It asked for {money(row.asked_cents)}." if row.reason in STAKE_RAILS else ""
    return meaning[0].lower() + meaning[1:] + asked


@lru_cache
def _threshold(min_edge: float) -> tuple[str, str]:
    """Rounded as an edge is, and as it was set. Most of a backtest's rows name one."""
    return rate(min_edge), as_set(min_edge)


def _trims(row: Any) -> list[str]:
    sentences = []
    if row.sized_cents or row.reason == "no_edge":
        sentences += [row.lesson_note, row.recall_note if row.sized_cents else ""]
    if row.reason in ("lesson", "recall"):
        sentences.append(f"Skipped on {'a lesson' if row.reason == 'lesson' else 'its own record'}.")
    elif row.stake_before_news_cents < row.sized_cents:
        sentences.append(f"Memory trimmed it to {money(row.stake_before_news_cents)}.")
    if row.stake_cents < row.stake_before_news_cents:
        verdict = f"News trimmed it to {money(row.stake_cents)}" if row.stake_cents else "News vetoed it"
        why = row.news_reason if isinstance(row.news_reason, str) else ""
        sentences.append(f"{verdict}: {why}" if why else f"{verdict}.")
    return [sentence if sentence.endswith((".", "!", "?")) else f"{sentence}." for sentence in sentences if sentence]
