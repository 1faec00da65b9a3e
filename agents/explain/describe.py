"""An agent's rules in plain words."""

from agents.definition import Agent
from agents.explain import terms
from agents.explain.figures import PriceText, american, as_set, dollars
from agents.explain.filters import filter_in_words
from models.forecaster import HOUSE, OTHER_BOOKS
from models.markets.declared import MARKETS

WINDOW_WORDS = {
    "morning": "in the morning, or just before first pitch where there was no price yet",
    "late": "just before first pitch",
    "anticipate": "in the morning, unless waiting for the late price looks worth more",
    "any": "at the first look at prices that clears its threshold",
}
SIDE_WORDS = {"home": "home clubs", "away": "visitors", "over": "overs", "under": "unders"}
CONTROL_WORDS = {"random": "a side drawn from the game's id", "favourite": "the favourite", "home": "the home club"}
KELLY_WORDS = {1: "full Kelly", 0.5: "half Kelly", 0.25: "quarter Kelly", 0.125: "eighth Kelly"}


def money(cents: float) -> str:
    return dollars(cents / 100, 2).removesuffix(".00")


def sizing_in_words(agent: Agent) -> str:
    """As a rationale names it."""
    return {
        "flat": "flat stake",
        "share": f"{as_set(agent.share)} of the bankroll",
        "kelly": KELLY_WORDS.get(agent.kelly, f"{agent.kelly:g} Kelly"),
        "progression": "progression",
    }[agent.sizing]


def price_range_in_words(agent: Agent, price_text: PriceText = american) -> str:
    """Empty for an agent that takes any price."""
    ends = {"shorter": "min_price", "longer": "max_price"}
    return " and ".join(
        f"no {word} than {price_text(getattr(agent, field)) or '1.00'}"
        for word, field in ends.items()
        if getattr(agent, field) != Agent.model_fields[field].default
    )


def rules_in_words(agent: Agent, price_text: PriceText = american) -> list[str]:
    """A sentence for each rule that it follows."""
    if agent.control:
        return [
            f"Bets {money(agent.stake * 100)} on {CONTROL_WORDS[agent.control]} in every game with a moneyline.",
            "Ignores the model, the news and memory.",
        ]
    book = "the best price at any book" if agent.shopping else "one book's price"
    prices = price_range_in_words(agent, price_text)
    has_limit = agent.picks_per_day != Agent.model_fields["picks_per_day"].default
    by_whom = ", by its own probability," * agent.outside
    rules = [
        "Plays any market, at any book's stored price, whenever a pick arrives before first pitch."
        if agent.outside
        else f"Plays {MARKETS[agent.market].words} at {book}, {WINDOW_WORDS[agent.window]}.",
        agent.forecaster not in (HOUSE, OTHER_BOOKS) and f"Its model is the forecaster {agent.forecaster}.",
        not (agent.outside and agent.trust == 0) and _trust(agent),
        agent.challenger and "Is a challenger: it plays beside the roster, and only where it has prices.",
        agent.outside and "Takes its picks from outside the arena.",
        agent.strategy and f"Takes its picks from the function {agent.strategy}.",
        not agent.names_its_picks and f"Bets on an edge of {as_set(agent.min_edge)} or more.",
        agent.sides != "any" and f"Backs only {SIDE_WORDS.get(agent.sides, agent.sides)}.",
        prices and f"Takes prices {prices}.",
        agent.filter and f"Bets only {filter_in_words(agent.filter, price_text)}.",
        has_limit and f"Makes at most {agent.picks_per_day} pick{'s' * (agent.picks_per_day > 1)} a day.",
        "Skips a game until both starters are announced."
        if agent.needs_starters
        else "Bets even with a starter unannounced.",
        _staking(agent),
        f"Risks at most {as_set(agent.stake_cap)} of the bankroll on a bet and {as_set(agent.daily_cap)} in a day.",
        f"Refuses an edge over {as_set(agent.max_edge)}{by_whom} as too large to be true.",
        agent.memory and "Heeds its own record in similar games, and the lessons learned from past bets.",
    ]
    return [rule for rule in rules if isinstance(rule, str) and rule]


def _trust(agent: Agent) -> str:
    if agent.forecaster == OTHER_BOOKS:
        return "Uses no model: its fair price comes from the other books, three or more."
    if agent.trust == "learned":
        return "Trusts the model against the market as far as past seasons say."
    return f"Weighs the model {as_set(agent.trust)} and the market {as_set(1 - agent.trust)}."


def _staking(agent: Agent) -> str:
    stake = money(agent.stake * 100)
    if agent.sizing == "progression":
        most = f"{agent.max_steps} day{'s' * (agent.max_steps != 1)}"
        return f"Stakes {stake}, times {agent.step:g} for each losing day in a row, counting at most {most}."
    if agent.sizing == "kelly":
        return f"Stakes {sizing_in_words(agent)}. {terms.KELLY}"
    return f"Stakes a flat {stake}." if agent.sizing == "flat" else f"Stakes {sizing_in_words(agent)}."
