from dataclasses import dataclass
from typing import Annotated

import pandas as pd
import pytest

from arena.facts import reader
from features.facts import Facts, Table
from tests.league import at

pytestmark = pytest.mark.starts_from("league_url")


@dataclass(frozen=True)
class MoreFacts(Facts):
    innings: Annotated[pd.DataFrame, Table("innings", ["game_id", "runs"])]
    ratings: Annotated[pd.DataFrame, Table("ratings", ["player", "rating", "known_at"])]


def test_a_declared_table_is_read_cut_off_and_keyed_with_no_other_edit(arena, monkeypatch):
    monkeypatch.setattr(reader, "Facts", MoreFacts)
    conn, now = arena.conn, at(arena, 2).now()
    conn.execute("CREATE TABLE innings AS SELECT game_id, 1 AS runs FROM games")
    conn.execute("CREATE TABLE ratings (player text, rating int, known_at timestamptz)")
    conn.execute("INSERT INTO players VALUES ('477132', 'kersc001', 'Clayton Kershaw')")
    conn.execute("INSERT INTO ratings VALUES ('kersc001', 1, %(now)s), ('x', 2, %(now)s + interval '1s')", {"now": now})

    facts = reader.read_facts(conn, [2025], now)
    assert facts.ratings[["player", "rating"]].values.tolist() == [["477132", 1]]
    assert len(facts.innings) == 2 * 6 < len(facts.games)

    def changes_the_key(statement):
        before = reader.facts_state(conn, [2025], now)
        assert conn.execute(statement, {"now": now}).rowcount
        return reader.facts_state(conn, [2025], now) != before

    games = "UPDATE innings SET runs = 2 WHERE game_id IN (SELECT game_id FROM games WHERE result_known_at {} %(now)s)"
    assert changes_the_key(games.format("<=")) and not changes_the_key(games.format(">"))
    ratings = "UPDATE ratings SET rating = 9 WHERE known_at {} %(now)s"
    assert changes_the_key(ratings.format("<=")) and not changes_the_key(ratings.format(">"))
