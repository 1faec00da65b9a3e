"""The Leaderboard's chart of who makes whose picks."""

import pandas as pd

from arena.reports.standings.overlap import independence, read_overlap
from arena.reports.standings.runs import Period
from dashboard.charts import draw, layer, number
from dashboard.markup import heading, small_print
from dashboard.visit import Visit

MOST_SHOWN = 20
SHADES = ["#eef4fc", "#428be3"]  # the same in both themes, so that black figures read on them
ROW_HEIGHT, LABELS_HEIGHT = 24, 120


def show_overlap(visit: Visit, period: Period, ranked: list[str]) -> None:
    """For the agents in the table's order. With under two that have picks there is nothing to compare."""
    overlap = visit.cached(read_overlap, period)
    agents = [agent for agent in ranked if agent in overlap.same.index][:MOST_SHOWN]
    if len(agents) < 2:
        return
    heading("How much the agents overlap", independence(overlap))
    names = pd.Series({agent: visit.nickname(agent) for agent in agents})
    names = names.mask(names.duplicated(keep=False), names + " (" + names.index + ")")
    cells = pd.DataFrame(
        [
            (names[row], names[column], *(grid.at[row, column] for grid in (overlap.same, overlap.opposite)))
            for row in agents
            for column in agents
            if row != column
        ],
        columns=["agent", "other", "same", "opposite"],
    )
    if not cells["same"].any():
        small_print("No two of them made the same pick.")
        return
    axis = {"type": "nominal", "title": None, "scale": {"domain": names.tolist()}}
    place = {
        "x": {"field": "other", "axis": {"orient": "top", "labelAngle": -50, "labelOverlap": False}} | axis,
        "y": {"field": "agent", "axis": {"labelOverlap": False, "labelLimit": 130}} | axis,
        "tooltip": [
            {"field": "agent", "title": "Picks of"},
            {"field": "other", "title": "Compared with"},
            number("same", "Same side", ".0%"),
            number("opposite", "Opposite side", ".0%"),
        ],
    }
    shade = number("same", scale={"domain": [0, 1], "range": SHADES, "interpolate": "rgb"}, legend=None)
    # On a phone the cells are too narrow for their figures.
    figure = {"type": "text", "color": "black", "opacity": {"expr": f"width > {32 * len(agents)} ? 1 : 0"}}
    draw(
        [
            layer("cells", {"type": "rect"}, color=shade, **place),
            layer("shared", figure, text=number("same", form=".0%"), **place),
        ],
        {"cells": cells, "shared": cells[cells["same"] >= 0.005]},
        "For each pair of agents, the share of one's picks that the other made too",
        ROW_HEIGHT * len(agents) + LABELS_HEIGHT,
    )
    small_print(
        "Read along a row: the share of that agent's picks that each other agent made too, on the same side of the "
        "same market." + f" The table's first {MOST_SHOWN} are shown." * (len(overlap.same) > MOST_SHOWN)
    )
