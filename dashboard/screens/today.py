"""A card for each game of a day."""

from datetime import date
from typing import Any

import pandas as pd
import streamlit as st

from agents.explain import terms
from agents.explain.figures import MISSING, dollars, percent
from arena.reports.slate import Slate, has_games, made_before_the_news, read_slate, why_no_slate
from arena.reports.standings.runs import Run, played_runs
from arena.reports.status import what_is_next
from dashboard import pickers
from dashboard.bet_slip import bet_slip
from dashboard.markup import Markup, chip, faint, heading, joined, link, notice, small_print, tag, write
from dashboard.records import bet_text, decision_address, news_chip, result, weather_text, who, why_not
from dashboard.status import state_chips
from dashboard.visit import Visit, day_text
from features.clubs import CLUBS
from memory.log import EXCHANGE, LIVE, TRACKED
from models.markets.books import UNNAMED_BOOK

EARLIEST = date(1871, 1, 1)
# These runs log only bets, and a visitor may not see the exchange's before first pitch.
NO_BET = {EXCHANGE: "No matched bet to show.", TRACKED: "No bet was tracked on it."}


def show(visit: Visit) -> None:
    today, runs = visit.arena.today(), {run.name: run for run in played_runs(visit.conn)}
    is_game_day = has_games(visit.conn, today)
    if not is_game_day and "day" not in st.query_params:
        notice(why_no_slate(visit.arena))
    names = list(dict.fromkeys([LIVE] * is_game_day + list(runs)))
    if not names:
        small_print("Nothing has been played yet.")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = pickers.choose("Run", "run", names, clears=["day"])
        first, last = _days(runs.get(run), today if is_game_day and run == LIVE else None)
        day = pickers.choose_day("Day", "day", last, EARLIEST, date(today.year + 1, 12, 31))
    coming = what_is_next(visit.arena, visit.moment) if run == LIVE and day >= last else None
    heading(f"{'The last slate: ' * (day == last != today)}{day:%A} {day_text(day)}", coming)
    if not first <= day <= last:
        notice(f"This run has no games on that day. Its days are {day_text(first)} to {day_text(last)}.")
        return
    settings = visit.arena.settings
    slate = read_slate(visit.conn, run, day, visit.arena.now(), settings.arena_book, settings.books)
    if slate.games.empty:
        notice("There were no games on this day. Pick another.")
        return
    if run == LIVE and day == today:
        bet_slip(visit)
    states = state_chips(visit.arena, run) if day == today else {}
    write(tag("div", *(_card(visit, run, slate, game, states) for game in slate.games.itertuples()), css="cards"))
    small_print(
        "Model, market and best price are the latest before first pitch; a pick shows the price that it took. "
        "Click a pick or a skip to see why.",
        "Bad news for a club can trim a bet on it, which cuts the stake, or veto it, which stops the bet.",
        terms.THREE_VIEWS,
        terms.CONTROL,
    )


def _days(run: Run | None, today: date | None) -> tuple[date, date]:
    days = [day for day in (run and run.first_day, run and run.last_day, today) if day]
    return min(days), max(days)


def _card(visit: Visit, run: str, slate: Slate, game: Any, states: dict[str, Markup]) -> Markup:
    decisions = slate.decisions[slate.decisions.game_id == game.game_id]
    away, home = (CLUBS[club].nickname if club in CLUBS else club for club in (game.away, game.home))
    is_one_of_two = (slate.games.home == game.home).sum() > 1
    title = tag("h3", f"{away} at {home}", faint(f" game {game.game_number}") if is_one_of_two else None)
    start = f"{'about ' * game.start_is_estimate}{visit.time(game.starts_at)}"
    state = {
        "scheduled": faint(start),
        "final": chip(f"final: {game.away} {game.away_runs:.0f}, {game.home} {game.home_runs:.0f}"),
    }.get(game.status, chip(game.status, "warn"))
    setting = [start if game.status != "scheduled" else None, game.park_name or None, weather_text(game)]
    return tag(
        "article",
        tag("header", title, state),
        faint(joined(setting, " · ")),
        _prices(visit, game, slate.best_prices[slate.best_prices.game_id == game.game_id]),
        _news(visit, game, decisions),
        _picks(visit, run, decisions, states),
        css="card",
    )


def _prices(visit: Visit, game: Any, best: pd.DataFrame) -> Markup:
    offered = {(offer.market, offer.is_first): offer for offer in best.itertuples()}

    def line(name: object, model: float, offer: Any) -> Markup:
        book = faint(visit.book(offer.book)) if offer and offer.book != UNNAMED_BOOK else None
        price = joined([book, visit.price(offer.price)], " ") if offer else MISSING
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


def _news(visit: Visit, game: Any, decisions: pd.DataFrame) -> Markup:
    if pd.isna(game.news_action):
        return faint("News: not read for this game")
    if game.news_action not in ("reduce", "veto"):
        return faint("News: nothing that changes a bet" if game.news_action == "silent" else "News: none could be read")
    said = [faint("News"), news_chip(game.news_action, game.news_hurts, game.news_multiplier, game.home, game.away)]
    said.append(faint(game.news_reason))
    if count := made_before_the_news(game, decisions):
        bets = "1 bet, which stands" if count == 1 else f"{count} bets, which stand"
        said.append(tag("div", faint(f"It came at {visit.time(game.news_judged_at)}, too late for {bets}.")))
    return tag("div", joined(said, " "))


def _picks(visit: Visit, run: str, decisions: pd.DataFrame, states: dict[str, Markup]) -> Markup:
    def line(row: Any) -> Markup:
        did = [why_not(row)]
        if row.decision == "pick":
            stake = tag("span", f" {dollars(row.stake, 2)} ", css="faint small stake")
            did = [joined([bet_text(visit, row), stake, None if pd.isna(row.outcome) else result(row)])]
            if row.stake < row.stake_before_news:
                did += [Markup(" "), chip(f"trimmed from {dollars(row.stake_before_news, 2)}", "warn")]
        elif row.stake_before_news > 0:
            did = [tag("s", bet_text(visit, row)), Markup(" "), chip("vetoed", "bad")]
        name = tag("span", who(visit, row), states.get(row.agent))
        return link(decision_address(row), name, tag("span", *did), css="pick")

    if decisions.empty:
        return faint(NO_BET.get(run, "Nobody has decided this game yet."))
    is_wanted = (decisions.stake_before_news > 0) & ~decisions.is_control
    others = decisions[~is_wanted]
    counts = f"{(~others.is_control).sum()} skips · {others.is_control.sum()} controls"
    rest = tag("details", tag("summary", counts), *map(line, others.itertuples()))
    bets = [*map(line, decisions[is_wanted].itertuples())] or [faint("No agent bet on it.")]
    return tag("div", *bets, None if run in NO_BET else rest)
