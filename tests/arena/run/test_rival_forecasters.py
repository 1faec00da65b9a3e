"""The forecasters `elo` and `market_memory`, and the challengers that bet them."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from agents.engine.forecasts import seen_by
from arena.forecasts.walk_forward import season_forecasts
from arena.reports.audit.lookahead import audit_lookahead
from arena.research.trial import load_played_games, with_its_trust
from arena.roster.entrants import changed_agent, find_agent
from models.forecaster import NO_ANSWER, Past, forecaster_named
from models.forecasters import market_memory
from tests.league import at, log

OPENING_DAY = pd.Timestamp("2025-04-01T10:00Z").as_unit("us")


def earlier(days=60):
    """Four clubs. The close likes A by 0.1 in log odds more than the house does, and the pitcher `ace` by 0.2."""
    draw = np.random.default_rng(0)
    clubs = np.array([draw.permutation(list("ABCD")) for _ in range(days)]).reshape(-1, 2)
    pitchers = np.char.add(clubs, draw.integers(3, size=clubs.shape).astype(str)).astype(object)
    pitchers[pitchers == "B0"] = "ace"
    liked = 0.1 * (clubs == "A") + 0.2 * (pitchers == "ace")
    rows = pd.DataFrame(np.hstack([clubs, pitchers]), columns=["home", "away", "home_pitcher", "away_pitcher"])
    known_at = OPENING_DAY + pd.to_timedelta(rows.index // 2, "D").as_unit("us")
    return rows.assign(result_known_at=known_at, house=0.5, close=expit(liked[:, 0] - liked[:, 1]))


def said(closes, home, *announced, day=60):
    """Of a game against C at 15:00, with home starters announced at these hours after 10:00."""
    began = OPENING_DAY + pd.Timedelta(days=day)
    turn = pd.DataFrame([NO_ANSWER | {"game_id": "g", "moment": began + pd.Timedelta(hours=5)}])
    rows = [("g", home, "C", True, who, began + pd.Timedelta(hours=hours)) for who, hours in announced]
    starters = pd.DataFrame(rows, columns=["game_id", "home", "away", "is_home", "player", "known_at"])
    past = Past(None, None, closes=lambda: closes, starters=lambda *ids: starters)
    answer = forecaster_named("market_memory").answer(b"", turn.assign(home_win_probability=0.5), past)
    return answer["home_win_probability"].item()


def test_it_learns_what_the_close_sees_in_a_club_and_in_the_starter_who_is_announced_by_then():
    assert said(earlier(), "A", ("A1", 0)) == pytest.approx(expit(0.1), abs=0.01)
    with_ace = said(earlier(), "B", ("B1", 0), ("ace", 1), ("B2", 6))
    assert with_ace == pytest.approx(expit(0.2), abs=0.015)
    assert said(earlier(), "B", ("ace", 0), (None, 1)) == said(earlier(), "B", ("ace", 6)) < with_ace - 0.02
    assert 0.5 < said(earlier(), "B", ("ace", 0), day=400) < with_ace - 0.02
    assert said(earlier().iloc[:0], "B", ("ace", 0)) == said(earlier(), "B", ("ace", 0), day=-1) == 0.5


def test_elo_adds_home_field_to_the_ratings_and_is_silent_before_any_game():
    turns = pd.DataFrame({"home_rating": [0.5, 0.2, 0], "away_rating": [-0.5, 0.2, 0]}, [7, 8, 9])
    chances = forecaster_named("elo").answer(b"", turns, None)["home_win_probability"]
    assert chances.tolist() == pytest.approx([0.643, 0.535, np.nan], abs=0.001, nan_ok=True)


@pytest.mark.starts_from("league_url")
def test_a_days_prices_move_only_later_days_forecasts_and_never_the_houses(arena):
    def forecasts(name):
        return season_forecasts(at(arena, 6), 2025, name).set_index("game_date")["home_win_probability"]

    house, before = forecasts("house"), forecasts("market_memory")
    arena.conn.execute(
        """UPDATE quotes SET first_price = 1.5, second_price = 2.7
           WHERE market = 'moneyline' AND game_id LIKE '2025-04-03%'"""
    )
    has_moved = (forecasts("market_memory") != before).groupby("game_date").any()
    assert has_moved.tolist() == [False] * 3 + [True] * 3
    assert forecasts("house").equals(house)


@pytest.mark.starts_from("league_url")
def test_the_audit_passes_it_and_catches_it_reading_its_own_days_closes(arena, monkeypatch):
    def audit():
        return {found.name for day in audit_lookahead(at(arena, 3), [2025], days=2) for found in day.differences}

    assert audit() == set()
    honest = market_memory.remembered
    monkeypatch.setattr(
        market_memory,
        "remembered",
        lambda closes, asked: honest(closes, asked.assign(moment=asked["moment"] + pd.Timedelta(days=1))),
    )
    arena.conn.execute("DELETE FROM cache WHERE name LIKE '% by market_memory%'")
    assert audit() == {"home_win_probability by market_memory"}


@pytest.mark.starts_from("three_days_url")
def test_both_challengers_play_live_on_three_books_and_a_clone_can_learn_its_own_trust(arena):
    games = log(at(arena, 3), "is_challenger").groupby("agent")["model_probability"].count()
    assert games.to_dict() == {"long_memory": 18, "old_school": 18}
    clone = changed_agent(find_agent(arena, "old_school"), {"trust": "learned"})
    board = with_its_trust(arena, "live", load_played_games(arena, "live"), clone).board
    offsets = [seen_by(board, name).column("trust_offset_moneyline")[-1] for name in ("elo", "house")]
    assert offsets[0] != offsets[1] and np.isfinite(offsets).all()
