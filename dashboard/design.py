"""The Workshop's controls. Each starts at the cloned agent's own value, and keeps its own for the whole visit."""

from collections.abc import Sequence
from typing import Any, get_args

import streamlit as st

from agents.definition import SIZING_FIELDS, Agent, Market, Sizing, Window
from models.markets.declared import MARKETS

# An agent has one kind of side, so the other half of a pair goes into its filter.
PAIRS = {
    f"{where} {kind}": (kind, word)
    for kind in ("underdogs", "favourites")
    for where, word in (("home", "home"), ("road", "away"))
}
WORDS = {
    "forecaster": {"house": "the shared model", "market": "the other books"},
    "window": {
        "morning": "in the morning",
        "late": "in the last hour",
        "anticipate": "now or later, by game",
        "any": "at the first good price",
    },
    "sides": {"any": "either side", "home": "home clubs", "away": "road clubs", "over": "overs", "under": "unders"},
    "sizing": {
        "flat": "flat: the same every time",
        "share": "a share of the bankroll",
        "kelly": "Kelly: more on a larger edge",
        "progression": "more after a losing day",
    },
}
# A label, the slider's ends and its step. The ends widen to hold the cloned agent's own value.
SLIDERS: dict[str, tuple[str, float, float, float]] = {
    "trust": ("Trust in the model", 0.0, 1.0, 0.05),
    "min_edge": ("Least edge", -0.05, 0.15, 0.005),
    "max_edge": ("Largest edge that it believes", 0.05, 1.0, 0.05),
    "picks_per_day": ("Picks a day", 1, 30, 1),
    "stake": ("Stake in dollars", 1.0, 50.0, 1.0),
    "share": ("Share of the bankroll", 0.005, 0.05, 0.005),
    "kelly": ("Fraction of Kelly", 0.05, 1.0, 0.05),
    "step": ("Multiple after a losing day", 1.0, 4.0, 0.25),
    "max_steps": ("Most steps up", 0, 10, 1),
    "stake_cap": ("Cap on one bet", 0.01, 0.2, 0.01),
    "daily_cap": ("Cap on one day", 0.05, 1.0, 0.05),
}
PRICES = {"min_price": "Shortest price (decimal)", "max_price": "Longest price (decimal)"}
SWITCHES = {"shopping": "Shop for the best price", "needs_starters": "Wait for both starters", "memory": "Heed memory"}
SHARES = {"min_edge", "max_edge", "share", "stake_cap", "daily_cap"}
FRESH_STARTS = "fresh starts in the Workshop"


def kept(base: Agent, name: str) -> dict[str, Any]:
    """A control's key. Editing the cloned agent, or starting again, makes new controls."""
    return {"key": f"{name} of {hash(base)} {st.session_state.get(FRESH_STARTS, 0)}", "persist_state": "session"}


def start_again() -> None:
    st.session_state[FRESH_STARTS] = st.session_state.get(FRESH_STARTS, 0) + 1


def controls(base: Agent, forecasters: Sequence[str]) -> dict[str, Any]:
    """The fields as the controls have them. A field with no control stays the cloned agent's."""

    def about(field: str) -> dict[str, Any]:
        return kept(base, field) | {"help": Agent.model_fields[field].description}

    def choice(field: str, label: str, options: Sequence[str]) -> str:
        own, words = getattr(base, field), WORDS.get(field, {})
        place = options.index(own) if own in options else 0
        return st.selectbox(label, options, place, lambda one: words.get(one, one.replace("_", " ")), **about(field))

    def slider(field: str) -> float:
        label, low, high, step = SLIDERS[field]
        own = type(step)(0.5 if getattr(base, field) == "learned" else getattr(base, field))
        form = "percent" if field in SHARES else None
        value = st.slider(label, min(low, own), max(high, own), own, step, form, **about(field))
        return value if value == own else round(value, 6)

    def price(field: str) -> float:
        own, no_limit = float(getattr(base, field)), Agent.model_fields[field].default
        more: dict[str, Any] = about(field) | {"help": "Decimal odds: −200 is 1.5, and +150 is 2.5. Empty is no limit."}
        start = None if own == no_limit else own
        value = st.number_input(PRICES[field], 1.0, 50.0, start, 0.05, "%g", placeholder="no limit", **more)
        return no_limit if value is None else value if value == own else round(value, 6)

    with st.container(horizontal=True):
        changes: dict[str, Any] = {"market": choice("market", "Market", get_args(Market))}
        changes["window"] = choice("window", "When it bets", get_args(Window))
    market = MARKETS[changes["market"]]
    with st.container(horizontal=True):
        kinds = () if market.is_over_under else ("favourites", "underdogs", *PAIRS)
        sides = choice("sides", "Sides", ["any", *market.sides, *kinds])
        changes["forecaster"] = choice("forecaster", "Forecaster", forecasters)
    is_learned = st.toggle("Learn its trust from past seasons", base.trust == "learned", **kept(base, "learned"))
    changes["trust"] = "learned" if is_learned else slider("trust")
    changes |= {field: slider(field) for field in ("min_edge", "max_edge", "picks_per_day")}
    with st.container(horizontal=True):
        changes |= {field: price(field) for field in PRICES}
    typed = st.text_input("Filter", base.filter, placeholder="own_rating > opp_rating", **about("filter")).strip()
    changes["sides"], where = PAIRS.get(sides, (sides, ""))
    changes["filter"] = f"{where} and ({typed})" if where and typed else where or typed
    changes["sizing"] = choice("sizing", "Sizing", get_args(Sizing))
    changes |= {field: slider(field) for field in (*SIZING_FIELDS[changes["sizing"]], "stake_cap", "daily_cap")}
    return changes | {
        field: st.toggle(label, getattr(base, field), **about(field)) for field, label in SWITCHES.items()
    }
