"""Controls whose choice is in the page's address, so that a link shows what its sender saw.

The address is the truth: a control is set from it on every draw, and writes to it when it is changed.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date
from typing import TypeVar

import streamlit as st

from arena.reports.standings.runs import NOTHING_YET, Period, Run, played_runs
from arena.run.day.jobs import running_job
from dashboard.markup import notice
from dashboard.visit import Visit, day_text

T = TypeVar("T")
ALL_SEASONS = "All"
MEANINGS = {"run": "A run is one record of bets. Live is made day by day, and a backtest replays past seasons."}


def choose(
    label: str,
    param: str,
    options: Sequence[T],
    words: Callable[[T], str] = str,
    *,
    buttons: bool = False,
    sticky: bool = False,
    clears: Sequence[str] = (),
    width: int = 160,
) -> T:
    """One of the options, the first by default. A sticky choice follows the viewer from page to page.

    Buttons' words are Markdown, so outside text belongs in the list form. `clears` names the choices that depend on it.
    """
    key, kept = f"choice of {param}", f"kept {param}"
    by_text = {str(option): option for option in options}
    asked = st.query_params.get(param, st.session_state.get(kept, "") if sticky else "")
    chosen = asked if asked in by_text else str(options[0])
    if asked != chosen and param in st.query_params:
        notice(f"The {label.lower() or param} that the link asks for is not here, so another is shown.", "warn")
        del st.query_params[param]
    if sticky and asked == chosen:
        st.session_state[kept] = chosen
        if param not in st.query_params and chosen != str(options[0]):
            st.query_params[param] = chosen
    if param == "run" and param not in st.query_params:  # the default moves with each new run, and a link must not
        st.query_params[param] = chosen

    def changed() -> None:
        for other in clears:
            st.query_params.pop(other, None)
        st.query_params[param] = st.session_state[key]

    # Streamlit tells options apart by their words.
    uses = Counter(map(words, options))

    def shown(text: str) -> str:
        said = words(by_text[text])
        return said if uses[said] == 1 else f"{said} ({text})"

    st.session_state[key] = chosen
    if buttons:
        st.segmented_control(
            label or param,
            list(by_text),
            format_func=shown,
            key=key,
            on_change=changed,
            required=True,
            label_visibility="visible" if label else "collapsed",
        )
    else:
        st.selectbox(label, list(by_text), 0, shown, key, MEANINGS.get(param), on_change=changed, width=width)
    return by_text[chosen]


def odds_format() -> str:
    return choose("", "odds", ["American", "Decimal"], buttons=True, sticky=True)


def choose_run(visit: Visit, among: Sequence[Run] | None = None) -> Run | None:
    """None, with a notice that says what to do, where nothing has been played."""
    runs = {run.name: run for run in (played_runs(visit.conn) if among is None else among)}
    if not runs:
        notice("No decisions yet." if running_job(visit.arena) else NOTHING_YET)
        return None
    labels = {name: f"{name}{' (what-if)' * run.is_what_if}" for name, run in runs.items()}
    clears = ["season", "from", "to", "day", "page"]
    return runs[choose("Run", "run", list(runs), labels.__getitem__, sticky=True, clears=clears, width=190)]


def choose_period(run: Run) -> Period:
    period = Period(run.name, run.first_day, run.last_day)
    seasons: list[int | str] = [ALL_SEASONS, *reversed(run.seasons)]
    season = choose("Season", "season", seasons, clears=["from", "to", "page"], width=110)
    if isinstance(season, int):
        period = period.in_season(season)
    first = choose_day("From", "from", period.first_day, period.first_day, period.last_day)
    last = choose_day("To", "to", period.last_day, period.first_day, period.last_day)
    if first > last:
        first, last = last, first
        notice(f"From is after To, so this shows {day_text(first)} to {day_text(last)}.", "warn")
    return replace(period, first_day=first, last_day=last)


def choose_day(label: str, param: str, default: date, earliest: date, latest: date) -> date:
    """A day that the address asks for and can't have gives way to the nearest, with a notice."""
    key, text = f"choice of {param}", st.query_params.get(param)
    try:
        asked = default if text is None else date.fromisoformat(text)
    except ValueError:
        asked = default
        notice(f"The link's {label} is not a date, so {day_text(default)} is shown.", "warn")
    day = min(max(asked, earliest), latest)
    if day != asked:
        end = "begin" if day > asked else "end"
        notice(f"{label} was {day_text(asked)}, but these games {end} on {day_text(day)}.", "warn")

    def changed() -> None:
        st.query_params[param] = str(st.session_state[key] or default)

    st.session_state[key] = day
    st.date_input(
        label, min_value=earliest, max_value=latest, key=key, on_change=changed, format="YYYY-MM-DD", width=140
    )
    return day


def page_number() -> int:
    """From 1."""
    asked = st.query_params.get("page", "")
    return int(asked) if re.fullmatch("[1-9][0-9]{0,5}", asked) else 1
