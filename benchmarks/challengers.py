"""The challengers on real prices: `punchout` on eight books' strikeouts, `price_hunter` on eleven books' moneylines.

Their closing line value is also worked out with the vig taken off the close by the power method, which it is
sensitive to. More than LEAK of it would mean that a bet had seen its future.
"""

import sys

import pandas as pd

from arena.context import Arena
from arena.facts.reader import read_games, read_quotes
from benchmarks.harness import DATA, OVER_IN_2026, arena_on, show, through_2026
from memory.frames import read_frame
from models.markets.close import closes
from models.markets.fair import power_devig
from models.markets.prices import is_possible

LEAK = 0.04
PICKS = """
    SELECT agent, game_id, subject, market, side, line, book, price, price_known_at, clv,
           profit_cents::float / stake_cents AS returned
    FROM decisions WHERE run = 'backtest' AND agent IN ('punchout', 'price_hunter')
        AND decision = 'pick' AND outcome <> 'void'"""


def mean(values: pd.Series) -> str:
    return f"{values.mean():+.1%} ±{196 * values.sem():.1f} on {values.count():,}"


def report(arena: Arena) -> None:
    picks = read_frame(arena.conn, PICKS)
    games, quotes = (read(arena.conn, arena.now(), seasons=[2025, 2026]) for read in (read_games, read_quotes))
    quotes = quotes[is_possible(quotes["first_price"], quotes["second_price"])]
    first = power_devig(quotes["first_price"], quotes["second_price"])
    by_power = closes(picks, quotes.assign(first_price=1 / first, second_price=1 / (1 - first)), games)["clv"]
    for agent, its in picks.groupby("agent"):
        print(f"{agent}: CLV {mean(its['clv'])}; by the power method {mean(by_power[its.index])}")
        print(f"{agent}: return {mean(its['returned'])}")
        if its["clv"].mean() > LEAK:
            sys.exit(f"The CLV of {agent} is too good to be true. Look for the leak.")


def main() -> None:
    with through_2026() as url:
        show(url, "import", DATA / "props/strikeouts.csv.gz", ARENA_NOW=OVER_IN_2026)
        show(url, "backtest", "--seasons", "2025-2026", ARENA_NOW=OVER_IN_2026)
        with arena_on(url, ARENA_NOW=OVER_IN_2026) as arena:
            report(arena)


if __name__ == "__main__":
    main()
