"""Fetching from a loopback publisher of made-up seasons: 820 games of a pitcher and nine batters a side."""

import io
import re
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from arena.db.connection import connect
from arena.errors import ArenaError, SourceError
from arena.facts.lookback import seasons_needed
from arena.ingest.downloads import history, publishers
from arena.ingest.downloads.history import ensure_history, fetch_history
from tests.arena.ingest.files import samples

MEETINGS = [("SLN", "CHN"), ("LAN", "SFN"), ("BOS", "NYA"), ("TOR", "TBA"), ("DET", "CLE")]


@cache
def season_zip(season):
    games, pitching, batting = (
        [text.splitlines()[0]] for text in (samples.GAMEINFO, samples.PITCHING, samples.BATTING)
    )
    innings = [samples.TEAMSTATS.splitlines()[0]]
    for day in (date(season, 4, 15) + timedelta(days=n) for n in range(164)):
        for away, home in MEETINGS:
            gid = f"{home}{day:%Y%m%d}0"
            games.append(f"{gid},{away},{home},,,0,7:05PM,night,,,,,,,,regular,2,5")
            for club, runs in ((away, 2), (home, 5)):
                innings.append(f"{gid},{club},{runs}{',0' * 7},")
                pitching.append(f"{gid},homea001,{club},1,value,27{',1' * 13}")
                batting += [f"{gid},{club}{slot},{club},{slot},1{',1' * 14}" for slot in range(1, 10)]
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for kind, rows in {"gameinfo": games, "pitching": pitching, "batting": batting, "teamstats": innings}.items():
            archive.writestr(f"{season}{kind}.csv", "\n".join(rows))
    return packed.getvalue()


class Publisher(BaseHTTPRequestHandler):
    """Retrosheet has 2019 alone, and MLB's schedule is empty. `server.faults` overrides a path's answer."""

    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.asked.append(path)
        status, body = 404, b""
        if path.endswith("2019csvs.zip"):
            status, body = 200, season_zip(2019)
        elif "people-" in path:
            status, body = 200, samples.REGISTER.encode()
        elif path.endswith("schedule"):
            status, body = 200, b'{"totalGames": 0, "dates": []}'
        status, body = next((a for part, a in self.server.faults.items() if part in path), (status, body))
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def publisher(arena, monkeypatch):
    monkeypatch.setattr(publishers, "ARCHIVE_SEASONS", ())
    with ThreadingHTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.asked, server.faults = [], {}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        for service in ("retrosheet", "register", "odds_archive", "mlb"):
            setattr(arena.settings, f"arena_{service}_url", f"http://127.0.0.1:{server.server_port}/{service}")
        yield server
        server.shutdown()


def asked(publisher, service):
    return [path for path in publisher.asked if path.startswith(f"/{service}/")]


def test_a_slate_gets_its_seasons_and_no_odds_and_then_asks_nobody_for_a_while(arena, publisher):
    arena.settings.arena_now = datetime(2020, 8, 1, 15, tzinfo=UTC)
    assert "2019 from Retrosheet: 820 games." in ensure_history(arena)
    seasons = [int(re.findall(r"\d{4}", path)[0]) for path in asked(publisher, "retrosheet")]
    assert seasons == seasons_needed(date(2020, 8, 1))[:-1]
    assert (len(asked(publisher, "register")), asked(publisher, "odds_archive")) == (16, [])
    publisher.asked.clear()
    assert ensure_history(arena).startswith("Nothing to fetch")
    assert publisher.asked == []
    arena.settings.arena_now += timedelta(days=8)
    ensure_history(arena)
    assert asked(publisher, "mlb")
    assert not [path for path in publisher.asked if "2019csvs" in path or "people" in path]


def test_a_fetch_that_fails_keeps_what_arrived_and_resumes_there(arena, publisher):
    publisher.faults = {"people-3": (403, b"")}
    with pytest.raises(SourceError, match=r"Chadwick register: answered 403.*resumes"):
        fetch_history(arena, [2019])
    publisher.faults = {}
    publisher.asked.clear()
    assert fetch_history(arena, [2019]) == "2019: 820 finished games are loaded."
    assert asked(publisher, "retrosheet") == []
    assert asked(publisher, "register") == [f"/register/people-{part}.csv" for part in "3456789abcdef"]


def test_a_season_that_was_stored_without_its_innings_gets_them_at_the_next_fetch(arena, publisher):
    fetch_history(arena, [2019])
    arena.conn.execute("DELETE FROM line_scores")
    fetch_history(arena, [2019])
    assert arena.conn.execute("SELECT count(*) FROM line_scores").fetchone() == (820,)


@pytest.mark.parametrize("fault", [(403, b""), (200, b"<html>Back soon</html>"), (200, b"PK\x03\x04 cut short")])
def test_trouble_at_retrosheet_is_named_once_and_sends_nobody_to_mlb(arena, publisher, fault):
    publisher.faults = {"csvs.zip": fault}
    with pytest.raises(SourceError, match=r"^Retrosheet: "):
        fetch_history(arena, [2018, 2019])
    assert publisher.asked == ["/retrosheet/downloads/2018/2018csvs.zip"]


@pytest.mark.parametrize("status", [404, 403])
def test_an_odds_archive_that_withholds_a_season_is_a_failure_that_gives_the_address(
    arena, publisher, monkeypatch, status
):
    monkeypatch.setattr(publishers, "ARCHIVE_SEASONS", [2019])
    publisher.faults = {"mlb-odds": (status, b"")}
    with pytest.raises(SourceError, match=f"^Odds archive: answered {status}") as failure:
        fetch_history(arena, [2019])
    address = f"{arena.settings.arena_odds_archive_url}/mlb-odds-2019.xlsx"
    assert f"Download {address} in a browser, then run `arena import`" in str(failure.value)
    assert arena.conn.execute("SELECT count(*) FROM games").fetchone() == (820,)


def test_a_season_that_retrosheet_lacks_is_asked_of_mlb(arena, publisher):
    with pytest.raises(ArenaError, match="No source has games for 2018"):
        fetch_history(arena, [2018])
    assert asked(publisher, "mlb")
    with pytest.raises(ArenaError, match="nothing to fetch yet for 2026"):
        fetch_history(arena, [2026])


def test_two_fetches_at_once_download_each_file_once(arena, publisher, database_url):
    with connect(database_url) as second, ThreadPoolExecutor() as pool:
        told = list(pool.map(fetch_history, [arena, replace(arena, conn=second)], [[2019], [2019]]))
    assert told == ["2019: 820 finished games are loaded."] * 2
    assert (len(asked(publisher, "retrosheet")), len(asked(publisher, "register"))) == (1, 16)


def test_a_real_season_arrives_with_its_players_and_prices(arena, replay):
    replay.point(arena, "2025-06-01T15:00Z")
    assert fetch_history(arena, [2017]) == "2017: 2,430 finished games are loaded."
    assert arena.conn.execute("SELECT count(DISTINCT game_id) FROM quotes").fetchone() == (2430,)
    query = """SELECT name FROM starters JOIN players ON starters.player = retrosheet_id
               WHERE game_id = '2017-04-03-SD-LAD-1' AND is_home"""
    assert arena.conn.execute(query).fetchall() == [("Clayton Kershaw",)]
    # Irma moved these games to Milwaukee; the workbook has Miami at home.
    query = """SELECT first_price < second_price FROM quotes
               WHERE game_id = '2017-09-15-MIA-MIL-1' AND market = 'moneyline' AND stamp = 'late'"""
    assert arena.conn.execute(query).fetchall() == [(True,)]


def test_a_slate_does_not_wait_for_kalshis_history(arena, publisher, monkeypatch):
    free = []
    with connect(arena.url) as other:
        query = "SELECT pg_try_advisory_lock(hashtext('fetching history'))"
        monkeypatch.setattr(history, "fetch_kalshi_history", lambda *_: free.extend(other.execute(query)) or [])
        fetch_history(arena, [2025])
    assert free == [(True,)]
