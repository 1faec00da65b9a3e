"""What a column's cells show it to be, where its heading leaves that open."""

import re
from dataclasses import replace

import pandas as pd

from arena.ingest.files.cells import each, is_price, number
from arena.ingest.files.dates import read_clock
from arena.ingest.files.odds.headings import BOOKS, MARKET, MARKETS, SIDE, STAMPS, Heading, tokens_of
from arena.ingest.files.odds.phrases import (
    NOT_THE_MONEYLINE,
    game_number,
    line_number,
    names_a_club,
    split_matchup,
    split_pick,
)
from arena.ingest.files.tables import heading_key

RUN_LINES = [0, 1, 1.5, 2, 2.5, 3, 3.5]
GAME_NUMBERS = [0, 1, 2, 3]
WEEKDAY = r"(?i)(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?"
TRUE, FALSE = ["1", "1.0", "true", "t", "yes", "y"], ["0", "0.0", "false", "f", "no", "n"]
OF_THE_PRICE = rf"{NOT_THE_MONEYLINE}|\b(?:pre|start|open|clos|alt|main|susp|boost)"
OF_THE_RESULT = r"\b(?:win|won|cover|hit|result|push|starter|pitcher)"


def mostly(is_so: pd.Series) -> bool:
    return bool(is_so.mean() > 0.5)


def settle(meaning: Heading, sample: pd.Series) -> Heading | None:
    """The heading's meaning made exact by the column's cells; None if they belie it."""
    if meaning.fact:
        return _settle_fact(meaning, sample)
    if meaning.part == "score":
        return meaning
    if not (meaning.market or meaning.stamp or meaning.book) and meaning.part in ("", "club"):
        names = each(sample, lambda text: split_pick(text)[0], "str")
        if each(names, names_a_club, bool).any():
            return replace(meaning, part="club")
        if meaning.part == "club":
            is_of_totals = mostly(names.str.casefold().isin(["over", "under"]))
            return (meaning if meaning.side else SIDE) if is_of_totals else None
    sizes = each(sample, line_number, float).abs()
    if not (sizes.notna().any() or each(sample, is_price, bool).any()):
        return None
    if meaning.part == "price" or meaning.market == "moneyline":
        return replace(meaning, part="price")
    if meaning.market == "total":
        return replace(meaning, part="line" if not meaning.side or mostly(sizes.between(4, 30)) else "price")
    if meaning.market == "run_line":
        return replace(meaning, part="line" if mostly(sizes.isin(RUN_LINES)) else "price")
    if meaning.part == "line" and mostly(sizes.isin(RUN_LINES) | sizes.between(4, 30)):
        return meaning
    return replace(meaning, part="price")


def _settle_fact(meaning: Heading, sample: pd.Series) -> Heading | None:
    if meaning.fact == "market":
        keys = each(sample, heading_key)
        if mostly(keys.isin(STAMPS)):
            return Heading("open or close")
        if mostly(each(sample.head(), lambda text: read_clock(text) is not None, bool)):  # under "snapshot"
            return Heading("quoted at")
        return meaning if keys.isin(MARKETS).any() or sample.str.contains(NOT_THE_MONEYLINE).any() else None
    if meaning.fact == "date":
        if each(sample, number, float).isin(range(1, 32)).all():
            return Heading("day of month")
        return None if mostly(sample.str.fullmatch(WEEKDAY)) else meaning
    if meaning.fact not in ("doubleheader", "matchup", "game number"):
        return meaning
    numbers = each(sample, game_number, float)
    if meaning.fact == "matchup":
        if mostly(numbers.isin(GAME_NUMBERS)):
            return Heading("game number")
        return meaning if mostly(each(sample, lambda text: bool(split_matchup(text)[1]), bool)) else None
    # Without a 2, a doubleheader's 1 may only say that the game was one of two.
    is_numbering = meaning.fact == "game number" or (numbers == 2).any()
    return Heading("game number") if is_numbering and numbers.isin(GAME_NUMBERS).all() else None


def by_content(lowest: Heading | None, sample: pd.Series) -> Heading | None:
    """A date or a club is that under any label, and a column of markets under any heading."""
    settled = lowest and settle(lowest, sample)
    if settled and (settled.fact or settled.part == "club"):
        return settled
    return MARKET if mostly(each(sample, heading_key).isin(MARKETS)) else None


def resemblance(written: str, sample: pd.Series) -> tuple[str, Heading | None, bool]:
    """For a column that its heading did not place: what it looks like, what it plainly is if anything, and whether
    it could change a stored price."""
    words, keys = " ".join(tokens_of(written)), each(sample, heading_key, "str")
    if sample.str.casefold().isin(TRUE + FALSE).all():
        if re.fullmatch(r"(is |was )?(live|in ?play)( \w| flag| odds)?", words):
            return "a flag", Heading("is live"), True
        return "a flag", None, bool(re.search(OF_THE_PRICE, words) and not re.search(OF_THE_RESULT, words))
    if keys.isin(["live", "inplay", "inprogress"]).any():
        return "a flag", Heading("status"), True
    sizes = each(sample, number, float)
    if mostly(keys.isin(BOOKS)) or (re.search("book", words) and sizes.isna().all()):
        is_plain = keys.isin(BOOKS).any() and not re.search("home|away|over|under|best", words)
        return "a book", Heading("book") if is_plain else None, True
    is_american = mostly(sizes.abs().between(100, 1000)) and (sizes < 0).any()
    if is_american or mostly(sizes.between(1.2, 4) & (sizes % 0.5 != 0)):
        return "prices", None, False
    return "times" if read_clock(sample.iloc[0]) else "", None, False
