"""What eleven books' prices every 15 minutes cost in disk, and in a backtest's time and memory.

The prices are generated. The built-in roster plays them, so the Price Hunter takes every look of each game's day.
"""

from arena.db.connection import connect
from benchmarks.harness import backtested, measure_with_postgres

GAMES_IN_2019 = 2429
# Each price wanders by up to 1% about the archive's close.
EVERY_LOOK = """
    INSERT INTO quotes (game_id, book, market, line, first_price, second_price, known_at, quoted_at, stamp, source)
    SELECT game_id, 'book' || number, market, line, round((first_price * lean)::numeric, 2),
           round((second_price / lean)::numeric, 2), moment, moment, 'fetched', 'simulated'
    FROM (SELECT * FROM games WHERE season = 2019 AND NOT is_postseason ORDER BY game_id DESC LIMIT %s) g
         JOIN quotes USING (game_id), generate_series(1, 11) number, generate_series(0, 199) look,
         LATERAL (SELECT starts_at - interval '5 minutes' - look * interval '15 minutes' AS moment,
                         1 + hashtext(concat(game_id, market, number, look / 8)) / 2.0 ^ 31 / 100 AS lean) its
    WHERE stamp = 'late' ORDER BY game_id, market, 2, moment"""


def every_look(games: int) -> None:
    """The last games of 2019 at eleven books, every 15 minutes for 50 hours: 6,600 quotes a game."""
    with backtested() as url:
        with connect(url) as conn:
            size = "SELECT pg_total_relation_size('quotes')"
            [(before,)] = conn.execute(size)
            quotes = conn.execute(EVERY_LOOK, [games]).rowcount
            conn.execute("VACUUM ANALYZE quotes")
            [(after,)] = conn.execute(size)
        print(f"{games} games at every look: {quotes:,} quotes, {(after - before) / 1e6:.0f} MB on disk")
        print("  a backtest of 2019:", measure_with_postgres(url, "backtest", "--seasons", "2019", "--name", "looks"))


def main() -> None:
    for games in (0, GAMES_IN_2019):
        every_look(games)


if __name__ == "__main__":
    main()
