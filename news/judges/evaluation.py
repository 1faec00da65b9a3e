"""Scoring a judge on labelled items."""

from collections.abc import Sequence
from datetime import timedelta

from agents.engine.signals import Signal
from features.clubs import CLUBS
from news.judges.matchup import Matchup, Side
from news.judges.rules import WRITER_S_DAY_STARTS
from news.players.names import clubs_named
from news.players.rosters import Rosters
from news.retrieval.bundles import filed_in, tie_to
from news.sources.articles import Article, Item, as_item
from news.wording import unaccented

# From this hour, UTC, an item comes too late for that day's games.
EVENING = 23


def as_question(article: Article, club: str, rosters: Rosters) -> tuple[Matchup, list[Item], Rosters]:
    """The club's next game as a judge gets it on a real day, with the item in its bundle if retrieval finds it.

    The visitor is the other club that the item names, if it names one. No starter or lineup is listed yet.
    """
    item = as_item(article, 1)
    for name, his_club in (
        filed_in(item.title, item.player, item.club) if item.sport == "baseball" or item.player else ()
    ):
        rosters.place(name, his_club, item.known_at)
    named = [mention.club for mention in clubs_named(unaccented(f"{item.title} {item.summary}"))]
    visitor = next(other for other in (*named, *CLUBS) if other != club)
    is_late = item.published_at.hour >= EVENING or item.published_at.hour < WRITER_S_DAY_STARTS.seconds // 3600
    day = (item.published_at - WRITER_S_DAY_STARTS).date() + timedelta(days=is_late)
    matchup = Matchup(Side(club), Side(visitor), day)
    is_found = item.sport != "other" and any(tie_to(item, side, rosters) is not None for side in matchup.sides.values())
    return matchup, [item] if is_found else [], rosters


def answer_of(signal: Signal) -> str:
    """The action as it bears on the club asked about: news that hurts only its opponent is silent."""
    return "silent" if signal.hurts == "away" else signal.action


def score(labels: Sequence[str], answers: Sequence[str]) -> dict[str, int]:
    """A material item is caught by any answer but silent; a silent one so answered is a false alarm."""
    material = [answer for label, answer in zip(labels, answers, strict=True) if label != "silent"]
    quiet = [answer for label, answer in zip(labels, answers, strict=True) if label == "silent"]
    return {
        "material": len(material),
        "caught": len(material) - material.count("silent"),
        "silent": len(quiet),
        "false_alarms": len(quiet) - quiet.count("silent"),
    }
