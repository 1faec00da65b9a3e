from datetime import datetime

import pytest

from arena.errors import SourceError
from arena.ingest.sources.kalshi import SOURCE, fetch_events
from arena.ingest.sources.kalshi_contracts import matchup_of
from arena.ingest.sources.prices import every_source_is_failing, freshly_priced, sync_prices
from arena.service.source_checks import _try_prices
from arena.settings import Settings
from features.clubs import CLUBS
from tests.arena.ingest.sources.exchange import contract, list_open
from tests.arena.ingest.sources.service import espn_event, listing, recorded
from tests.arena.ingest.sources.test_prices import ONE, SECOND, START, TWO, at, quotes, schedule

GAME = "25JUN011420CINCHC"
CUBS = contract(f"KXMLBGAME-{GAME}-CHC", 0.59, 0.60)
REDS = contract(f"KXMLBGAME-{GAME}-CIN", 0.39, 0.42, sizes=(5, 10))


@pytest.fixture
def kalshi(arena, service):
    arena.settings.arena_kalshi_url = service.url
    schedule(arena, service, listing(1, START))
    return service


def test_each_side_is_stored_at_its_ask_net_of_the_fee_with_what_is_on_offer(arena, kalshi):
    list_open(kalshi, CUBS, REDS)
    assert sync_prices(arena, "morning") == "Prices for 1 of 1 games from Kalshi."
    stored = arena.conn.execute("SELECT book, side, 1 / price, size_cents FROM price_log ORDER BY side").fetchall()
    # 42 cents and 0.035 × 0.42 × 0.58; 60 cents and 0.035 × 0.6 × 0.4.
    assert stored == [
        ("kalshi", "away", pytest.approx(0.428526), 428),
        ("kalshi", "home", pytest.approx(0.6084), 60_840),
    ]
    assert freshly_priced(arena) == set()
    assert _try_prices(arena, SOURCE) == "1 games listed, 1 with pre-game prices."


def test_a_ladder_gives_its_line_nearest_to_evens_as_the_home_club_sees_it(arena, kalshi):
    spreads = [("CHC2", 1.5, 0.30), ("CIN2", 1.5, 0.40), ("CIN3", 2.5, 0.49)]
    totals = [(8, 0.58, 0.59), (9, 0.46, 0.47), (10, 0.40, 0.60)]
    list_open(
        kalshi,
        *(contract(f"KXMLBSPREAD-{GAME}-{end}", bid, bid + 0.01, strike=strike) for end, strike, bid in spreads),
        *(contract(f"KXMLBTOTAL-{GAME}-{runs}", bid, ask, strike=runs - 0.5) for runs, bid, ask in totals),
        fee=0,
    )
    sync_prices(arena, "morning")
    assert quotes(arena, "market, line, 1 / first_price, 1 / second_price, first_size_cents") == [
        ("run_line", 1.5, pytest.approx(0.60), pytest.approx(0.41), 18_000),
        ("total", 8.5, pytest.approx(0.47), pytest.approx(0.54), 47_000),
    ]


def test_a_starters_ladder_is_stored_under_his_id_and_anybody_elses_is_not(arena, kalshi):
    schedule(arena, kalshi, listing(1, START, starter=77))
    rungs = [(77, 4, 0.6), (77, 5, 0.4), (77, 12, 0.01), (78, 5, 0.5)]
    ladders = [
        contract(f"KXMLBKS-{GAME}-CHCP{who}-{k}", bid, bid + 0.01, strike=k - 0.5, title=f"Pitcher {who}: {k}+")
        for who, k, bid in rungs
    ]
    list_open(kalshi, *ladders, fee=0)
    sync_prices(arena, "morning")
    [(his_id,)] = arena.conn.execute("SELECT player FROM starters WHERE is_home")
    assert sorted(quotes(arena, "market, subject, line, 1 / first_price")) == [
        ("strikeouts", his_id, 3.5, pytest.approx(0.61)),
        ("strikeouts", his_id, 4.5, pytest.approx(0.41)),
    ]


@pytest.mark.parametrize(
    "unusable",
    [
        {"bid": 0, "ask": 1},
        {"bid": 0.5, "ask": 0.6},
        {"bid": 0.6, "ask": 0.5},
        {"bid": 0.5, "ask": 0.51, "status": "closed"},
    ],
    ids=["empty", "wide", "crossed", "closed"],
)
def test_a_contract_with_no_real_market_has_no_price(arena, kalshi, unusable):
    list_open(kalshi, contract(CUBS["ticker"], **unusable))
    assert sync_prices(arena, "morning") == "Prices for 0 of 1 games."


def test_an_opener_in_play_and_a_game_put_off_from_yesterday_are_not_taken_for_tonights(arena, kalshi):
    schedule(arena, kalshi, listing(1, START), listing(2, SECOND, gameNumber=2))
    put_off, tonight = (
        contract(f"KXMLBGAME-{it}-CHC", 0.49, 0.5) for it in ("25MAY311910CINCHC", "25JUN011910CINCHCG2")
    )
    arena.settings.arena_now = at(18, 21)
    list_open(kalshi, CUBS, REDS, put_off)
    sync_prices(arena, "morning")
    assert quotes(arena) == []
    list_open(kalshi, CUBS, REDS, put_off, tonight)
    sync_prices(arena, "morning")
    assert quotes(arena, "game_id") == [(TWO,)]


@pytest.mark.parametrize("answer", [(404, {}, {}), (429, {}, {}), {"events": 7}, {"events": [], "cursor": "again"}])
def test_its_failure_is_named_and_costs_the_books_nothing(arena, kalshi, answer):
    kalshi.answers |= {"/events": answer, "/scoreboard": {"events": [espn_event(START, "-150", "+130")]}}
    with pytest.raises(SourceError, match=r"^Kalshi: .* Prices for 1 of 1 games from ESPN"):
        sync_prices(arena, "morning")
    assert quotes(arena, "game_id, book") == [(ONE, "draftkings")]
    assert not every_source_is_failing(arena)
    assert arena.conn.execute("SELECT source FROM source_states WHERE error IS NOT NULL").fetchall() == [("Kalshi",)]


def test_the_real_host_is_meant_only_while_no_other_service_has_a_stand_in():
    assert SOURCE.address(Settings.model_construct()) == "https://external-api.kalshi.com"
    moved = Settings.model_construct(arena_espn_url="http://127.0.0.1:9")
    assert (SOURCE.address(moved), SOURCE.is_set_up(moved)) == ("", False)
    assert SOURCE.why_unused(moved) == "ARENA_ESPN_URL is set, and ARENA_KALSHI_URL is not"


def test_it_is_not_asked_for_somebody_whose_books_leave_it_out():
    assert SOURCE.why_unused(Settings.model_construct(arena_books="FanDuel")) == "ARENA_BOOKS does not name it"
    assert SOURCE.is_set_up(Settings.model_construct(arena_books="FanDuel, Kalshi"))


def test_every_pair_of_clubs_is_read_from_a_ticker():
    for home, away in ((home, away) for home in CLUBS for away in CLUBS if home != away):
        assert matchup_of(f"KXMLBGAME-25APR16{away}{home}")[:2] == (home, away)
    assert matchup_of("KXMLBGAME-26MAR011305SFSD").starts_at.hour == 18  # before summer time
    assert [matchup_of(it) for it in ("KXMLBGAME-25JUL15ALNL", "KXMLBGAME-26FEB301305SFSD", "KXMLB-26")] == [None] * 3


def test_the_recorded_strikeout_ladders_name_their_pitchers(arena, kalshi, shared_data):
    events = recorded(shared_data, "kalshi/events_mlb_props_nested.json.gz")["events_by_series"]["KXMLBKS"]
    list_open(kalshi, *(it for event in events for it in event["markets"]))
    [detroit] = [event for event in fetch_events(arena, "late") if event.home == "DET"]
    [five] = [it for it in detroit.quotes if (it.subject, it.line) == ("Anthony Kay", 4.5)]
    assert (1 / five.first_price, five.first_size_cents) == (pytest.approx(0.428526), 74_102)  # 1,729.23 at 42 cents


def test_the_recorded_ladders_give_the_lines_that_the_books_hung_in_the_same_minute(arena, kalshi, shared_data):
    taken = recorded(shared_data, "kalshi/kalshi_and_books_same_minute_2026-08-20.json.gz")
    list_open(kalshi, *(it for events in taken["kalshi"].values() for event in events for it in event["markets"]))
    arena.settings.arena_now = datetime.fromisoformat(taken["taken_at"])
    events = {event.home: event for event in fetch_events(arena, "late")}
    assert len(events) == 11  # Baltimore is at home on both days
    [tonight] = [it for it in fetch_events(arena, "late") if f"{it.starts_at:%d %H:%M}" == "20 22:35"]
    # FanDuel had Baltimore +1.5 at 1.53 and 2.55, and 7.5 runs at 1.96 and 1.85.
    assert [(it.market, it.line, round(it.first_price, 2), round(it.second_price, 2)) for it in tonight.quotes] == [
        ("run_line", 1.5, 1.59, 2.51),
        ("total", 7.5, 2.01, 1.89),
    ]
