"""The parameter surface: the return over two fields, on the earlier days beside the later ones.

A real effect is a broad slope that shows on both sides. A lone bright cell on the left is luck.
"""

from collections.abc import Sequence

import pandas as pd
from rich import box
from rich.columns import Columns
from rich.table import Table
from rich.text import Text

from agents.spelling import likeliest
from arena.errors import ArenaError
from arena.plain_text import printable
from arena.research.sweep.contest import Sweep

MOST_ROWS, MOST_COLUMNS = 25, 8
FULL_COLOUR_AT = 0.08
# On fewer picks a return has a standard error of over 6 points, and would only dazzle.
FEW_PICKS = 250


def named_axes(text: str, varied: Sequence[str]) -> list[str]:
    axes = list(dict.fromkeys(name.strip() for name in text.split(",")))
    for name in axes:
        if name not in varied:
            hint = f"Did you mean {likeliest(name, varied)!r}?" if varied else "Make it a list."
            raise ArenaError(f"--axes: the grid does not vary {name!r}. {hint}")
    if len(axes) > 2:
        raise ArenaError("--axes takes one or two fields, such as min_edge,trust.")
    return axes


def telling_axes(rows: pd.DataFrame, varied: Sequence[str]) -> list[str]:
    """The two fields over which the earlier profit differs most, the one with more values first."""
    spread = pd.Series({field: surface(rows, [field], "earlier_profit")["all"].std() for field in varied}, dtype=float)
    return sorted(spread.dropna().nlargest(2).index, key=lambda field: -rows[field].nunique())


def surface(rows: pd.DataFrame, axes: Sequence[str], column: str) -> pd.DataFrame:
    """A column's mean over the combinations at each pair of values, whatever their other fields."""
    values = [rows[field].map({value: _label(value) for value in rows[field].unique()}) for field in axes]
    if len(values) == 1:
        values.append(pd.Series("all", rows.index))
    means = rows[column].groupby(values).mean().unstack()
    return means.reindex(index=_in_order(means.index), columns=_in_order(means.columns))


def draw_surface(swept: Sweep, axes: Sequence[str]) -> Columns:
    tables = []
    for period, title in {"earlier": f"chosen on {swept.split.earlier}", "later": f"then {swept.split.later}"}.items():
        picks, staked, profit = (surface(swept.rows, axes, f"{period}_{of}") for of in ("picks", "staked", "profit"))
        returns = (profit / staked).iloc[:: -(-len(picks) // MOST_ROWS), :: -(-len(picks.columns) // MOST_COLUMNS)]
        table = Table(title=f"Return, {title}", title_justify="left", box=box.SIMPLE_HEAD, padding=0)
        table.caption, table.caption_justify = f"In brackets: under {FEW_PICKS} picks a combination.", "left"
        # A title that wrapped would put the two tables' rows out of step.
        table.min_width = max(len(str(table.title)), len(table.caption))
        table.add_column(Text(" \\ ".join(axes)))
        for column in returns.columns:
            table.add_column(Text(column), justify="right")
        for row in returns.index:
            table.add_row(Text(row), *(_cell(returns.at[row, at], picks.at[row, at]) for at in returns.columns))
        tables.append(table)
    return Columns(tables, padding=(0, 4))


def _cell(roi: float, picks: float) -> Text:
    if pd.isna(roi):
        return Text("")
    if picks < FEW_PICKS:
        return Text(f"({roi:+.0%})", "dim")
    fade = round(255 - 150 * min(abs(roi) / FULL_COLOUR_AT, 1))
    colour = f"rgb({fade},{fade},255)" if roi > 0 else f"rgb(255,{fade},{fade})"
    return Text(f"{roi:+7.1%}", f"black on {colour}")


def _label(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else printable(str(value)) or "none"


def _in_order(labels: pd.Index) -> list[str]:
    numbers = pd.Series(pd.to_numeric(labels, errors="coerce"), labels)
    return numbers.sort_values(kind="stable").index.tolist()
