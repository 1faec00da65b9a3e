"""Small logs, written row by row."""

from datetime import UTC, date, datetime, time

from psycopg import sql


def insert(conn, table, **row):
    columns, values = sql.SQL(", ").join(map(sql.Identifier, row)), sql.SQL(", ").join(sql.Placeholder() * len(row))
    statement = sql.SQL("INSERT INTO {} ({}) VALUES ({}) ON CONFLICT DO NOTHING")
    conn.execute(statement.format(sql.Identifier(table), columns, values), list(row.values()))


def add_game(conn, day, number=1, **changes):
    game_id = f"{day}-CIN-CHC-{number}"
    day = date.fromisoformat(str(day))
    row = {
        "game_id": game_id,
        "season": day.year,
        "game_date": day,
        "game_number": 1,
        "starts_at": datetime.combine(day, time(23, 10), UTC),
        "home": "CHC",
        "away": "CIN",
        "is_night": True,
        "status": "final",
        "home_runs": 5,
        "away_runs": 3,
        "ended_on": day,
    }
    insert(conn, "games", **row | changes)
    return game_id


def add_decision(conn, day, number=1, *, run="live", stake=10, outcome="won", price=2.0, **changes):
    """A moneyline decision on the home side, with `stake` in dollars: 0 is a skip."""
    insert(conn, "runs", run=run)
    cents = round(100 * stake)
    moment = datetime.combine(date.fromisoformat(str(day)), time(15), UTC)
    row = {
        "run": run,
        "agent": "ace",
        "game_id": add_game(conn, day, number),
        "agent_version": 1,
        "is_control": False,
        "decision_window": "morning",
        "decided_at": moment,
        "decision": "pick" if stake else "skip",
        "reason": "edge" if stake else "no_edge",
        "rationale": "Model 56.1%, market 52.0%",
        "market": "moneyline",
        "side": "home",
        "price": price,
        "market_probability": 0.48,
        "sized_cents": cents,
        "stake_before_news_cents": cents,
        "stake_cents": cents,
        "settled_at": outcome and moment,
        "outcome": outcome,
        "profit_cents": {"won": round(cents * (price - 1)), "lost": -cents, None: None}.get(outcome, 0),
    }
    insert(conn, "decisions", **row | changes)
    return row["game_id"]


def add_quote(conn, game_id, clock, home_price, away_price, book="draftkings"):
    """A moneyline, fetched at that UTC time of the game's day. First pitch is at 23:10."""
    moment = f"{game_id[:10]} {clock}Z"
    row = {"game_id": game_id, "book": book, "market": "moneyline", "stamp": "fetched", "source": "test"}
    insert(conn, "quotes", **row, first_price=home_price, second_price=away_price, known_at=moment, quoted_at=moment)


def add_forecast(conn, game_id, home_win_probability, window="morning", clock="15:00"):
    row = {
        "run": "live",
        "game_id": game_id,
        "decision_window": window,
        "predicted_at": f"{game_id[:10]} {clock}Z",
        "fit_key": "test",
        "trained_through": "2024-09-29",
        "home_win_probability": home_win_probability,
        "expected_total": 8.8,
        "inputs": [],
        "contributions": '[["home_rating", 0.2], ["park_runs", -0.1]]',
    }
    insert(conn, "predictions", **row)
