"""Charts, as Vega-Lite. Their data is text to the browser, and their colours read in both themes."""

import json
from typing import Any

import pandas as pd
import streamlit as st

from agents.explain.figures import dollars
from dashboard.visit import CONTROL_GREY, Visit

Spec = dict[str, Any]
MODEL_COLOUR, MARKET_COLOUR = "#2f7fe0", "#e8710a"
CURVES_HEIGHT, LABEL_HEIGHT = 400, 13


def draw(layers: list[Spec], datasets: dict[str, pd.DataFrame], alt: str, height: int = 300) -> None:
    config = {"legend": {"orient": "top", "title": None}, "axisY": {"titlePadding": 8}}
    st.vega_lite_chart(spec={"layer": layers, "datasets": datasets, "config": config}, height=height, alt=alt)


def layer(data: str, mark: Spec, **encoding: Any) -> Spec:
    return {"data": {"name": data}, "mark": mark, "encoding": encoding}


def number(field: str, title: str | None = None, form: str | None = None, **more: Any) -> Spec:
    """A quantitative channel or tooltip line; `form` is a d3 format."""
    return {"field": field, "type": "quantitative", "title": title} | ({"format": form} if form else {}) | more


def played_days_axis(days: pd.DataFrame) -> Spec:
    """An x that counts days with games, so that winters take no room. Ticks mark seasons, months or days."""
    dates = days.drop_duplicates("step").sort_values("step")
    months = dates.game_date.dt.strftime("%Y-%m").nunique()
    form = "%Y" if dates.game_date.dt.year.nunique() > 1 else "%b" if months > 3 else "%d %b"
    ticks = dates.assign(label=dates.game_date.dt.strftime(form)).drop_duplicates("label")
    if len(ticks) > 2 and ticks.step.diff().iloc[1] < ticks.step.diff().iloc[2] / 2:
        ticks = ticks.iloc[1:]  # the stub of a first month would hide the next one's label
    labels = dict(zip(ticks.step.astype(str), ticks.label, strict=True))
    axis = {
        "values": ticks.step.tolist(),
        "labelExpr": f"{json.dumps(labels)}[datum.value]",
        "labelOverlap": "greedy",
        "labelSeparation": 14,
        "labelAlign": "left",
        "grid": form != "%d %b",
    }
    return number("step", axis=axis, scale={"nice": False, "zero": False})


def bankroll_curves(visit: Visit, curves: pd.DataFrame, chosen: str, title: str) -> None:
    """Every agent's curve, thin; the chosen one's bold, inside the band that luck would give its stakes."""
    agents = curves.agent.unique().tolist()
    curves = curves.assign(
        name=curves.agent.map(visit.nickname),
        day=curves.game_date.dt.strftime("%d %b %Y"),
        kind=curves.back_calculated.map({True: "back-calculated", False: "real record"}),
    )
    own = curves[curves.agent == chosen]
    field = curves[~curves.agent.isin(runaways(curves) - {chosen})]
    low, high = min(field.dollars.min(), own.luck_low.min()), max(field.dollars.max(), own.luck_high.max())
    low, high = low - 0.03 * (high - low) - 1, high + 0.03 * (high - low) + 1
    x = played_days_axis(curves)
    y = number("dollars", title, scale={"domain": [low, high], "nice": False}, axis={"format": "$,.0f", "tickCount": 6})
    colours = {"domain": agents, "range": [visit.colour(agent) for agent in agents]}
    colour = {"field": "agent", "type": "nominal", "scale": colours, "legend": None}
    dashes = {"domain": ["real record", "back-calculated"], "range": [[1, 0], [5, 4]]}
    line = {"x": x, "y": y, "color": colour, "strokeDash": {"field": "kind", "scale": dashes, "legend": None}}
    hovered = {"param": "hovered", "empty": False}
    tooltip = [
        {"field": "name", "title": "Agent"},
        {"field": "day", "title": "Day"},
        number("dollars", title, "$,.0f"),
        {"field": "kind", "title": "Part of"},
    ]
    hover = {"type": "point", "fields": ["agent"], "on": "pointerover", "clear": "pointerout"}
    band = {"type": "area", "color": visit.colour(chosen), "opacity": 0.13}
    opacity = {"condition": hovered | {"value": 1}, "value": 0.6}
    width = {"condition": hovered | {"value": 2.5}, "value": 1.1}
    targets = {"type": "circle", "size": 140, "opacity": 0, "aria": False, "clip": True}
    layers = [
        layer("own", band, x=x, y=y | {"field": "luck_low"}, y2={"field": "luck_high"}, detail={"field": "kind"}),
        layer(
            "curves", {"type": "line", "strokeJoin": "round", "clip": True}, **line, opacity=opacity, strokeWidth=width
        ),
        layer("own", {"type": "line", "strokeWidth": 2.8, "strokeJoin": "round"}, **line),
        layer("curves", targets, x=x, y=y, tooltip=tooltip) | {"params": [{"name": "hovered", "select": hover}]},
    ]
    if len(agents) > 1:
        layers.append(_end_labels(y, colour))
    datasets = {"curves": curves, "own": own, "ends": _spread_ends(curves, low, high)}
    draw(layers, datasets, f"{title} of each agent by day", CURVES_HEIGHT)


def runaways(curves: pd.DataFrame) -> set[str]:
    """Up to two agents who swing so far that the others would be flattened. They run off the chart until chosen."""
    swings = (curves.groupby("agent").dollars.max() - curves.groupby("agent").dollars.min()).nlargest(3)
    return set(swings.index[swings > 2.5 * swings.min()]) if curves.agent.nunique() > 5 else set()


def _end_labels(y: Spec, colour: Spec) -> Spec:
    # A phone has no room for them; there the table's dots are the legend.
    text = {"expr": "containerSize()[0] > 600 ? datum.label : ''"}
    mark = {"type": "text", "align": "left", "dx": 6, "fontSize": 12, "fontWeight": 600, "text": text}
    return layer("ends", mark, x={"value": "width"}, y=y, color=colour)


def _spread_ends(curves: pd.DataFrame, low: float, high: float) -> pd.DataFrame:
    """Each curve's last point, moved just enough for the names not to overlap."""
    ends = curves.sort_values("step").drop_duplicates("agent", keep="last").sort_values("dollars", ignore_index=True)
    beyond = [f" {'↑' if end > high else '↓'} {dollars(end)}" * (not low <= end <= high) for end in ends.dollars]
    gap = (high - low) * min(LABEL_HEIGHT / (CURVES_HEIGHT - 50), 1 / len(ends))
    room = gap * ends.index.to_series()
    packed = ends.dollars.clip(low, high) - room
    middle = (packed.cummax() + packed[::-1].cummin()) / 2
    spread = middle.clip(low, high - room.max()) + room
    return pd.DataFrame({"agent": ends.agent, "label": ends.name.str.slice(0, 22) + beyond, "dollars": spread})


def prices_over_time(visit: Visit, quotes: pd.DataFrame, decision: Any) -> None:
    """Each book's price on the decision's side and line, with the decision marked.

    Prices at two lines can't be compared, so where its book moved off that line, the lines are drawn instead.
    """

    def on_the_viewers_clock(moments: pd.Series) -> pd.Series:
        return moments.dt.tz_convert(visit.zone).dt.tz_localize(None).dt.tz_localize("UTC")

    its_own = quotes[quotes.book == decision.book] if (quotes.book == decision.book).any() else quotes
    has_moved = pd.notna(decision.line) and not (its_own.line == decision.line).groupby(its_own.known_at).any().all()
    if has_moved:
        evenest_first = quotes.iloc[(quotes.price - 2).abs().argsort()]
        quotes = evenest_first.drop_duplicates(["book", "known_at"]).sort_values("known_at")
    elif pd.notna(decision.line):
        quotes = quotes[quotes.line == decision.line]
    if quotes.empty:
        return
    quotes = quotes.assign(
        at=on_the_viewers_clock(quotes.known_at),
        when=quotes.known_at.map(visit.moment),
        shown=quotes.price.map(visit.price),
        whose=[visit.book(book) if book == decision.book else "other books" for book in quotes.book],
    )
    decided_at = on_the_viewers_clock(pd.Series([decision.decided_at]))
    taken = pd.DataFrame({"at": decided_at, "price": decision.price, "line": decision.line})
    clock = {"format": "%H:%M", "tickCount": 5}
    x = {"field": "at", "type": "temporal", "title": None, "scale": {"type": "utc", "padding": 24}, "axis": clock}
    drawn = pd.concat([quotes[["price", "line"]].astype(float), taken[["price", "line"]].astype(float)])
    y = _line_axis(drawn) if has_moved else _price_axis(visit, drawn)
    whose = ["its book" if pd.isna(decision.book) else visit.book(decision.book), "other books"]
    own = {"domain": whose, "range": [visit.colour(decision.agent), f"{CONTROL_GREY}88"]}
    colour = {"field": "whose", "type": "nominal", "scale": own, "legend": {} if quotes.book.nunique() > 1 else None}
    steps = {"type": "line", "interpolate": "step-after", "point": True, "strokeWidth": 1.5}
    tooltip = [{"field": "book"}, {"field": "when"}, {"field": "shown", "title": "price"}]
    layers = [layer("quotes", steps, x=x, y=y, detail={"field": "book"}, color=colour, tooltip=tooltip)]
    marks: list[Spec] = [{"type": "point", "size": 220}, {"type": "text", "text": "decided", "dy": -16}]
    place = {"x": x, "y": y}
    if decision.is_self_reported:  # nobody saw when it was made
        marks, place = [{"type": "rule", "strokeDash": [4, 4]}, {"type": "text", "text": "the bet", "dy": -8}], {"y": y}
    layers += [layer("taken", {**mark, "color": visit.colour(decision.agent)}, **place) for mark in marks]
    alt = f"The {'line' if has_moved else 'price'} of this bet at each book until first pitch"
    draw(layers, {"quotes": quotes, "taken": taken}, alt, 240)


def _price_axis(visit: Visit, quotes: pd.DataFrame) -> Spec:
    american = "datum.value >= 2 ? '+' + round(100 * (datum.value - 1)) : '−' + round(100 / (datum.value - 1))"
    ticks = {"format": ".2f"} if visit.odds == "Decimal" else {"labelExpr": american}
    span = [quotes.price.min() - 0.04, quotes.price.max() + 0.04]
    return number("price", scale={"domain": span}, axis=ticks | {"tickCount": 4, "tickMinStep": 0.02})


def _line_axis(quotes: pd.DataFrame) -> Spec:
    scale = {"domain": [quotes.line.min() - 0.5, quotes.line.max() + 0.5], "nice": False}
    return number(
        "line", "The line, which moved", scale=scale, axis={"values": sorted(set(quotes.line)), "format": ".1f"}
    )
