from datetime import UTC, date, datetime

import pytest

from arena.ingest.downloads.kalshi_history import fetch_kalshi_history
from arena.ingest.sources.schedule import sync_schedule
from tests.arena.ingest.sources.exchange import contract, list_settled
from tests.arena.ingest.sources.service import Service, listing, recorded

FRIDAY = contract("KXMLBGAME-25MAY30CINCHC-CHC"), {
    "2025-05-30T15:00Z": (0.59, 0.60, 1000),
    "2025-05-30T16:00Z": (0.0, 1.0, 0),
    "2025-05-30T18:00Z": (0.61, 0.62, 500),
    "2025-05-30T18:19Z": (0.62, 0.63, 20),
    "2025-05-30T18:20Z": (0.70, 0.71, 9000),
    "2025-05-30T19:00Z": (0.90, 0.91, 9000),
}  # fmt: skip
SATURDAY = contract("KXMLBGAME-25MAY311420CINCHC-CHC"), {"2025-05-31T15:00Z": (0.49, 0.50, 100)}


@pytest.fixture
def kalshi(arena):
    with Service() as service:
        arena.settings.arena_mlb_url = arena.settings.arena_kalshi_url = service.url
        play(arena, service, "2025-05-30T18:20:00Z", "2025-05-31T18:20:00Z")
        yield service


def play(arena, service, *starts, **clubs):
    service.list_games(
        *(listing(int(it[5:13].replace("-", "").replace("T", "")), it, "F", score=(5, 3), **clubs) for it in starts)
    )
    sync_schedule(arena, date.fromisoformat(starts[0][:10]), date.fromisoformat(starts[-1][:10]))


def stored(arena, columns="round((1 / first_price)::numeric, 4)::float, first_size_cents"):
    query = f"SELECT to_char(known_at AT TIME ZONE 'UTC', 'DD HH24:MI'), {columns} FROM quotes ORDER BY known_at"
    return arena.conn.execute(query).fetchall()


def test_hours_and_the_last_minute_are_stored_at_the_fee_of_their_day_and_nothing_from_play(arena, kalshi):
    list_settled(kalshi, recent=[SATURDAY], archived=[FRIDAY])
    halved = {"scheduled_ts": "2025-05-31T04:00:00Z", "fee_multiplier": 0.5}
    kalshi.answers["/series/fee_changes"] = {"series_fee_change_arr": [halved]}
    assert fetch_kalshi_history(arena, [2024, 2025])[0] == "Kalshi's moneyline prices for 2 of 2 games."
    assert stored(arena) == [
        ("30 15:00", 0.6168, 61_680),
        ("30 18:00", 0.6365, 31_824),
        ("30 18:19", 0.6463, 33_608),  # the 520 contracts of its last hour
        ("31 15:00", 0.5088, 5_087),
    ]
    kalshi.requests.clear()
    assert (fetch_kalshi_history(arena, [2025]), kalshi.requests) == ([], [])


def test_a_failure_is_told_and_the_next_fetch_asks_only_for_what_is_missing(arena, kalshi):
    list_settled(kalshi, recent=[FRIDAY, SATURDAY])
    kalshi.answers[f"/series/KXMLBGAME/markets/{SATURDAY[0]['ticker']}/candlesticks"] = (403, {}, {})
    assert fetch_kalshi_history(arena, [2025]) == [
        "Kalshi's moneyline prices for 1 of 2 games.",
        "Kalshi: answered 403 Forbidden. Its prices for 2025 are not all in; `arena fetch --seasons 2025` resumes.",
    ]
    list_settled(kalshi, recent=[FRIDAY, SATURDAY])
    kalshi.requests.clear()
    assert fetch_kalshi_history(arena, [2025])[0] == "Kalshi's moneyline prices for 1 of 1 games."
    assert (len(stored(arena)), kalshi.asked(f"{FRIDAY[0]['ticker']}/candlesticks")) == (4, [])


def test_a_ladders_line_is_chosen_by_its_first_prices_and_not_by_where_it_closed(arena, kalshi):
    def rung(runs, first, last):
        prices = {"2025-05-31T15:00Z": (first, first + 0.01, 100), "2025-05-31T18:19Z": (last, last + 0.01, 100)}
        return contract(f"KXMLBTOTAL-25MAY311420CINCHC-{runs}", strike=runs - 0.5), prices

    list_settled(kalshi, [rung(runs, 1.2 - runs / 10, 1.3 - runs / 10) for runs in range(5, 12)])
    fetch_kalshi_history(arena, [2025])
    assert stored(arena, "line") == [("31 15:00", 6.5), ("31 18:19", 6.5)]
    assert len(kalshi.asked("/candlesticks")) == 4


def test_a_pitchers_history_is_stored_under_his_id(arena, kalshi):
    now, arena.settings.arena_now = arena.now(), datetime(2025, 5, 29, 15, tzinfo=UTC)
    kalshi.list_games(listing(52918, "2025-05-29T18:20:00Z", starter=77))
    sync_schedule(arena, arena.today(), arena.today())
    arena.settings.arena_now = now
    play(arena, kalshi, "2025-05-29T18:20:00Z")
    five = contract("KXMLBKS-25MAY291420CINCHC-CHCP77-5", strike=4.5, title="Pitcher 77: 5+")
    list_settled(kalshi, [(five, {"2025-05-29T15:00Z": (0.5, 0.51, 9)})])
    [(his_id,)] = arena.conn.execute("SELECT player FROM starters WHERE player IS NOT NULL")
    assert "Kalshi's strikeout prices for 1 of 3 games." in fetch_kalshi_history(arena, [2025])
    assert stored(arena, "subject, line") == [("29 15:00", his_id, 4.5)]


def test_a_ticker_with_no_time_is_neither_game_of_a_doubleheader(arena, kalshi):
    play(arena, kalshi, "2025-05-29T17:05:00Z", "2025-05-29T23:05:00Z")
    list_settled(kalshi, [(contract("KXMLBGAME-25MAY29CINCHC-CHC"), {"2025-05-29T15:00Z": (0.5, 0.51, 9)})])
    assert fetch_kalshi_history(arena, [2025])[0] == "Kalshi's moneyline prices for 0 of 4 games."


def test_beside_other_stand_ins_it_is_not_asked_unless_it_has_one(arena, kalshi):
    arena.settings.arena_kalshi_url = None
    told = "Kalshi's prices were not fetched: ARENA_MLB_URL is set, and ARENA_KALSHI_URL is not."
    assert fetch_kalshi_history(arena, [2025]) == [told]


def test_the_recorded_candles_give_a_close_a_minute_before_first_pitch(arena, kalshi, shared_data):
    taken = recorded(shared_data, "kalshi/candlesticks_pregame_mlb.json.gz")
    arena.settings.arena_now = datetime(2026, 8, 10, 15, tzinfo=UTC)
    play(arena, kalshi, "2026-08-09T17:40:00Z", home="MIA", away="LAA")
    list_settled(kalshi, [(taken["market"], {})])
    kalshi.answers[f"/series/KXMLBGAME/markets/{taken['market']['ticker']}/candlesticks"] = taken[
        "candlesticks_response"
    ]
    fetch_kalshi_history(arena, [2026])
    # The Angels, who are the visitors, were asked at 43 cents.
    assert stored(arena, "1 / second_price")[-1] == ("09 17:39", pytest.approx(0.43 + 0.07 * 0.43 * 0.57))
