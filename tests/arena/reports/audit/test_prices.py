"""The audit of prices, on logs such as release 0.2.0 could write."""

import pytest

from arena.errors import ArenaError
from arena.ingest.files.records import undo_import
from arena.reports.audit.prices import audit_prices
from tests.arena.ingest.files.samples import read
from tests.league import at

pytestmark = pytest.mark.starts_from("three_days_url")
A_PICK = """SELECT game_id, book, home, away, game_date FROM ledger
            WHERE decision = 'pick' AND market = 'moneyline' AND decision_window = 'morning' AND clv IS NOT NULL
            ORDER BY abs(market_probability - 0.5) DESC, game_id LIMIT 1"""
SWAP = """UPDATE quotes SET first_price = second_price, second_price = first_price
          WHERE game_id = %s AND book = %s AND market = 'moneyline'"""


def found(arena):
    return [finding.examples for finding in audit_prices(at(arena, 3))]


def test_a_pick_and_a_close_at_a_swapped_price_are_found(arena):
    assert found(arena) == ["", "", ""]
    [(game_id, book, *_)] = arena.conn.execute(A_PICK)
    arena.conn.execute(SWAP, [game_id, book])
    assert f"{game_id} took" in found(arena)[0]
    arena.conn.execute(
        f"{SWAP} AND known_at < (SELECT late_at FROM games WHERE game_id = %s)", [game_id, book, game_id]
    )
    assert f"the moneyline close of {game_id} has a contradicted price" in found(arena)[0]


def test_an_untimed_price_that_became_a_live_close_is_found(arena):
    [(game_id, *_)] = arena.conn.execute(A_PICK)
    arena.conn.execute("INSERT INTO imports (import_number, file, holds) VALUES (1, 'noon.csv', 'prices')")
    arena.conn.execute("UPDATE games SET status_seen_at = starts_at")
    arena.conn.execute(
        """UPDATE quotes q SET import_number = 1, stamp = 'late' FROM games g
           WHERE q.game_id = %s AND g.game_id = q.game_id AND known_at >= late_at AND market = 'moneyline'""",
        [game_id],
    )
    assert found(arena)[1].startswith(f"the moneyline close of {game_id} has an untimed price")
    with pytest.raises(ArenaError, match=f"live decisions were made.*{game_id}"):
        undo_import(arena, 1)


def test_prices_imported_after_the_game_put_no_pick_in_doubt_and_can_be_undone(arena):
    [(_, _, home, away, day)] = arena.conn.execute(A_PICK)
    rows = "".join(f"{day}T14:59Z,{day},{away},{home},{book},+300,-400\n" for book in "abcde")
    report = read(at(arena, 3, hours=1), f"quoted at,date,away,home,book,away ml,home ml\n{rows}")
    assert (report.changed, found(arena)) == (5, ["", "", ""])
    assert undo_import(arena, 1)["added"] == 5


def test_a_price_dated_ahead_of_the_clock_and_a_pick_at_a_withdrawn_one_are_found(arena):
    [(game_id, *_)] = arena.conn.execute(A_PICK)
    arena.conn.execute("UPDATE quotes SET stood_until = known_at - interval '1 second' WHERE game_id = %s", [game_id])
    arena.conn.execute("UPDATE games SET status = 'scheduled' WHERE game_date = '2025-04-10'")
    arena.conn.execute("UPDATE quotes SET import_number = 1 WHERE game_id LIKE '2025-04-10%'")
    _, ahead, withdrawn = found(arena)
    assert "has a price of import 1 from 2025-04-10" in ahead and game_id in withdrawn
