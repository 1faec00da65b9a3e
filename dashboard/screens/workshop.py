"""Clone an agent, move its sliders, see how it would have done, and enter it."""

from threading import Timer
from typing import Any, get_args

import pandas as pd
import streamlit as st

from agents.definition import SIZING_FIELDS, Agent, Market, Sides, Sizing, Window
from agents.explain.describe import rules_in_words
from agents.explain.figures import gain, rate
from agents.roster import agent_toml
from arena.errors import ArenaError
from arena.reports.boards import board_state
from arena.reports.standings.runs import Run
from arena.reports.standings.table import FOR_CLV, WHAT_IF
from arena.research.trial import PlayedGames, Trial, load_played_games, try_agent
from arena.roster.entrants import changed_agent, current_roster
from arena.run.joiners import join
from dashboard import charts, pickers
from dashboard.markup import bullets, figures, heading, notice, small_print, toned
from dashboard.records import spaced, with_margin
from dashboard.visit import Visit
from memory.log import LIVE

KEPT_SECONDS = 900
CHOICES = {"market": Market, "window": Window, "sides": Sides}
# A label, the slider's ends and its step. The ends widen to hold the cloned agent's own value.
SLIDERS: dict[str, tuple[str, float, float, float]] = {
    "trust": ("Trust in the model", 0.0, 1.0, 0.05),
    "min_edge": ("Least edge", -0.05, 0.15, 0.005),
    "min_price": ("Shortest price (decimal)", 1.0, 3.0, 0.05),
    "max_price": ("Longest price (decimal; 5 is no limit)", 1.0, 5.0, 0.05),
    "picks_per_day": ("Picks a day", 1, 30, 1),
    "stake": ("Stake in dollars", 1.0, 50.0, 1.0),
    "share": ("Share of the bankroll", 0.005, 0.05, 0.005),
    "kelly": ("Fraction of Kelly", 0.05, 1.0, 0.05),
    "step": ("Multiple after a losing day", 1.0, 4.0, 0.25),
    "max_steps": ("Most steps up", 0, 10, 1),
    "stake_cap": ("Cap on one bet", 0.01, 0.2, 0.01),
    "daily_cap": ("Cap on one day", 0.05, 1.0, 0.05),
}
SWITCHES = {"shopping": "Shop for the best price", "needs_starters": "Wait for both starters", "memory": "Heed memory"}
SHARES = {"min_edge", "share", "stake_cap", "daily_cap"}


def show(visit: Visit) -> None:
    roster = {agent.name: agent for agent in current_roster(visit.arena) if not agent.names_its_picks}
    if not roster:
        notice("No playing agent has rules to clone. Add one with `arena agents add`.")
        return
    with st.container(horizontal=True):
        base = roster[pickers.choose("Clone", "clone", list(roster), lambda n: roster[n].nickname or n, width=180)]
        run = pickers.choose_run(visit)
    if run and run.is_what_if:
        notice(f"{WHAT_IF} Try an agent on another run before you enter it.", "warn")
    scores = st.container(key="scores")  # it stays in view while the sliders scroll
    controls, results = st.columns([2, 3], gap="large")
    with controls:
        changes = _controls(base)
    with scores:
        try:
            agent = changed_agent(base, changes | {"name": "clone", "nickname": "", "style": ""})
        except ArenaError as error:
            notice(str(error).removeprefix("clone: "), "bad")
            return
        trial = run and _scores(visit, run, agent)
    with results:
        if run and trial:
            _curve(run, agent, trial)
        heading("Its rules")
        bullets(rules_in_words(agent))
        _entry(visit, agent)


def _controls(base: Agent) -> dict[str, Any]:
    def about(field: str) -> dict[str, Any]:
        return {"key": f"{base.name} {field}", "help": Agent.model_fields[field].description}

    def choice(field: str, kind: Any) -> str:
        options = get_args(kind)
        place = options.index(getattr(base, field))
        return st.selectbox(field.title(), options, place, spaced, **about(field))

    def slider(field: str) -> float:
        label, low, high, step = SLIDERS[field]
        own = getattr(base, field)
        if field == "max_price" and own > high:
            own = high  # the end of this slider stands for no limit
        own = type(step)(0.5 if own == "learned" else own)
        form = "percent" if field in SHARES else None
        value = st.slider(label, min(low, own), max(high, own), own, step, form, **about(field))
        return Agent.model_fields[field].default if field == "max_price" and value == high else round(value, 6)

    with st.container(horizontal=True):
        changes: dict[str, Any] = {field: choice(field, kind) for field, kind in CHOICES.items()}
    is_learned = st.toggle("Learn its trust from past seasons", base.trust == "learned", key=f"{base.name} learned")
    changes["trust"] = "learned" if is_learned else slider("trust")
    changes |= {field: slider(field) for field in ("min_edge", "min_price", "max_price", "picks_per_day")}
    changes["filter"] = st.text_input("Filter", base.filter, placeholder="own_rating > opp_rating", **about("filter"))
    changes["sizing"] = choice("sizing", Sizing)
    # What the cloned agent's own sizing used must not come along: under a flat stake it is refused as a mistake.
    changes |= {field: Agent.model_fields[field].default for fields in SIZING_FIELDS.values() for field in fields}
    changes |= {field: slider(field) for field in (*SIZING_FIELDS[changes["sizing"]], "stake_cap", "daily_cap")}
    return changes | {
        field: st.toggle(label, getattr(base, field), **about(field)) for field, label in SWITCHES.items()
    }


@st.cache_resource(max_entries=1, show_spinner="Loading the run's games...")
def _played_games(_visit: Visit, run: str, state: str) -> PlayedGames | None:
    # A cache's own expiry waits for the next visit, and a long run's games are too large to hold until then.
    forget = Timer(KEPT_SECONDS, _played_games.clear)
    forget.daemon = True
    forget.start()
    return load_played_games(_visit.arena, run)


def _scores(visit: Visit, run: Run, agent: Agent) -> Trial | None:
    played_games = _played_games(visit, run.name, board_state(visit.conn, run.name, visit.arena.now()))
    if played_games is None:
        notice("This run has no finished game to try an agent on. Choose a backtest, or run `arena backtest`.")
        return None
    trial = try_agent(visit.conn, played_games, agent)
    has_clv = pd.notna(trial.clv)
    at_close = f"{rate(trial.roi_at_close)} at closing prices" if has_clv else "on stakes, with its 95% interval"
    figures(
        ("Picks", f"{trial.picks:,}", f"{sum(trial.skips.values()):,} skips"),
        ("Profit", toned(gain(trial.profit)), "from $1,000 a season"),
        ("What-if return" if run.is_what_if else "Return", with_margin(trial.roi, trial.roi_high), at_close),
        *[("CLV", rate(trial.clv), "the return to expect by closing prices")] * has_clv,
    )
    return trial


def _curve(run: Run, agent: Agent, trial: Trial) -> None:
    why = ", ".join(f"{spaced(reason)} ({count:,})" for reason, count in trial.skips.items())
    lacks_clv = run.name != LIVE and pd.notna(trial.roi) and pd.isna(trial.clv)
    y = charts.number("dollars", "Profit", axis={"format": "$,.0f"})
    line = {"type": "line", "color": charts.MODEL_COLOUR, "strokeWidth": 2}
    layer = charts.layer("curve", line, x=charts.played_days_axis(trial.curve), y=y)
    charts.draw([layer], {"curve": trial.curve}, "The clone's profit by day", 260)
    small_print(
        *[f"Why it skips: {why}."] * bool(why),
        "Sliders moved until the past looks good mostly find luck, so each setting that you try makes the verdict of "
        "a backtest on these seasons stricter. The live run is the test.",
        *[f"None of these bets has a later closing price, so there is no CLV. {FOR_CLV}"] * lacks_clv,
        *["Recall and lessons are left out here; a full backtest has them."] * agent.memory,
    )


def _entry(visit: Visit, agent: Agent) -> None:
    heading("Enter it", "It plays from the next slate. Earlier live days are back-calculated, and marked.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", placeholder="my_agent", max_chars=40)
        nickname = st.text_input("Nickname", max_chars=60)
        is_entered = st.button("Enter the arena", type="primary")
    if is_entered:
        _enter(visit, agent, name.strip(), nickname.strip())
    with st.expander("As a roster file"):
        st.code(agent_toml(agent), "toml")


def _enter(visit: Visit, agent: Agent, name: str, nickname: str) -> None:
    if not name:
        notice("Give it a name first, such as my_agent.", "bad")
        return
    try:
        with st.spinner("Waiting for any running job, then working out its earlier days..."):
            told = join(visit.arena, [changed_agent(agent, {"name": name, "nickname": nickname})])
        notice(told, "good")
    except ArenaError as error:
        notice(str(error).removeprefix(f"{name}: "), "bad")
