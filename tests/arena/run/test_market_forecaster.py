"""An agent on the forecaster `market`, live and in a backtest."""

import pandas as pd
import pytest

from agents.definition import Agent
from arena.facts.quotes import store_quotes
from arena.reports.audit.decision_rounds import audit_days, live_days
from arena.roster.entrants import enter
from arena.run.backtest import run_backtest
from arena.run.settlement import settle
from tests.league import at, log, play_late, play_morning, todays_games

pytestmark = pytest.mark.starts_from("league_url")


def test_its_edge_is_the_other_books_whole_whatever_its_trust(arena):
    game_id = todays_games(at(arena, 0))[0]
    arena.conn.execute("DELETE FROM quotes WHERE game_id = %s", [game_id])
    prices = {"book": [*"abc", "lagging"], "first_price": [1.91] * 3 + [2.06], "second_price": [1.91] * 3 + [1.78]}
    seen = {"known_at": arena.now(), "quoted_at": arena.now(), "stamp": "fetched", "source": "test"}
    store_quotes(
        arena.conn, pd.DataFrame(prices).assign(game_id=game_id, market="moneyline", line=float("nan"), **seen)
    )
    hunters = [Agent(name=f"trust_{t}", forecaster="market", shopping=True, trust=t) for t in (0, 1, "learned")]
    for hunter in hunters:
        enter(arena, hunter)
    play_morning(arena, 0)
    play_late(arena)
    settle(at(arena, 1))
    run_backtest(arena, [2025], "again", hunters)

    for run in ("live", "again"):
        rows = log(arena, "starts_with(agent, 'trust_')", run)
        picks, skips = rows[rows["decision"] == "pick"], rows[rows["decision"] == "skip"]
        assert picks[["game_id", "book", "side"]].to_numpy().tolist() == [[game_id, "lagging", "home"]] * 3
        assert picks["edge"].tolist() == pytest.approx([0.03] * 3)
        assert picks["rationale"].str.startswith("The other books give 50.0% to").all()
        # The league has three books, so each has only two others.
        assert set(skips["reason"]) == {"no_forecast"} and skips["rationale"].str.contains("too few other books").all()
    logged = "SELECT count(DISTINCT game_id) FROM forecast_log WHERE forecaster = 'market' GROUP BY run"
    assert arena.conn.execute(logged).fetchall() == [(6,), (6,)]
    assert not audit_days(arena, live_days(arena)).differences
