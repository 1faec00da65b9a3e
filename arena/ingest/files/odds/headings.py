"""What a column's heading means.

A heading either names a fact about the row (the date, the book), or is made of words that each say one thing:
whose it is, of which market, from when, and whether it is a price or a line. "opening_home_odds", "Home Open"
and "homeMLOpen" are then all the same. A heading with any other word is left alone, never half understood.
"""

import re
from dataclasses import dataclass
from datetime import tzinfo
from functools import lru_cache

from arena.ingest.files.dates import ZONES
from arena.ingest.files.tables import heading_key


def _by_spelling(spellings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, words in spellings.items() for spelling in words.split()}


FACTS = _by_spelling(
    {
        "date": "date gamedate eventdate matchdate officialdate dategame day gameday dt dayofmonth dd",
        "month": "month mon mm",
        "start": "start time starttime gametime startsat startdate commencetime commence firstpitch datetime "
        "gamedatetime eventtime scheduled gamestart startdatetime eventdatetime matchtime kickoff",
        "season": "season year yr yyyy",
        "game number": "gamenumber gamenum gameno dhgame number",
        "doubleheader": "dh doubleheader",
        "game id": "gameid eventid gamepk matchid fixtureid gamekey",
        "matchup": "matchup game match event fixture teams",
        "book": "book books bookmaker sportsbook bookie bookmakerkey bookname sportsbookname bookmakertitle provider "
        "bookmakerskey bookmakerstitle",
        "market": "market marketkey markettype marketname bettype oddstype bet type snapshot linetype "
        "marketskey bookmakersmarketskey",
        "period": "period segment",
        "side": "side outcome outcomename selection runner pick",
        "home or away": "vh hv ha homeaway homeoraway location",
        "is home": "ishome",
        "status": "status gamestatus state",
        "is live": "live islive inplay isinplay",
        "game type": "gametype seasontype",
        "quoted at": "quotedat quotetime timestamp lastupdate lastupdated updated updatedat fetchedat scrapedat "
        "capturedat snapshottime oddstime asof knownat marketlastupdate bookmakerlastupdate pulledat collectedat "
        "recordedat retrievedat snapshotat snapshotdate snapshottimestamp oddstimestamp fetchtime scrapetime "
        "scraped fetched captured pulled bookmakerslastupdate entereddatetime",
        "ignore": "ignore",
    }
)
SIDES = _by_spelling(
    {
        "home": "home h host",
        "away": "away a v vis visit visitor visitors visiting road guest",
        "over": "over ovr ov o",
        "under": "under und undr un u",
        "opponent": "opponent opp opposing",
        "first": "1",
        "second": "2",
        "favourite": "favourite favorite fav fave",
        "underdog": "underdog dog",
    }
)
# Sides that are neither home nor away until the row says which club it means by them.
RANKS = ("first", "second", "favourite", "underdog")
PAIRS = [("home", "away"), ("over", "under"), RANKS[:2], RANKS[2:]]
OTHER_SIDE = {one: other for pair in PAIRS for one, other in (pair, pair[::-1])}
MARKETS = _by_spelling(
    {
        "moneyline": "moneyline moneylines money ml h2h headtohead winner",
        "run_line": "runline runlines rl spread spreads pointspread handicap hcp",
        "total": "total totals tot ou overunder",
    }
)
STAMPS = _by_spelling(
    {
        "morning": "open opens opening opener openers opened initial",
        "late": "close closes closing closed closer current last latest",
    }
)
PARTS = _by_spelling(
    {
        "price": "price prices odds odd juice",
        "line": "line lines point",
        "club": "team teams tm club name label",
        "score": "score scores runs",
    }
)
BOOKS = _by_spelling(
    {
        "draftkings": "draftkings dk",
        "fanduel": "fanduel fd",
        "betmgm": "betmgm mgm",
        "bet365": "bet365 b365",
    }
) | {book: book for book in "caesars pinnacle bovada betrivers betonline pointsbet circa fanatics betway".split()}
FILLER = {"american", "us", "decimal", "dec", "fractional", "frac", "consensus", "abbr", "abbrev", "short", "code"}
FILLER |= {"outcome", "avg", "average", "neutral", "fullgame", "fg"}
MEANINGS = {"side": SIDES, "market": MARKETS, "stamp": STAMPS, "part": PARTS, "book": BOOKS}
WORDS = {word for meanings in MEANINGS.values() for word in meanings} | FILLER | {"final", "points"}
LONGEST_HEADING = 60


@dataclass(frozen=True)
class Heading:
    """A `fact` about the row; or else a club, score, price or line, with whatever its words say of it."""

    fact: str = ""
    zone: tzinfo | None = None
    side: str = ""
    market: str = ""
    stamp: str = ""
    part: str = ""
    book: str = ""
    total_side: str = ""  # what "home or over" is in a row of totals

    def __str__(self) -> str:
        when = {"morning": "opening", "late": "closing"}.get(self.stamp, "")
        market = self.market.replace("_", " ")
        part = "" if market.endswith(self.part) else self.part
        side = " or ".join(filter(None, [self.side, self.total_side]))
        return self.fact or " ".join(filter(None, [self.book, when, side, market, part]))


CLUB, PRICE, MARKET, SIDE = Heading(part="club"), Heading(part="price"), Heading("market"), Heading("side")


@lru_cache(maxsize=4096)
def read_heading(text: str) -> Heading | None:
    """What the heading says, or None where it is not wholly understood.

    >>> str(read_heading("opening_home_odds")), str(read_heading("CloseOU")), read_heading("Home Starter")
    ('opening home price', 'closing total', None)
    """
    if len(text) > LONGEST_HEADING:
        return None
    tokens = tokens_of(text)
    zone = next((ZONES[token] for token in tokens if token in ZONES), None)
    if fact := FACTS.get("".join(token for token in tokens if token not in ZONES and token != "local")):
        return Heading(fact, zone)
    if either := re.fullmatch("(home|away)or(over|under)(?:price|odds)?", "".join(tokens)):
        return Heading(side=either[1], part="price", total_side=either[2])
    edges = {len("".join(tokens[:count])) for count in range(len(tokens) + 1)}
    words = _words(heading_key(text), edges)
    if not words:
        return None
    said: dict[str, str] = {}
    for aspect, meanings in MEANINGS.items():
        meant = {meanings[word] for word in words if word in meanings}
        if aspect == "part" and "price" in meant:
            meant -= {"line", "club"}
        if len(meant) > 1:
            return None
        said[aspect] = meant.pop() if meant else ""
    is_bet = bool(said["market"]) or said["part"] in ("price", "line")
    if "final" in words:
        said |= {"stamp": "late"} if is_bet else {"part": "score"}
    if "points" in words:
        said["part"] = "line" if is_bet or not said["side"] else "score"
    if said["side"] in ("over", "under"):
        said["market"] = said["market"] or "total"
    is_a_clubs = said["side"] in ("home", "away", "opponent") or not {"team", "club"}.isdisjoint(words)
    is_a_clubs_total = said["market"] == "total" and is_a_clubs
    if said["part"] == "club" and is_bet:
        said["part"] = ""
    if is_a_clubs_total or (said["part"] == "score" and is_bet) or not any(said.values()):
        return None
    return Heading("", None, **said)


def tokens_of(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)", " ", text).casefold())


def _words(key: str, edges: set[int]) -> list[str] | None:
    """The key split into known words, longest first. A single letter counts only where it stood alone."""
    splits: dict[int, list[str]] = {len(key): []}
    for start in reversed(range(len(key))):
        for end in sorted(splits, reverse=True):
            if key[start:end] in WORDS and (end - start > 1 or {start, end} <= edges):
                splits[start] = [key[start:end], *splits[end]]
                break
    return splits.get(0)
