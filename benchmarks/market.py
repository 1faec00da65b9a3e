"""What is learned about the market from timed prices: the belief about the close, waiting for it, and learned trust.

The eleven books have real closes. The two-hourly files end at 18:55 UTC, so they have one only for a game that begins
within half an hour of a look; in 2021 the odds archive's close stands in for the rest.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from arena.run.backtest import load_board
from benchmarks.harness import DATA, arena_on, show
from benchmarks.rehearsal import ELEVEN_BOOKS, eleven_books_imported, fetched
from models.markets.declared import MARKETS
from tests.shared import Replay

SEASONS = (2021, 2022, 2025, 2026)


@contextmanager
def timed_prices() -> Iterator[tuple[str, str]]:
    """A throwaway database with the timed prices of SEASONS, and the ARENA_NOW at which they are all past."""
    with Replay() as replay, fetched(replay, ELEVEN_BOOKS[0], full_2026=True) as url:
        now = eleven_books_imported(url, replay)
        earlier = [*DATA.glob("retrosheet/201[1-5]*"), *DATA.glob("odds/*2021*"), *DATA.glob("quotes/two-hourly-*")]
        show(url, "import", *sorted(earlier), ARENA_NOW=now)
        yield url, now


def main() -> None:
    with timed_prices() as (url, now):
        for table in ([], ["--calibration"]):
            show(url, "model", "closing", "--seasons", ",".join(map(str, SEASONS)), *table, ARENA_NOW=now)
        with arena_on(url, ARENA_NOW=now) as arena:
            turns = load_board(arena, SEASONS).board.turns
    mornings = turns[(turns["window"] == "morning") & turns["home_price_probability"].notna()].groupby("season")
    print(
        "Learned trust at each season's last priced morning, and the share of mornings at which the belief had skill:"
    )
    trust = mornings[[f"trust_{market}" for market in MARKETS]].last()
    print(trust.assign(games=mornings.size(), had_skill=mornings["belief_has_skill"].mean()).round(2))


if __name__ == "__main__":
    main()
