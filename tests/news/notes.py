"""Made-up items about made-up players, in the styles that the feeds use."""

from datetime import UTC, date, datetime, timedelta

from news.judges.matchup import Matchup, Side
from news.sources.articles import Article, as_item

# A Tuesday.
NOON = datetime(2026, 5, 5, 16, tzinfo=UTC)
LAST_NIGHT = datetime(2026, 5, 4, 23, tzinfo=UTC)


def article(title, summary="", hours=0, **fields):
    moment = NOON + timedelta(hours=hours)
    return Article(title, summary, **{"seen_at": moment, "published_at": moment} | fields)


def item(title, summary="", hours=0, **fields):
    return as_item(article(title, summary, hours, **fields), 1)


def matchup(home="CHC", away="CIN", **home_side):
    """Tuesday night's game. Both clubs last played on Monday night."""
    return Matchup(
        Side(home, **{"last_played_at": LAST_NIGHT} | home_side),
        Side(away, last_played_at=LAST_NIGHT),
        date(2026, 5, 5),
        NOON + timedelta(hours=7),
        0.561,
        8.5,
    )
