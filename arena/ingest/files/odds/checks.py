"""Setting aside prices that nobody could have bet before first pitch. The game itself always stays."""

import numpy as np
import pandas as pd

from arena.db.connection import Connection
from arena.ingest.files.report import Report
from memory.frames import read_frame
from models.arrays import group_numbers
from models.markets.consensus import has_sane_line
from models.markets.prices import devig

# An honest moneyline moves about 0.02 from open to close. Past this it is a slip of the pen or an in-play price.
MOST_MOVE = 0.12
# The heaviest favourites on record close near -550, which is 0.82.
SUREST_WIN = 0.86
MOST_TOTAL_MOVE = 4
# In eleven seasons no total closed under 5 for nine innings. A lower one is a slip, or is the first five innings'.
LEAST_RUNS_AN_INNING = 0.55
WIDEST_RUN_LINE = 4.5
# Giving a run and a half costs a side 0.10 to 0.20 of its chance, and each further run about 0.10 more.
LEAST_COST_OF_A_RUN, MOST_COST_OF_A_RUN = 0.01, 0.20
STORED_CLOSES = """SELECT game_id, book, market, line, first_price, second_price FROM quotes JOIN games USING (game_id)
                   WHERE game_id = ANY(%s) AND known_at >= late_at AND known_at < starts_at"""


def check_quotes(conn: Connection, quotes: pd.DataFrame, report: Report) -> pd.DataFrame:
    """The quotes that pass. They have `game_id` and `scheduled_innings`, and their sides are the right way round."""
    market, size = quotes["market"], quotes["line"].abs()
    is_a_line = has_sane_line(quotes) & (size % 0.5 == 0) & ((market != "run_line") | size.between(1, WIDEST_RUN_LINE))
    is_a_line &= (market != "total") | (size >= LEAST_RUNS_AN_INNING * quotes["scheduled_innings"])
    quotes = report.keep(quotes, (market != "moneyline") & ~is_a_line, "its line is missing or impossible", "prices")
    quotes = quotes.assign(chance=devig(quotes["first_price"], quotes["second_price"]))
    # Before the comparison of open and close, so that a corrupt open does not cost a game its honest close.
    is_lopsided = (quotes["market"] == "moneyline") & ~quotes["chance"].between(1 - SUREST_WIN, SUREST_WIN)
    quotes = report.keep(quotes, is_lopsided, "too lopsided for a game that has not started", "prices")
    stored = read_frame(conn, STORED_CLOSES, [quotes.loc[quotes["stamp"] == "late", "game_id"].unique().tolist()])
    stored["chance"] = devig(stored["first_price"], stored["second_price"])
    for kind, value, most, what in (
        ("moneyline", "chance", MOST_MOVE, f"a close more than {MOST_MOVE} in probability"),
        ("total", "line", MOST_TOTAL_MOVE, f"a total more than {MOST_TOTAL_MOVE} runs"),
    ):
        for others, theirs, stamps, whence in (
            (quotes, quotes["stamp"] == "morning", ["late", "fetched"], "its open, so corrupt or in-play"),
            (stored, True, ["late"], "the game's stored closes, so one of them is corrupt, in-play or another game's"),
        ):
            if (are_beside := (others["market"] == kind) & theirs).any():
                moved = (quotes[value] - _beside(quotes, others, others[value].where(are_beside))).abs() > most
                is_far = moved & (quotes["market"] == kind) & quotes["stamp"].isin(stamps)
                quotes = report.keep(quotes, is_far, f"{what} from {whence}", "prices")
    return _without_clashes(_with_sound_run_lines(quotes, report), report)


def _beside(quotes: pd.DataFrame, others: pd.DataFrame, values: pd.Series) -> pd.Series:
    """For each quote, the value of its game's other quotes that have one: its own book's, or else the median book's."""
    games, books = (pd.concat([quotes[key], others[key]]) for key in ("game_id", "book"))
    known = pd.Series(np.append(np.full(len(quotes), np.nan), values))
    own, usual = (known.groupby(group_numbers(*keys)).transform("median") for keys in ([games, books], [games]))
    return own.fillna(usual).iloc[: len(quotes)].set_axis(quotes.index)


def _with_sound_run_lines(quotes: pd.DataFrame, report: Report) -> pd.DataFrame:
    """A run line with the wrong sign would look like a vast edge. The moneyline shows which side gives the runs."""
    if not (is_run_line := quotes["market"] == "run_line").any():
        return quotes
    chances = quotes["chance"].where(quotes["market"] == "moneyline")
    to_win = _beside(quotes, quotes, chances.where(quotes["stamp"] != "morning"))
    help_from_line = quotes["chance"] - to_win.fillna(_beside(quotes, quotes, chances))
    signed = quotes["line"].abs() * np.sign(help_from_line)
    quotes = quotes.assign(line=quotes["line"].mask(quotes["line_is_unsigned"], signed))
    per_run = help_from_line / quotes["line"]
    is_at_odds = is_run_line & ((per_run < LEAST_COST_OF_A_RUN) | (per_run > MOST_COST_OF_A_RUN))
    quotes = report.keep(quotes, is_at_odds, "a run line that contradicts its moneyline", "prices")
    is_unknown = (quotes["market"] == "run_line") & ~(quotes["line"].abs() > 0)
    return report.keep(quotes, is_unknown, "can't tell whose run line it is: --map it to home run line", "prices")


def _without_clashes(quotes: pd.DataFrame, report: Report) -> pd.DataFrame:
    key = ["game_id", "book", "market", "known_at"]
    quotes = quotes.drop_duplicates([*key, "line", "first_price", "second_price"])
    reason = "its book has several prices for that game, and no time to say which was last"
    return report.keep(quotes, quotes.duplicated(key, keep=False), reason, "prices")
