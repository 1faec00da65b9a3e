"""The shared model's calibration, and its log loss against the market's."""

import math

import streamlit as st

from agents.explain.figures import MISSING
from arena.reports.forecasts import Scorecard, scorecard
from dashboard import charts, pickers
from dashboard.charts import MARKET_COLOUR, MODEL_COLOUR, Spec, layer, number
from dashboard.markup import Column, figures, heading, notice, small_print, table
from dashboard.visit import CONTROL_GREY, Visit

WHO = {
    "field": "who",
    "type": "nominal",
    "scale": {"domain": ["model", "market"], "range": [MODEL_COLOUR, MARKET_COLOUR]},
}


def show(visit: Visit) -> None:
    with st.container(horizontal=True):
        run = pickers.choose_run(visit)
        if not run:
            return
        period = pickers.choose_period(run)
    card = visit.cached(scorecard, period)
    if not card:
        notice("No forecast game of these days is final yet. Come back after `arena settle`, or run `arena backtest`.")
        return
    gap = card.losses["model"] - card.losses["market"]
    figures(
        ("The model's log loss", _loss(card.losses["model"]), "in the morning; lower is better"),
        ("The closing market's", _loss(card.losses["market"]), "with the vig taken out"),
        ("The gap", _loss(gap, "+"), _gap_in_words(gap, card.gap_margin)),
        ("A constant's", _loss(card.losses["constant"]), "the home clubs' win rate"),
        ("Games scored", f"{card.scored_games:,}", f"of {card.forecast_games:,} forecast and final"),
    )
    left, right = st.columns([2, 3], gap="large")
    with left:
        _calibration(card)
    with right:
        _rolling(card)
    heading("By season")
    columns = [
        Column("Season", lambda row: row.season),
        Column("Games", lambda row: f"{row.games:,}", "number"),
        Column("Model", lambda row: _loss(row.model), "number"),
        Column("Market", lambda row: _loss(row.market), "number"),
        Column("Gap", lambda row: _loss(row.model - row.market, "+"), "number"),
    ]
    table(card.seasons, columns, css="narrow")
    small_print("The model sees no price. Where games have a close, only those are scored, so both sit the same exam.")


def _loss(value: float, sign: str = "") -> str:
    return MISSING if math.isnan(value) else f"{value:{sign}.4f}".replace("-", "−")


def _gap_in_words(gap: float, margin: float) -> str:
    if math.isnan(margin):
        return "too few closing prices to compare"
    reading = "the market is better" if gap > margin else "the model is better" if gap < -margin else "within chance"
    return f"±{margin:.4f}: {reading}"


def _calibration(card: Scorecard) -> None:
    heading("Calibration", "Right forecasts land in the band 95 times in 100.")
    axis: Spec = {"scale": {"zero": False, "nice": False, "padding": 12}, "axis": {"format": "%", "tickCount": 5}}
    x, y = number("forecast", "Home win forecast", **axis), number("happened", "Home club won", **axis)
    tooltip = [
        {"field": "who"},
        number("forecast", "forecast", ".1%"),
        number("happened", "won", ".1%"),
        number("games", "games"),
    ]
    band = {"type": "area", "color": CONTROL_GREY, "opacity": 0.15}
    diagonal = {"type": "line", "color": CONTROL_GREY, "strokeDash": [4, 4], "strokeWidth": 1}
    layers = [
        layer("bins", band, x=x, y=y | {"field": "low"}, y2={"field": "high"}),
        layer("bins", diagonal, x=x, y=y | {"field": "forecast"}),
        layer("bins", {"type": "circle", "size": 70, "opacity": 0.9}, x=x, y=y, color=WHO, tooltip=tooltip),
    ]
    charts.draw(layers, {"bins": card.calibration}, "How often the home club won, against its forecast chance", 360)


def _rolling(card: Scorecard) -> None:
    heading(
        "Rolling log loss",
        f"The mean over the last {card.window:,} games. Both rise and fall with the games' luck; the gap is the skill.",
    )
    x = charts.played_days_axis(card.rolling)
    y = number("loss", "Log loss", scale={"zero": False}, axis={"format": ".3f", "tickCount": 5})
    tooltip = [{"field": "who"}, number("loss", "log loss", ".4f")]
    line = layer("rolling", {"type": "line", "strokeWidth": 1.8}, x=x, y=y, color=WHO, tooltip=tooltip)
    line["transform"] = [{"fold": ["model", "market"], "as": ["who", "loss"]}]
    charts.draw([line], {"rolling": card.rolling}, "The model's and the market's rolling log loss", 360)
