"""A forecaster's scorecards: what it adds to the market, whether it is calibrated, and its log loss."""

import shlex
from dataclasses import asdict
from operator import itemgetter

import streamlit as st

from arena.reports import forecast_words as words
from arena.reports.forecasts import CLOSE, HOME_WINS, Scorecard, run_scorecards, scorable_forecasters
from dashboard import charts, pickers
from dashboard.charts import MARKET_COLOUR, MODEL_COLOUR, Spec, layer, number
from dashboard.markup import Column, Tone, figures, heading, notice, paragraph, small_print, table
from dashboard.visit import COLOURS, CONTROL_GREY, Visit
from models.evaluation import MODEL
from models.forecaster import HOUSE

TONES: dict[str, Tone] = {"too good to be true": "bad", "adds": "good"}
ON_A_PHONE = ("Log loss", "Log loss gap")


def show(visit: Visit) -> None:
    with st.container(horizontal=True):
        run = pickers.choose_run(visit)
        if not run:
            return
        name = pickers.choose("Forecaster", "forecaster", visit.cached(scorable_forecasters, run.name))
        period = pickers.choose_period(run)
    cards = visit.cached(run_scorecards, period, "morning", name)
    if not cards and name == HOUSE:
        notice("No forecast game of these days is final yet. Come back after `arena settle`, or run `arena backtest`.")
    elif not cards:
        notice(
            f"{name} forecasts no finished game of these days. Choose another run, or backtest seasons that it covers."
        )
    else:
        small_print(words.WHO_IS_WHO)
    for card in cards:
        _scorecard(card)
    if cards:
        command = ["arena", "model", "eval", "--run", run.name, *["--forecaster", name] * (name != HOUSE)]
        if (period.first_day, period.last_day) != (run.first_day, run.last_day):
            command += ["--from", str(period.first_day), "--to", str(period.last_day)]
        small_print(f"In a terminal, `{shlex.join(command)}` gives these figures.")


def _scorecard(card: Scorecard) -> None:
    heading("Who wins" if card.question == HOME_WINS else card.question.capitalize(), words.games_in_words(card))
    notice(words.verdict_in_words(card), TONES.get(card.contribution.verdict if card.contribution else "", "plain"))
    for caveat in words.caveats(card):
        notice(caveat, "warn")
    if card.contribution:
        figures(*words.blend_figures(card).items())
        small_print(words.HOW_A_BLEND_WORKS)
    columns = [
        Column(title, cell, "number" if title in ON_A_PHONE else "number wide")
        for title, cell in words.CELLS_FOR_CHANCES.items()
    ]
    table(map(asdict, card.scores.values()), [Column("Forecast", lambda row: _named(row["forecaster"])), *columns])
    small_print(words.HOW_TO_READ)
    left, right = st.columns([2, 3], gap="large")
    with left:
        _calibration(card)
    with right:
        _rolling(card)
    heading("Log loss by season")
    games, titles = card.days.dt.year.value_counts(), ["Season", "Games", *map(_named, card.forecasts)]
    table(
        ([year, f"{games[year]:,}", *map("{:.4f}".format, losses)] for year, losses in card.by_season().iterrows()),
        [Column(title, itemgetter(place), "number" * bool(place)) for place, title in enumerate(titles)],
        css="narrow",
    )


def _named(who: str) -> str:
    return "The same chance in every game" if who == "constant" else words.named(who, True)


def _who(card: Scorecard) -> Spec:
    colours = [{MODEL: MODEL_COLOUR, CLOSE: MARKET_COLOUR}.get(who, COLOURS[2]) for who in card.forecasts]
    return {"field": "who", "type": "nominal", "scale": {"domain": [*map(_named, card.forecasts)], "range": colours}}


def _calibration(card: Scorecard) -> None:
    heading("Calibration")
    paragraph(words.calibration_in_words(card))
    what, did = ("Home win", "Home club won") if card.question == HOME_WINS else ("Over", "Went over")
    axis: Spec = {"scale": {"zero": False, "nice": False, "padding": 12}, "axis": {"format": "%", "tickCount": 5}}
    x, y = number("forecast", f"{what} forecast", **axis), number("happened", did, **axis)
    tooltip = [
        {"field": "who"},
        number("forecast", "forecast", ".1%"),
        number("happened", "happened", ".1%"),
        number("games", "games"),
    ]
    band = {"type": "area", "color": CONTROL_GREY, "opacity": 0.15}
    diagonal = {"type": "line", "color": CONTROL_GREY, "strokeDash": [4, 4], "strokeWidth": 1}
    layers = [
        layer("bins", band, x=x, y=y | {"field": "low"}, y2={"field": "high"}),
        layer("bins", diagonal, x=x, y=y | {"field": "forecast"}),
        layer("bins", {"type": "circle", "size": 70, "opacity": 0.9}, x=x, y=y, color=_who(card), tooltip=tooltip),
    ]
    bins = card.calibration()
    charts.draw(layers, {"bins": bins.assign(who=bins.who.map(_named))}, "What happened, against its forecast", 360)
    small_print("Each dot is a group of games. Calibrated forecasts land in the grey band 95 times in 100.")


def _rolling(card: Scorecard) -> None:
    heading("Rolling log loss")
    paragraph(f"The mean over the last {card.window:,} games. All rise and fall with luck; the gaps are the skill.")
    rolling = card.rolling()
    x = charts.played_days_axis(rolling)
    y = number("loss", "Log loss", scale={"zero": False}, axis={"format": ".3f", "tickCount": 5})
    tooltip = [{"field": "who"}, number("loss", "log loss", ".4f")]
    line = layer("rolling", {"type": "line", "strokeWidth": 1.8}, x=x, y=y, color=_who(card), tooltip=tooltip)
    charts.draw([line], {"rolling": rolling.assign(who=rolling.who.map(_named))}, "Each one's rolling log loss", 360)
