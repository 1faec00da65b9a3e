"""A file that records only changes: a price stands until its book's next row, while the recorder is running."""

import pandas as pd

from arena.db.connection import Connection
from memory.frames import read_frame
from models.arrays import INSTANT
from models.markets.offers import STALE_AFTER

SERIES = ["game_id", "book", "market"]
PRICE = ["line", "first_price", "second_price"]
# The recorder had stopped if the whole file is silent for this many of its usual intervals, and a price goes stale.
SILENT_INTERVALS = 8
# A recorder that writes every look repeats about half of its prices.
FEWEST_MOVES, MOST_REPEATS = 100, 0.01
# An average of books seldom repeats either, but it has a row at every look.
FEWEST_GAPS = 0.25


def records_only_changes(quotes: pd.DataFrame) -> bool:
    """Whether its books have several timed prices a game, at only some looks, and hardly ever one twice running."""
    if (is_timed := quotes["stamp"] == "fetched").sum() < FEWEST_MOVES:
        return False
    timed = quotes[is_timed].sort_values("known_at").fillna({"line": 0})
    before = timed.groupby(SERIES)[PRICE].shift()
    moves = before["first_price"].count()
    repeats = (timed[PRICE] == before).all(axis="columns").sum()
    gaps = (timed.assign(look=timed["known_at"].rank(method="dense")).groupby(SERIES)["look"].diff() > 1).sum()
    has_moves = moves >= max(FEWEST_MOVES, 2 * (len(timed) - moves))
    return bool(has_moves and repeats <= MOST_REPEATS * moves and gaps >= FEWEST_GAPS * moves)


def standing_prices(quotes: pd.DataFrame, entries: pd.DataFrame, looks: pd.Series) -> pd.DataFrame:
    """The quotes with `stood_until`. One that outlasts a stop of the recorder gets a row for each time that it ran.

    `entries` has SERIES and `known_at` of all rows, as a blank or unusable one also ends the price before it.
    `looks` are all the file's moments.
    """
    timed = quotes[quotes["stamp"] == "fetched"].sort_values("known_at")
    ends = entries[SERIES].assign(next_at=entries["known_at"]).dropna().sort_values("next_at")
    timed = pd.merge_asof(
        timed, ends, left_on="known_at", right_on="next_at", by=SERIES, direction="forward", allow_exact_matches=False
    )
    timed["stood_until"] = timed[["next_at", "starts_at"]].min(axis="columns") - INSTANT

    looks = looks.dropna().drop_duplicates().sort_values()
    silences = looks.diff()
    has_stopped = (silences > STALE_AFTER) & (silences > SILENT_INTERVALS * silences.median())
    spells = looks.groupby(has_stopped.cumsum()).agg(["min", "max"])
    parts = [
        timed[(timed["known_at"] <= last) & (timed["stood_until"] >= first)].assign(began=first, ended=last)
        for first, last in spells.itertuples(index=False)
    ]
    stood = pd.concat(parts)
    stood["known_at"] = stood[["known_at", "began"]].max(axis="columns")
    stood["stood_until"] = stood[["stood_until", "ended"]].min(axis="columns")
    return pd.concat([quotes[quotes["stamp"] != "fetched"], stood], ignore_index=True)


def beyond_stored(conn: Connection, quotes: pd.DataFrame) -> pd.DataFrame:
    """A stored quote is never changed, so where a longer file shows that it stood on, a new row takes it up."""
    query = f"""SELECT {", ".join(SERIES + PRICE)}, known_at AS stored_at,
                       coalesce(stood_until, known_at) AS stored_until
                FROM quotes WHERE game_id = ANY(%s) AND import_number IS NOT NULL ORDER BY known_at"""
    stored = read_frame(conn, query, [quotes["game_id"].unique().tolist()]).fillna({"line": 0})
    asked = quotes.dropna(subset="stood_until").sort_values("stood_until").fillna({"line": 0})
    found = pd.merge_asof(
        asked, stored.astype(asked[SERIES].dtypes), left_on="stood_until", right_on="stored_at", by=SERIES + PRICE
    ).set_axis(asked.index)
    goes_on = (found["stored_at"] >= found["known_at"]) & (found["stored_until"] < found["stood_until"])
    taken_up = (found["stored_until"] + INSTANT)[goes_on]
    return quotes.assign(known_at=taken_up.reindex(quotes.index).fillna(quotes["known_at"]))
