"""A card for each game of a day."""

from datetime import date
from typing import Any

import pandas as pd
import streamlit as st

from agents.explain import terms
from agents.explain.figures import MISSING, dollars, percent
from arena.reports.slate import Slate, has_games, read_slate, why_no_slate
from arena.reports.standings.runs import Run, played_runs
from arena.run.day.tick import next_job
from dashboard import pickers
from dashboard.markup import Markup, chip, faint, heading, joined, link, notice, small_print, tag, write
from dashboard.records import bet_text, decision_address, news_chip, result, weather_text, who, why_not
from dashboard.visit import Visit, day_text
from features.clubs import CLUBS
from memory.log import LIVE

JOB_WORDS = {
    "morning": "the morning slate",
    "late": "late decisions",
    "close": "closing prices",
    "settle": "results and the schedule",
}


def show(visit: Visit) -> None:
    today, runs = visit.arena.today(), {run.name: run for run in played_runs(visit.conn)}
    is_game_day = has_games(visit.conn, today)
    if not is_game_day and "day" not in st.query_params:
        notice(why_no_slate(visit.arena))
    names = list(dict.fromkeys([LIVE] * is_game_day + list(runs)))
    if not names:
        small_print(_next_job(visit), "Nothing has been played yet. `arena demo` shows a simulated league meanwhile.")
        return
    with st.container(horizontal=True):
        run = pickers.choose("Run", "run", names, clears=["day"])
        first, last = _days(runs.get(run), today if is_game_day and run == LIVE else None)
        day = pickers.choose_day("Day", "day", last, first, last)
    heading(f"{'The last slate: ' * (day == last != today)}{day:%A} {day_text(day)}", _next_job(visit))
    settings = visit.arena.settings
    slate = read_slate(visit.conn, run, day, visit.arena.now(), settings.arena_book, settings.books)
    if slate.games.empty:
        notice("There were no games on this day. Pick another.")
        return
    write(tag("div", *(_card(visit, slate, game) for game in slate.games.itertuples()), css="cards"))
    small_print(
        "Model, market and best price are the latest before first pitch; a pick shows the price that it took. "
        "Click a pick or a skip to see what the system saw.",
        terms.THREE_VIEWS,
        terms.CONTROL,
    )


def _days(run: Run | None, today: date | None) -> tuple[date, date]:
    days = [day for day in (run and run.first_day, run and run.last_day, today) if day]
    return min(days), max(days)


def _next_job(visit: Visit) -> str:
    if visit.arena.settings.arena_demo:
        return "No job runs in the demo."
    name, moment = next_job(visit.arena)
    return f"Next job: {JOB_WORDS.get(name, name)}, {visit.moment(moment)}."


def _card(visit: Visit, slate: Slate, game: Any) -> Markup:
    away, home = (CLUBS[club].nickname if club in CLUBS else club for club in (game.away, game.home))
    title = tag("h3", f"{away} at {home}", faint(f" game {game.game_number}") if game.game_number > 1 else None)
    start = f"{'about ' * game.start_is_estimate}{visit.time(game.starts_at)}"
    state = {
        "scheduled": faint(start),
        "final": chip(f"final {game.away_runs:.0f}–{game.home_runs:.0f}"),
    }.get(game.status, chip(game.status, "warn"))
    setting = [start if game.status != "scheduled" else None, game.park_name or None, weather_text(game)]
    return tag(
        "article",
        tag("header", title, state),
        faint(joined(setting, " · ")),
        _prices(visit, game, slate.best_prices[slate.best_prices.game_id == game.game_id]),
        _news(game),
        _picks(visit, slate.decisions[slate.decisions.game_id == game.game_id]),
        css="card",
    )


def _prices(visit: Visit, game: Any, best: pd.DataFrame) -> Markup:
    offered = {(offer.market, offer.is_first): offer for offer in best.itertuples()}

    def line(name: object, model: float, offer: Any) -> Markup:
        price = joined([faint(visit.book(offer.book)), visit.price(offer.price)], " ") if offer else MISSING
        figures = [percent(model), percent(offer.market_probability) if offer else MISSING, price]
        return tag("tr", tag("td", name), *(tag("td", figure, css="number") for figure in figures))

    def club(name: str, starter: Any) -> Markup:
        return joined([tag("b", name), faint("starter unannounced" if pd.isna(starter) else starter)], " ")

    lines = [
        line(club(game.away, game.away_starter), 1 - game.home_win_probability, offered.get(("moneyline", False))),
        line(club(game.home, game.home_starter), game.home_win_probability, offered.get(("moneyline", True))),
    ]
    for side, is_first in (("Over", True), ("Under", False)):
        if offer := offered.get(("total", is_first)):
            lines.append(line(f"{side} {offer.line:g}", offer.model_probability, offer))
    head = tag("tr", tag("th"), *(tag("th", words, css="number") for words in ("Model", "Market", "Best price")))
    return tag("table", tag("thead", head), tag("tbody", *lines))


def _news(game: Any) -> Markup:
    if pd.isna(game.news_action):
        return faint("News: not judged")
    signal = news_chip(game.news_action, game.news_hurts, game.news_multiplier, game.home, game.away)
    return tag("div", faint("News "), signal, " ", faint(game.news_reason) if game.news_action != "silent" else None)


def _picks(visit: Visit, decisions: pd.DataFrame) -> Markup:
    def line(row: Any) -> Markup:
        did = [why_not(row)]
        if row.decision == "pick":
            stake = tag("span", f" {dollars(row.stake, 2)} ", css="faint small stake")
            did = [joined([bet_text(visit, row), stake, None if pd.isna(row.outcome) else result(row)])]
        return link(decision_address(row), tag("span", who(visit, row)), tag("span", *did), css="pick")

    if decisions.empty:
        return faint("Nobody has decided this game yet.")
    rows = list(decisions.itertuples())
    picks = [row for row in rows if row.decision == "pick" and not row.is_control]
    others = [row for row in rows if row.decision == "skip" or row.is_control]
    controls = sum(row.is_control for row in others)
    rest = tag("details", tag("summary", f"{len(others) - controls} skips · {controls} controls"), *map(line, others))
    return tag("div", *map(line, picks), None if picks else faint("No agent bet on it."), rest)
