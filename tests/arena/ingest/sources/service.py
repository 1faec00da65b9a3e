"""A loopback server that answers as a test tells it to, and small replies in the services' shapes."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from features.clubs import CLUBS

STATES = {"S": "Preview", "P": "Preview", "I": "Live", "M": "Live", "U": "Live"}


class Service:
    """`answers` maps the end of a path to JSON, bytes, (status, body, headers), or a function of the request."""

    def __init__(self):
        self.answers, self.requests = {}, []
        service = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                url = urlsplit(self.path)
                self.route, self.query = url.path, dict(parse_qsl(url.query))
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                service.requests.append(self)
                answer = next((a for end, a in service.answers.items() if url.path.endswith(end)), (404, {}, {}))
                answer = answer(self) if callable(answer) else answer
                if answer is None:
                    return
                status, body, headers = answer if isinstance(answer, tuple) else (200, answer, {})
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in ({"Content-Length": len(body)} | headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            do_POST = do_GET

            def log_message(self, *_):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.handle_error = lambda *_: None  # a client that hangs up is what some tests are about
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()

    def asked(self, end):
        return [request for request in self.requests if request.route.endswith(end)]

    def list_games(self, *listings):
        """Serve a schedule that honours dates and gamePks. Each listing is (day, game)."""

        def answer(request):
            query, days = request.query, {}
            for day, game in listings:
                pks = query.get("gamePks")
                if str(game["gamePk"]) in pks.split(",") if pks else query["startDate"] <= day <= query["endDate"]:
                    days.setdefault(day, []).append(game)
            return {"dates": [{"date": day, "games": games} for day, games in sorted(days.items())]}

        self.answers["/schedule"] = answer


def listing(pk, start, code="S", *, day=None, home="CHC", away="CIN", score=None, status=None, starter=None, **more):
    """(day, game) for `Service.list_games`."""
    day = day or start[:10]
    sides = {side: {"team": {"id": CLUBS[club].mlb_id}} for side, club in (("home", home), ("away", away))}
    if score:
        sides["home"]["score"], sides["away"]["score"] = score
    if starter:
        sides["home"]["probablePitcher"] = {"id": starter, "fullName": f"Pitcher {starter}"}
    game = {"gamePk": pk, "gameType": "R", "gameDate": start, "officialDate": day, "teams": sides, "venue": {"id": 17}}
    state = {"abstractGameState": STATES.get(code, "Final"), "codedGameState": code}
    return day, game | {"status": state | (status or {})} | more


def odds_event(start, home_price, away_price, *, home="Chicago Cubs", away="Cincinnati Reds", book="fanduel", at=None):
    outcomes = [{"name": away, "price": away_price}, {"name": home, "price": home_price}]
    market = {"key": "h2h", "outcomes": outcomes} | ({"last_update": at} if at else {})
    books = [{"key": book, "markets": [market]}]
    return {"commence_time": start, "home_team": home, "away_team": away, "bookmakers": books}


def espn_event(start, home_odds, away_odds, state="pre"):
    prices = {"home": {"close": {"odds": home_odds}}, "away": {"close": {"odds": away_odds}}}
    clubs = {"home": "Chicago Cubs", "away": "Cincinnati Reds"}
    game = {
        "competitors": [{"homeAway": side, "team": {"displayName": name}} for side, name in clubs.items()],
        "odds": [{"provider": {"name": "DraftKings"}, "moneyline": prices}],
    }
    return {"date": start, "status": {"type": {"state": state}}, "competitions": [game]}


def recorded(shared_data, name):
    body = (shared_data / "services" / name).read_bytes()
    return json.loads(gzip.decompress(body) if name.endswith(".gz") else body)
