"""A backtest of a file with one look a day: its standings, the share of games that it plays, and its audit."""

from arena.db.connection import connect
from benchmarks.harness import DATA, backtested, measure, show

# The control `home` bets every game that has a price on offer.
PLAYED = """
    SELECT season, count(d.game_id), count(*) FROM games g
    LEFT JOIN decisions d ON (d.run, d.agent, d.game_id) = ('backtest', 'home', g.game_id) AND stake_cents > 0
    WHERE season IN (2022, 2025) AND status = 'final' GROUP BY season ORDER BY season"""
RETURNS = """
    SELECT is_control, count(*), avg(profit / stake) FROM decision_log
    WHERE decision = 'pick' AND stake > 0 GROUP BY is_control ORDER BY is_control"""


def main() -> None:
    with backtested() as url:
        measure(url, "import", DATA / "quotes/midday-2021-2022-2025.csv.gz")
        show(url, "backtest", "--seasons", "2022,2025")
        with connect(url) as conn:
            for season, played, games in conn.execute(PLAYED):
                print(f"{season}: {played:,} of {games:,} games played ({played / games:.1%})")
            for is_control, picks, flat in conn.execute(RETURNS):
                print(f"The {'controls' if is_control else 'agents'}: {picks:,} picks, {flat:+.1%} at flat stakes")
        show(url, "audit")


if __name__ == "__main__":
    main()
