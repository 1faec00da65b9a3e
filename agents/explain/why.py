"""Why an agent wanted a bet, in a sentence that is built when it is shown. `row` is one of `decision_log`."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from agents.conditions import names_in
from agents.definition import Agent
from agents.explain.drivers import OTHER, WEATHER, WHIFFS, Driver, Measure
from agents.explain.figures import PriceText, american, capital
from models.forecaster import HOUSE, OTHER_BOOKS
from models.markets.books import book_name
from models.markets.declared import MARKETS

# An effect under this is too small to name: half a point of chance, or about a tenth of a run or a strikeout.
LEAST: dict[Measure, float] = {"win": 0.005, "runs": 0.08, "strikeouts": 0.1}
MOST_CITED = 3
SAME_CHANCE = 0.0005
WEATHER_NAMES = ("open_air", "roof_closed", "temperature", "wind")


def measure_of(market: str) -> Measure:
    """What the model forecasts for it."""
    return (
        "strikeouts" if MARKETS[market].forecast == "strikeouts" else "runs" if MARKETS[market].is_over_under else "win"
    )


def uses_its_model(agent: Agent, row: Any) -> bool:
    """Whether its forecaster moved its view off the market's. Learned trust may have been none on the day."""
    if agent.names_its_picks or agent.forecaster == OTHER_BOOKS or agent.trust == 0:
        return False
    return bool(abs(row.model_probability - row.market_probability) > 1e-9)


def chooses_by_weather(agent: Agent) -> bool:
    try:
        return any(name.startswith(WEATHER_NAMES) for name in names_in(agent.filter or ""))
    except ValueError:  # a stored filter that today's rules can't read
        return False


def why(agent: Agent, row: Any, drivers: Sequence[Driver] = (), price_text: PriceText = american) -> str:
    """Empty for a skip, and for an agent that names its own picks: their rationales say all that is known."""
    if row.decision != "pick" or agent.names_its_picks or pd.isna(row.model_probability - row.market_probability):
        return ""
    fair = row.model_probability if agent.forecaster == OTHER_BOOKS else row.market_probability
    sentences = []
    if uses_its_model(agent, row) and row.model_probability - row.market_probability >= SAME_CHANCE:
        sentences.append(_the_models_case(agent, row, drivers))
    if fair * row.price > 1:
        whose = "the other books'" if agent.forecaster == OTHER_BOOKS else "the market's"
        paid = f"{book_name(row.book)} pays {price_text(row.price)}"
        sentences.append(f"{paid}, where {whose} prices make {price_text(1 / fair)} fair.")
    said = " ".join(sentences) or "Nothing favours it: this agent's rules take bets that have no edge."
    is_said = any(d.is_told and d.part in ("wind", "temperature") and d.words[1:] in said for d in drivers)
    return " ".join([said, *(d.words for d in drivers if d.part == WEATHER and not is_said)])


def _the_models_case(agent: Agent, row: Any, drivers: Sequence[Driver]) -> str:
    if agent.forecaster != HOUSE:
        return f"Its forecaster, {agent.forecaster}, gives this a better chance than the market does."
    toward, least = -1 if row.side == "under" else 1, LEAST[measure_of(row.market)]
    told = sorted((d for d in drivers if d.is_told and abs(d.effect) >= least), key=lambda d: -toward * d.effect)
    cited = [d for d in told if toward * d.effect > 0][:MOST_CITED]
    # A starter's words may have said all that there is to say of the lineup that he faces.
    said = {f"{OTHER[d.part[:4]]}_lineup" for d in cited if d.part.endswith("starter") and d.words.endswith(WHIFFS)}
    words = [d.words for d in cited if not (d.part in said and d.words.endswith(WHIFFS))]
    case = f"{capital('; '.join(words))}." if words else ""
    # The model may like a price, though not the side: as with most underdogs.
    if told and -toward * told[-1].effect > sum(toward * d.effect for d in cited):
        if not case:
            return f"The model gives this a better chance than the market does, even allowing for {told[-1].words}."
        return f"{case} The model likes the bet at this price, in spite of {told[-1].words}."
    return case or "No one thing stands out, but the model gives this a better chance than the market does."
