"""What a process keeps of the facts is never stale, and never from the future."""

from datetime import timedelta

import pandas as pd
import pytest

from arena.db.connection import connect
from arena.facts.box_scores import store_box_scores
from arena.facts.reader import facts_state, forget_facts, read_facts
from features.build import build_features
from features.facts import Facts
from tests.league import at, todays_games

pytestmark = pytest.mark.starts_from("league_url")
WRITES = [
    "UPDATE games SET home_runs = home_runs + 20 WHERE game_date = '2025-04-01'",
    "UPDATE starters SET player = 'somebody' WHERE game_id < '2025-04-02'",
    "DELETE FROM weather WHERE game_id < '2025'",
    "INSERT INTO rosters VALUES ('NYY', 'a b', '2025-04-01')",
    "INSERT INTO players SELECT '1', min(player), 'A. Name' FROM starters",
]


def seen(conn, moment):
    facts = read_facts(conn, [2024, 2025], moment)
    return facts_state(conn, [2024, 2025], moment), [frame.tail(3000).to_csv() for frame in vars(facts).values()]


def afresh(conn, moment):
    forget_facts()
    return seen(conn, moment)


def test_every_table_of_facts_marks_its_writes(conn):
    marked = {name for (name,) in conn.execute("SELECT table_name FROM write_marks")}
    assert marked >= {table.stored_as for table in Facts.tables().values() if not table.is_box_score}


def test_another_connections_write_is_seen_once_it_is_committed(arena):
    now = at(arena, 2).now()
    with connect(arena.url) as other:
        for write in WRITES:
            with other.transaction():
                other.execute(write)
                before = facts_state(arena.conn, [2024, 2025], now)
            assert facts_state(arena.conn, [2024, 2025], now) != before
            read_facts(arena.conn, [2024, 2025], now)
    assert seen(arena.conn, now) == afresh(arena.conn, now)


def test_each_write_of_a_transaction_is_seen_and_none_outlasts_a_rollback(arena):
    conn, now = arena.conn, at(arena, 2).now()
    states = [facts_state(conn, [2025], now)]
    with conn.transaction(force_rollback=True):
        for _ in range(2):
            conn.execute(WRITES[0])
            states.append(facts_state(conn, [2025], now))
    assert states[0] != states[1] != states[2] and facts_state(conn, [2025], now) == states[0]


def test_an_earlier_moment_gets_nothing_of_what_was_kept_from_a_later_one(arena):
    now = at(arena, 2).now()
    asks = pd.DataFrame({"game_id": todays_games(arena), "moment": now})

    def features(moment):
        return build_features(read_facts(arena.conn, [2024, 2025], moment), asks)

    later = now + timedelta(days=20)
    facts_state(arena.conn, [2024, 2025], later), features(later)
    kept = seen(arena.conn, now), features(now), features(now)
    assert kept[0] == afresh(arena.conn, now)
    assert features(now).equals(kept[1]) and kept[1].equals(kept[2])


def test_stored_box_scores_equal_their_rows_also_after_a_correction(arena):
    conn, now = arena.conn, at(arena, 2).now()

    def lines():
        forget_facts()
        facts = read_facts(conn, [2025], now)
        return facts.pitching, facts.batting

    def check_against_the_rows():
        kept = lines()
        assert conn.execute("DELETE FROM cache WHERE name LIKE '%ing_lines 2025'").rowcount == 2
        for from_store, from_rows in zip(kept * 2, lines() + lines(), strict=True):
            pd.testing.assert_frame_equal(from_store, from_rows)
        return kept

    pitching, batting = check_against_the_rows()
    game = pitching[pitching["game_id"] == pitching["game_id"].iloc[0]]
    store_box_scores(conn, game.assign(walks=game["walks"] + 1), batting[:0])
    assert check_against_the_rows()[0]["walks"].sum() == pitching["walks"].sum() + len(game)
