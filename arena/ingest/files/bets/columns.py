"""The columns of a bet log, and the prices, stakes and results in them."""

import math
import re
from pathlib import Path

import pandas as pd

from arena.errors import ArenaError
from arena.ingest.files.cells import each, is_nothing, number
from arena.ingest.files.tables import Row, heading_key, read_table

# Where a file has several of a role's headings, the first here is read. Of `words`, all are.
HEADINGS = {
    "day": "gamedate eventdate date day",
    "start": "starttime gametime eventstart start time",
    "placed": "timeplacediso timeplaced placedat dateplaced placed betdate",
    "settled": "timesettlediso timesettled settledat datesettled",
    "away": "away awayteam visitor",
    "home": "home hometeam",
    "number": "gamenumber",
    "odds": "odds price americanodds oddsamerican decimalodds oddsdecimal oddstaken betodds",
    "stake": "stake moneywagered risk risked amount betamount amountwagered wageramount betsize wagered wager",
    "units": "unitswagered unitsrisked units",
    "book": "book sportsbook bookmaker bookie",
    "league": "league leagues",
    "sport": "sport sports",
    "result": "result outcome wl winloss status",
    "profit": "profit profitloss moneynet net netprofit pl",
    "derivative": "derivative",
}
WORDS = """pickdesc betinfo bet pick selection description side team player pitcher market type bettype period line
    opponent game event eventmatch match matchup""".split()
WANTED = "a date, the bet, its odds and its stake (such as Date, Game, Bet, Odds, Stake)"
RESULTS = {
    "won": "w win won winner",
    "lost": "l loss lost lose loser",
    "push": "p push pushed tie draw",
    "void": "void voided cancelled canceled refund refunded noaction",
    "cashed out": "cashout cashedout",
}
LARGEST_STAKE = 1e7


def holds_bets(row: Row) -> bool:
    """Whether this is the header of a bet log. A file of odds has no stakes."""
    keys = set(map(heading_key, row))
    roles = {role for role, spellings in HEADINGS.items() if keys & set(spellings.split())}
    return "odds" in roles and all([keys & set(WORDS), roles & {"stake", "units"}, roles & {"day", "start", "placed"}])


def read_columns(path: Path) -> pd.DataFrame:
    """A column for each role, blank where the file has none, and all that describes the bet as `words`."""
    table = read_table(path, holds_bets, WANTED)
    keys = list(map(heading_key, table.columns))
    table = table.set_axis(keys, axis=1)

    def cells(key: str) -> pd.Series:
        if keys.count(key) > 1:
            raise ArenaError(f"{path} has two columns headed {key}. Remove or rename one.")
        return table[key].mask(each(table[key], is_nothing, bool), "").str.replace("½", ".5").str.normalize("NFKC")

    columns = pd.DataFrame(index=table.index)
    for role, spellings in HEADINGS.items():
        found = [key for key in spellings.split() if key in keys]
        columns[role] = cells(found[0]) if found else ""
    described = [cells(key) for key in WORDS if key in keys]
    columns["words"] = [" ; ".join(filter(None, row)) for row in zip(*described, strict=True)]
    # The Action Network's times are in UTC, even where a spreadsheet has dropped the zone.
    columns["is_utc"] = "pickdesc" in keys
    # A row of sums, or a note below the table, is no bet.
    is_dated = (columns[["day", "start", "placed"]] != "").any(axis="columns")
    if (columns := columns[(columns["odds"] != "") | (is_dated & (columns["words"] != ""))]).empty:
        raise ArenaError(f"{path} holds no bet below its header. Check the file.")
    return columns


def amounts(cells: pd.Series) -> pd.Series:
    """Such as `$1,400.50`, `1.400,50 €` or `2u`. The other cells tell what `1,400` and `1.400` are."""
    bare = cells.str.replace(r"(?i)[$€£\s\xa0\u202f]|usd|u(nits?)?$", "", regex=True)
    has_decimal_commas = bare.str.contains(r",(?:\d\d?|\d{4,})\b").any()
    bare = bare.str.replace("." if has_decimal_commas else ",", "")
    is_doubtful = bare.str.fullmatch(r"[1-9]\d?\.\d00") & ~bare.str.contains(r"\.(?:\d\d?|\d{4,})\b").any()
    return each(bare, number, float).mask(is_doubtful, math.nan)


def results(cells: pd.Series) -> pd.Series:
    """In the log's own words. Null for an open bet, and for any word that is not known."""
    meant = {word: result for result, words in RESULTS.items() for word in words.split()}
    return each(cells, lambda text: meant.get(re.sub("^settled", "", heading_key(text))), "str")
