"""Box scores, quotes and players, as either source hands them over."""

from datetime import UTC, date, datetime

import pandas as pd

from arena.facts.box_scores import store_box_scores
from arena.facts.players import store_players
from arena.facts.quotes import store_quotes
from features.facts import PITCHING_COUNTS
from tests.arena.ingest.files.samples import CUBS, GAMEINFO, read

NOON = datetime(2019, 4, 5, 12, tzinfo=UTC)


def pitching(home_starter):
    lines = [{"is_home": True, "player": home_starter}, {"is_home": False, "player": "2"}]
    return pd.DataFrame(lines).assign(game_id=CUBS, sequence=1, **dict.fromkeys(PITCHING_COUNTS, 3))


def test_the_same_box_score_in_another_order_is_no_change_and_a_corrected_one_replaces_it(arena):
    read(arena, GAMEINFO)
    versions = [pitching("1"), pitching("1")[::-1], pitching("9")]
    assert [store_box_scores(arena.conn, lines, pd.DataFrame()) for lines in versions] == [
        {CUBS: False},
        {},
        {CUBS: True},
    ]
    for table in ("pitching_lines", "starters"):
        assert arena.conn.execute(f"SELECT player FROM {table} WHERE is_home").fetchall() == [("9",)]


def test_the_actual_starter_never_stands_in_for_a_side_whose_probable_was_fetched(arena):
    read(arena, GAMEINFO)
    arena.conn.execute("INSERT INTO starters VALUES (%s, true, 'probable', %s, 'fetched')", [CUBS, NOON])
    store_box_scores(arena.conn, pitching("actual"), pd.DataFrame())
    assert set(arena.conn.execute("SELECT player, stamp FROM starters")) == {("probable", "fetched"), ("2", "morning")}


def test_a_quote_is_stored_once_and_never_changed(conn):
    quote = {"game_id": CUBS, "book": "draftkings", "market": "moneyline", "line": None, "second_price": 2.0}
    quote |= {"known_at": NOON, "quoted_at": NOON, "stamp": "fetched", "source": "ESPN"}
    assert [store_quotes(conn, pd.DataFrame([quote | {"first_price": price}])) for price in (1.8, 1.7)] == [1, 0]
    assert conn.execute("SELECT first_price FROM quotes").fetchall() == [(1.8,)]


def test_mlbs_name_outranks_the_registers_and_no_value_is_lost(conn):
    register = pd.DataFrame(
        [{"player": "1", "retrosheet_id": "hernk001", "name": "Enrique", "born": date(1991, 8, 24)}]
    )
    from_mlb = pd.DataFrame([{"player": "1", "name": "Kiké"}])
    assert [store_players(conn, frame) for frame in (register, from_mlb, register, from_mlb)] == [1, 1, 0, 0]
    assert conn.execute("SELECT * FROM players").fetchall() == [("1", "hernk001", "Kiké", date(1991, 8, 24))]
