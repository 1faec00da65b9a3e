"""Files of changes, and the moments at which a file's prices count as known. The Cubs start at 18:20 UTC."""

from dataclasses import replace

import pandas as pd
import pytest

from arena.errors import ArenaError
from arena.facts.reader import read_games, read_quotes
from arena.ingest.files.odds.schedule import RESUMED
from models.markets.close import closing_quotes
from models.markets.consensus import home_chances
from models.markets.offers import standing_quotes
from tests.arena.ingest.files.samples import CLOSES, CUBS, GAMEINFO, ODDS, quotes, read, reasons

HEADER = "snapshot,date,away,home,book,away ml,home ml\n"


def at(clock):
    return pd.Timestamp(f"2019-04-05T{clock}Z").as_unit("us")


def changes(*rows, looks=("12:00", "19:00")):
    """The Cubs' rows, and a book that moves on the night's game at each of the recorder's looks."""
    cubs = [f"{at(clock).isoformat()},2019-04-05,STL,CHC,{book},{prices}\n" for clock, book, prices in rows]
    moments = [
        m for span in zip(looks[::2], looks[1::2], strict=True) for m in pd.date_range(*map(at, span), freq="3min")
    ]
    giants = [f"{m.isoformat()},2019-04-05,LAD,SF,busy,+{120 + n % 2},-140\n" for n, m in enumerate(moments)]
    return HEADER + "".join(cubs + giants)


def on_offer(arena, clock):
    turn = read_games(arena.conn, arena.now(), game_ids=[CUBS]).assign(window="morning", moment=at(clock))
    standing = standing_quotes(turn, read_quotes(arena.conn, at(clock), game_ids=[CUBS]))
    assert standing["is_good"].all() and (standing["known_at"] == at(clock)).all()
    return dict(zip(standing["book"], standing["second_price"], strict=True))


def close(arena):
    games = read_games(arena.conn, arena.now(), game_ids=[CUBS])
    return home_chances(closing_quotes(read_quotes(arena.conn, arena.now(), game_ids=[CUBS]), games)).tolist()


def test_a_price_stands_until_its_books_next_row_and_the_last_is_the_close(week):
    rows = [("12:00", "a", "+150,-160"), ("12:00", "b", "+145,-165"), ("16:00", "a", "+160,-200"), ("17:00", "b", ",")]
    read(week, changes(*rows), changes=True)
    assert len(read_quotes(week.conn, week.now(), game_ids=[CUBS])) == 3
    assert read_quotes(week.conn, at("13:00"), game_ids=[CUBS])["stood_until"].tolist() == [at("13:00")] * 2
    assert [on_offer(week, clock) for clock in ("11:59", "15:00", "16:00", "17:00", "18:19")] == [
        {},
        {"a": 2.5, "b": 2.45},
        {"a": 2.6, "b": 2.45},
        {"a": 2.6},
        {"a": 2.6},
    ]
    assert close(week) == [pytest.approx(2.6 / 4.1)]


def test_a_row_that_is_set_aside_still_ends_the_price_before_it(week):
    read(week, changes(("12:00", "a", "+150,-160"), ("14:00", "a", "+150,0")), changes=True)
    assert (on_offer(week, "13:59"), on_offer(week, "14:00")) == ({"a": 2.5}, {})


def test_no_price_stands_while_the_recorder_is_stopped(week):
    read(week, changes(("10:00", "a", "+150,-160"), looks=("10:00", "11:00", "16:00", "17:00")), changes=True)
    assert [len(on_offer(week, clock)) for clock in ("11:00", "15:00", "16:30", "17:01")] == [1, 0, 1, 0]
    assert close(week) == []


def test_a_longer_file_carries_a_price_on_and_the_same_file_changes_nothing(week):
    row = ("12:00", "a", "+150,-160")
    read(week, changes(row, looks=("12:00", "13:00")), changes=True)
    assert on_offer(week, "15:00") == {}
    read(week, changes(row), changes=True)
    again = read(week, changes(row), changes=True)
    assert (on_offer(week, "15:00"), again.changed, again.notes[1:]) == ({"a": 2.5}, 0, [])


def two_books(price):
    """They take turns at the recorder's looks, and the Cubs' price is never written again."""
    looks = pd.date_range(at("12:00"), at("19:00"), freq="3min")
    rows = [f"{m.isoformat()},2019-04-05,LAD,SF,book{n % 2},+{price(n)},-140\n" for n, m in enumerate(looks)]
    return changes(("12:00", "a", "+150,-160"), looks=()) + "".join(rows)


@pytest.mark.parametrize(
    "text, option, stands",
    [
        (two_books(lambda n: 120 + n % 3), None, True),
        (two_books(lambda n: 120 + n % 3), False, False),
        (two_books(lambda n: 120 + n // 4 % 2), None, False),
        (changes(("12:00", "a", "+150,-160")), None, False),
    ],
    ids=["only changes", "the user says not", "prices repeat", "a row at every look"],
)
def test_a_file_of_changes_is_told_from_one_of_every_look(week, text, option, stands):
    assert ("records only changes" in "".join(read(week, text, changes=option).notes)) == stands
    assert read_quotes(week.conn, at("15:00"), game_ids=[CUBS])["stood_until"].notna().tolist() == [stands]
    read(week, text, changes=True)
    assert on_offer(week, "15:00") == {"a": 2.5}


def test_changes_need_their_times(week):
    with pytest.raises(ArenaError, match="the time of each change"):
        read(week, ODDS, changes=True)


def before_the_game(week, clock):
    week.conn.execute("UPDATE games SET status = 'scheduled' WHERE game_id = %s", [CUBS])
    return replace(week, now=lambda: at(clock).to_pydatetime())


def known(arena):
    return arena.conn.execute("SELECT known_at FROM quotes WHERE game_id = %s", [CUBS]).fetchall()


@pytest.mark.parametrize("clock, stored", [("12:00", "12:00"), ("18:10", "18:10"), ("18:30", "18:05")])
def test_an_untimed_price_is_known_no_later_than_it_was_read_though_the_start_is_put_back(week, clock, stored):
    read(before_the_game(week, clock), ODDS)
    assert known(week) == [(at(stored),)]
    week.conn.execute("UPDATE games SET starts_at = %s WHERE game_id = %s", [at("22:00"), CUBS])
    assert (known(week), close(week)) == ([(at(stored),)], [])


def test_a_price_timed_after_the_import_is_set_aside(week):
    text = changes(("12:00", "a", "+150,-160"), ("18:00", "a", "+160,-200"))
    report = read(before_the_game(week, "13:00"), text)
    assert (known(week), list(reasons(report).values())) == ([(at("12:00"),)], [1])


@pytest.mark.parametrize(
    "column, resumed, own",
    [
        ("start", "2019-06-01T21:10Z", "2019-06-01T22:10Z"),
        ("time", "5:10 PM", "6:10 PM"),
        ("away score,home score", "8,9", "1,2"),
    ],
)
def test_a_resumed_games_price_does_not_go_to_that_days_own_game(week, column, resumed, own):
    that_day = "TBA201906010,TOR,TBA,STP01,20190601,0,6:10PM,night,,190,dome,72,unknown,0,,regular,1,2\n"
    read(week, GAMEINFO + that_day)
    rows = f"2019-06-01,TOR,TB,+300,-400,{resumed}\n2019-06-01,TOR,TB,+100,-125,{own}\n"
    report = read(week, f"date,away,home,away ml,home ml,{column}\n{rows}")
    assert quotes(week.conn) == {("2019-06-01-TOR-TB-1", "archive", "moneyline", "late"): (None, 1.8, 2.0)}
    assert reasons(report) == {RESUMED: 1}


def test_one_pair_of_columns_may_price_every_market(week):
    rows = [("h2h", "", "150,-160"), ("spreads", "-1.5", "-140,120"), ("totals", "9", "100,-125")]
    text = "".join(f"2019-04-05,STL,CHC,{','.join(row)}\n" for row in rows)
    read(week, f"date,away_team,home_team,market,point,away_or_over,home_or_under\n{text}")
    assert quotes(week.conn) == CLOSES
