"""Clone an agent, move its sliders, see how it would have done, and enter it; or test a system at flat stakes."""

from collections.abc import Callable
from threading import Timer

import pandas as pd
import streamlit as st

from agents.definition import Agent
from agents.explain import terms
from agents.explain.describe import rules_in_words
from agents.explain.figures import MISSING, gain, rate, record
from agents.explain.skips import reason_in_words
from agents.roster import agent_toml
from arena.errors import ArenaError
from arena.reports.boards import board_state
from arena.reports.standings.runs import Run
from arena.reports.standings.table import FOR_CLV, WHAT_IF
from arena.research.ranges import usual_ranges
from arena.research.system import SIDES, System, try_system
from arena.research.trial import PlayedGames, Trial, load_played_games, try_agent, with_its_trust
from arena.roster.entrants import changed_agent, current_roster, edit
from arena.run.joiners import join
from dashboard import charts, design, pickers
from dashboard.markup import Column, bullets, figures, heading, notice, small_print, table, tag, toned
from dashboard.records import spaced, with_margin
from dashboard.visit import Visit
from memory.log import LIVE
from models.markets.declared import GAME_LINES, MARKETS

KEPT_SECONDS = 900
SAID = "said in the Workshop"
NO_GAMES = "This run has no finished game to try anything on. Choose a backtest, or run `arena backtest`."


def show(visit: Visit) -> None:
    choices = st.container(horizontal=True, vertical_alignment="bottom")
    with choices:
        view = pickers.choose("", "build", ["An agent", "A system"], buttons=True, sticky=True)
        run = pickers.choose_run(visit)
    if run and run.is_what_if:
        notice(f"{WHAT_IF} Try an agent on another run before you enter it.", "warn")
    games = _played_games(visit, run.name, board_state(visit.conn, run.name, visit.arena.now())) if run else None
    if run and not games:
        notice(NO_GAMES)
    roster = {agent.name: agent for agent in current_roster(visit.arena) if not agent.names_its_picks}
    if view == "A system":
        if games:
            _system(visit, games)
    elif roster:
        with choices:
            name = pickers.choose("Clone", "clone", list(roster), lambda n: roster[n].nickname or n, sticky=True)
        _agent(visit, run, games, roster[name], sorted({agent.forecaster for agent in roster.values()}))
    else:
        notice("No playing agent has rules to clone. Add one with `arena agents add`.")
    if games:
        _names(games)


@st.cache_resource(max_entries=1, show_spinner="Loading the run's games...")
def _played_games(_visit: Visit, run: str, state: str) -> PlayedGames | None:
    # A cache's own expiry waits for the next visit, and a long run's games are too large to hold until then.
    forget = Timer(KEPT_SECONDS, _played_games.clear)
    forget.daemon = True
    forget.start()
    return load_played_games(_visit.arena, run)


def _agent(visit: Visit, run: Run | None, games: PlayedGames | None, base: Agent, forecasters: list[str]) -> None:
    scores = st.container(key="scores")  # it stays in view while the sliders scroll
    controls, results = st.columns([2, 3], gap="large")
    with controls:
        changes = design.controls(base, forecasters)
        st.button("Start again", on_click=design.start_again)
    with scores:
        try:
            agent = changed_agent(base, changes | {"name": "clone", "nickname": "", "style": ""})
        except ArenaError as error:
            notice(str(error).removeprefix("clone: "), "bad")
            return
        games = with_its_trust(visit.arena, run.name, games, agent) if run and games else None
        trial = try_agent(visit.conn, games, agent, (run.name, base.name)) if run and games else None
        if run and trial:
            _scores(run, trial)
    with results:
        if run and trial:
            _curve(run, agent, base, trial)
        heading("Its rules")
        bullets(rules_in_words(agent, visit.price))
        _entry(visit, base, agent, changes)


def _scores(run: Run, trial: Trial) -> None:
    has_clv = pd.notna(trial.clv)
    at_close = f"{rate(trial.roi_at_close)} at closing prices" if has_clv else "on stakes; ± is what luck could do"
    figures(
        ("Picks", f"{trial.picks:,}", f"{sum(trial.skips.values()):,} skips"),
        ("Profit", toned(gain(trial.profit)), "from $1,000 a season"),
        ("What-if return" if run.is_what_if else "Return", with_margin(trial.roi, trial.roi_high), at_close),
        *[("CLV", rate(trial.clv), "the return to expect by closing prices")] * has_clv,
    )


def _curve(run: Run, agent: Agent, base: Agent, trial: Trial) -> None:
    why = "; ".join(f"{reason_in_words(reason)} ({count:,})" for reason, count in trial.skips.items())
    lacks_clv = run.name != LIVE and pd.notna(trial.roi) and pd.isna(trial.clv)
    y = charts.number("dollars", "Profit", axis={"format": "$,.0f"})
    line = {"type": "line", "color": charts.MODEL_COLOUR, "strokeWidth": 2}
    layer = charts.layer("curve", line, x=charts.played_days_axis(trial.curve), y=y)
    charts.draw([layer], {"curve": trial.curve}, "The clone's profit by day", 260)
    memory = f"It heeds the lessons that {base.nickname or base.name} had at the time. A new agent starts with none."
    small_print(
        *[f"Why it skips: {why}."] * bool(why),
        "Sliders moved until the past looks good mostly find luck, so each setting that you try makes the verdict of "
        "a backtest on these seasons stricter. The live run is the test.",
        terms.EDGE,
        *[terms.CLV] * pd.notna(trial.clv),
        *[f"None of these bets has a later closing price, so there is no CLV. {FOR_CLV}"] * lacks_clv,
        *[memory] * (agent.memory and pd.notna(trial.clv)),
    )


def _entry(visit: Visit, base: Agent, agent: Agent, changes: dict[str, object]) -> None:
    heading("Enter it", "It bets on the games still ahead. Earlier live days are worked out afterwards, and marked.")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Name", placeholder="my_agent", max_chars=40, **design.kept(base, "name")).strip()
        nickname = st.text_input("Nickname", max_chars=60, **design.kept(base, "nickname")).strip()
        is_entered = st.button("Enter the arena", type="primary")
    named = {"name": name, "nickname": nickname}
    if is_entered and not name:
        notice("Give it a name first, such as my_agent.", "bad")
    elif is_entered and (told := _unless_refused(name, lambda: join(visit.arena, [changed_agent(agent, named)]))):
        notice(told, "good")
    known_as = base.nickname or base.name
    heading(f"Or change {known_as}", "These rules hold from its next decision. Its record and its past bets stay.")
    is_changed = changed_agent(base, changes) != base
    is_saved = st.button("Save as its new rules", disabled=not is_changed)
    if is_saved and _unless_refused(base.name, lambda: edit(visit.arena, base.name, changes).name):
        st.session_state[SAID] = f"{known_as} plays by these rules from its next decision."
        st.rerun()
    if said := st.session_state.pop(SAID, None):
        notice(said, "good")
    with st.expander("As a roster file"):
        st.code(agent_toml(agent.model_copy(update=named | {"name": name or "my_agent"})), "toml")


def _unless_refused(name: str, change: Callable[[], str]) -> str | None:
    try:
        with st.spinner("Saving..."):
            return change()
    except ArenaError as error:
        notice(str(error).removeprefix(f"{name}: "), "bad")
        return None


def _system(visit: Visit, games: PlayedGames) -> None:
    heading("Test a system", "A rule that bets $10 on every game that meets it, with no model and no bankroll.")
    with st.form("system", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        side = st.selectbox("Bet on", list(SIDES), key="system side", persist_state="session", width=140)
        markets = list(dict.fromkeys([*GAME_LINES, *MARKETS]))
        market = st.selectbox("Market", markets, 0, spaced, "system market", persist_state="session", width=140)
        example = "Always, or such as: away and division and own_streak < 0"
        typed = st.text_input("When", placeholder=example, key="words_system", persist_state="session")
        if not st.form_submit_button("Test it", type="primary"):
            return
    is_total = side in ("over", "under") and market == "moneyline"
    try:
        result = try_system(visit.arena, games, System.read(typed, side, "total" if is_total else market))
    except ArenaError as error:
        notice(str(error), "bad")
        return
    notice(" ".join(result.sentences))
    has_clv = pd.notna(result.in_all["clv"])
    columns = [
        Column("Season", lambda row: row["season"]),
        Column("Bets", lambda row: f"{row['bets']:,}", "number"),
        Column("Won–lost", lambda row: record(row["won"], row["lost"], row["pushed"]), "number"),
        Column("Return", lambda row: toned(rate(row["roi"])), "number"),
        *[Column("CLV", lambda row: rate(row["clv"]), "number")] * has_clv,
        Column("Profit", lambda row: toned(gain(row["profit"])), "number"),
    ]
    table([*result.seasons.to_dict("records"), {"season": "All", **result.in_all}], columns, css="stacked narrow")
    small_print(*[terms.CLV] * has_clv)


def _names(games: PlayedGames) -> None:
    def shown(value: float) -> str:
        return MISSING if pd.isna(value) else f"{round(float(f'{value:.3g}'), 4) + 0:g}".replace("-", "−")

    if not st.toggle("List what a filter or a system can ask about"):
        return
    small_print(
        "Join comparisons with `and`, `or` and `not`; `home`, `away`, `favourite` and `underdog` stand alone. "
        "`own_` is the club that is bet on: write `opp_`, `home_` or `away_` for another. "
        "In this run, about one game in ten is below Low, and one in ten above High."
    )
    columns = [
        Column("Name", lambda row: tag("code", row.name)),
        Column("Meaning", lambda row: row.meaning, "prose"),
        Column("Low", lambda row: shown(row.low), "number"),
        Column("Typical", lambda row: shown(row.middle), "number"),
        Column("High", lambda row: shown(row.high), "number"),
        Column("", lambda _: ""),  # on a phone the last cell stands beside the first, without its label
    ]
    table(usual_ranges(games.board), columns, css="stacked")
