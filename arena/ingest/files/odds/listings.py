"""Which game each row of an odds file lists, whether the file has a row per game, per side or per book."""

import pandas as pd

from arena.ingest.files.cells import each, number
from arena.ingest.files.odds.columns import Columns
from arena.ingest.files.odds.contents import FALSE, TRUE
from arena.ingest.files.odds.headings import CLUB, OTHER_SIDE, RANKS, SIDE, Heading
from arena.ingest.files.odds.phrases import bare_club, over_or_under, split_game_mark, split_matchup, split_pick
from arena.ingest.files.report import Report
from arena.ingest.files.tables import heading_key
from features.clubs import clubs_meant, find_club

FACTS = ["date", "start", "season", "game id", "game number"]
# What tells one listed game from another.
LISTING = [*FACTS, "away", "home", "away_runs", "home_runs", "score_is_by_venue"]
VENUES = {
    **dict.fromkeys(["h", "home", "vs"], "home"),
    **dict.fromkeys(["v", "a", "away", "visitor", "road", "at"], "away"),
}
SCORE = Heading(part="score")
# Where so many of a file's games name the home club in the same place, the others are likely to be relocated.
USUAL_ORDER = 0.9


def read_listings(columns: Columns, report: Report) -> pd.DataFrame:
    """LISTING for each row; `says_venue`, whether the file says which club is at home; and `leading`, the one it
    names first. A layout with a row per club also has `side` and `total_side`: see `with_sides`.

    `home` and `away` are the file's words, and need not be the right way round: prices follow their club.
    """
    rows = pd.DataFrame({fact: columns.cells(Heading(fact)) for fact in FACTS})
    if not (columns.find(Heading("date")) or columns.find(Heading("start"))):
        raise columns.lacking("the date", "date")
    sides = [column.meaning.side for column in columns.placed if column.meaning.part == "club"]
    pair = next((pair for pair in [("away", "home"), RANKS[:2], RANKS[2:]] if set(pair) <= set(sides)), None)
    matchup = columns.find(Heading("matchup"))
    if matchup and pair != ("away", "home"):
        pair, clubs = ("away", "home"), each(matchup.cells, split_matchup)
        rows = rows.assign(away=clubs.str[0], home=clubs.str[1], says_venue=clubs.str[2].astype(bool), leading="away")
    elif pair:
        rows["away"], rows["home"] = (columns.cells(Heading(side=side, part="club")) for side in pair)
        rows["says_venue"] = pair == ("away", "home")
        rows["leading"] = "away" if sides.index(pair[0]) < sides.index(pair[1]) else "home"
    elif columns.find(CLUB):
        return _tidied(_from_sides(rows, columns, report))
    else:
        raise columns.lacking("the two clubs", "home team")
    scored = pair if columns.find(Heading(side=pair[0], part="score")) else ("away", "home")
    for side, named in zip(("away", "home"), scored, strict=True):
        rows[f"{side}_runs"] = each(columns.cells(Heading(side=named, part="score")), number, float)
    return _tidied(rows.assign(score_is_by_venue=~rows["says_venue"] & (scored == ("away", "home"))))


def with_sides(rows: pd.DataFrame, columns: Columns) -> pd.DataFrame:
    """The rows of games that were found, with the listed side that each way of naming one means; blank if unsure.

    `side` is for a column that names none, and `total_side` is the same for a total. `host` is the club that "home"
    means, and each of RANKS has a column of its name.
    """
    rows = rows.assign(host=_hosts(rows))
    if "side" not in rows:
        rows["side"] = rows["total_side"] = _sides_named(rows, columns.cells(SIDE if columns.find(SIDE) else CLUB))
    labels = {rank: columns.find(Heading(side=rank, part="club")) for rank in RANKS}
    for rank in RANKS:
        if label := labels[rank]:
            rows[rank] = _sides_named(rows, label.cells)
        elif other := labels[OTHER_SIDE[rank]]:
            rows[rank] = other_side(_sides_named(rows, other.cells))
        elif rank == "first":
            # A bare 1 is the home club to some and the first-named to others, so it must be both.
            rows[rank] = rows["host"].where(rows["host"] == rows["leading"], "")
        else:
            rows[rank] = other_side(rows["first"]) if rank == "second" else ""
    return rows


def other_side(sides: pd.Series) -> pd.Series:
    return each(sides, lambda side: OTHER_SIDE.get(side, ""), "str")


def _hosts(rows: pd.DataFrame) -> pd.Series:
    """The file's word, or else the schedule's. The two may differ on a game that breaks the file's usual order."""
    hosts = (rows["is_reversed"] & ~rows["says_venue"]).map({True: "away", False: "home"}).astype("str")
    shares = hosts[~rows["says_venue"] & (rows["leading"] != "")].value_counts(normalize=True)
    if shares.max() >= USUAL_ORDER:
        return hosts.where(rows["says_venue"] | (hosts == shares.idxmax()), "")
    return hosts


def _sides_named(rows: pd.DataFrame, cells: pd.Series) -> pd.Series:
    def side(key: str) -> str:
        host, away, home, text = key.split("\0", 3)
        word = bare_club(split_pick(split_game_mark(text)[0])[0]).casefold()
        if word in VENUES:
            return host if VENUES[word] == "home" else OTHER_SIDE.get(host, "")
        meant = set(clubs_meant(word))
        sides = [side for side, club in (("away", away), ("home", home)) if meant & set(clubs_meant(club))]
        return sides[0] if len(sides) == 1 else over_or_under(word)

    keys = rows["host"] + "\0" + rows["away"] + "\0" + rows["home"] + "\0" + cells[rows.index]
    return each(keys, side, "str")


def _tidied(rows: pd.DataFrame) -> pd.DataFrame:
    """Each club under one spelling, and a game's number out of the date or the club that it was written after."""
    for name in ("date", "away", "home"):
        marks = each(rows[name], lambda text: split_game_mark(text)[1], "str")
        rows["game number"] = rows["game number"].mask(marks != "", marks)
        rows[name] = each(rows[name], _club if name != "date" else lambda text: split_game_mark(text)[0], "str")
    return rows


def _club(text: str) -> str:
    name = bare_club(split_game_mark(text)[0])
    return find_club(name) or name


def _from_sides(rows: pd.DataFrame, columns: Columns, report: Report) -> pd.DataFrame:
    """A row per club: it names its opponent, or stands next to the opponent's row."""
    rows = rows.assign(club=columns.cells(CLUB), runs=each(columns.cells(SCORE), number, float), side=_venues(columns))
    rows["says_venue"] = rows["side"] != ""
    if opponent := columns.find(Heading(side="opponent", part="club")):
        rows["opponent"], rows["total_side"] = opponent.cells, ""
        rows["opponent_runs"] = each(columns.cells(Heading(side="opponent", part="score")), number, float)
        # Where no column says who was at home, any order will do that both clubs' rows agree on.
        club, other = (each(rows[name], _club, "str") for name in ("club", "opponent"))
        rows["side"] = rows["side"].mask(rows["side"] == "", (club < other).map({True: "away", False: "home"}))
        if not columns.find(Heading(side="opponent", part="score")):
            rows["runs"] = float("nan")
    else:
        rows = _pair_neighbours(report.keep(rows, rows["club"] == "", "it names no club"), report)
    is_home = rows["side"] == "home"
    for mine, theirs, suffix in (("club", "opponent", ""), ("runs", "opponent_runs", "_runs")):
        rows[f"home{suffix}"] = rows[mine].where(is_home, rows[theirs])
        rows[f"away{suffix}"] = rows[theirs].where(is_home, rows[mine])
    return rows.assign(score_is_by_venue=False, leading="")[[*LISTING, "says_venue", "leading", "side", "total_side"]]


def _venues(columns: Columns) -> pd.Series:
    """home, away or blank, for each row."""
    if is_home := columns.find(Heading("is home")):
        venues = dict.fromkeys(TRUE, "home") | dict.fromkeys(FALSE, "away")
        return each(is_home.cells, lambda text: venues.get(text.casefold(), ""), "str")
    flags = columns.cells(Heading("home or away") if columns.find(Heading("home or away")) else SIDE)
    return each(flags, lambda text: "away" if text == "@" else VENUES.get(heading_key(text), ""), "str")


def _pair_neighbours(rows: pd.DataFrame, report: Report) -> pd.DataFrame:
    """Pair rows by position, as the archive's rotation numbers repeat. A row without its mate shifts no other."""
    rows = rows.iloc[pd.factorize(rows["game id"])[0].argsort(kind="stable")]
    sides, ids, dates = (rows[name].tolist() for name in ("side", "game id", "date"))
    leading = next(filter(None, sides), "away")
    trailing = "home" if leading == "away" else "away"
    firsts, position = [], 0
    while position + 1 < len(rows):
        flags = sides[position], sides[position + 1]
        # Flags outrank dates: the archive has a pair whose rows are dated a day apart.
        is_pair = flags == (leading, trailing) or (flags == ("", "") and dates[position] == dates[position + 1])
        if is_pair and ids[position] == ids[position + 1]:
            firsts.append(position)
            position += 1
        position += 1
    first, second = rows.iloc[firsts], rows.iloc[[position + 1 for position in firsts]]
    is_paired = rows.index.isin(first.index) | rows.index.isin(second.index)
    report.keep(rows, pd.Series(~is_paired, index=rows.index), "no opponent's row beside it", "club")
    report.understood.append("rows are paired by position; a total's first row is the over, and its second the under")
    shared = {fact: first[fact].to_numpy() for fact in FACTS}
    return pd.concat(
        mine.assign(
            side=side, total_side=total, opponent=theirs["club"].to_numpy(), opponent_runs=theirs["runs"].to_numpy()
        ).assign(**shared)
        for mine, theirs, side, total in ((first, second, leading, "over"), (second, first, trailing, "under"))
    ).sort_index()
