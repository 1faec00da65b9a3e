"""The inning markets and team totals, from a price to an audited outcome."""

import pandas as pd
import pytest
from scipy.stats import poisson

from agents.definition import Agent
from agents.engine.grading import grade_bets
from arena.facts.line_scores import ClubLine, store_line_scores
from arena.facts.reader import read_games, read_quotes, read_starters
from arena.forecasts.walk_forward import season_forecasts
from arena.reports.audit.regrade import IS_VOID, SCORE, audit_log
from arena.roster.entrants import enter
from arena.run.backtest import run_backtest
from arena.run.day.decision_round import decide_round
from arena.run.settlement import settle
from arena.run.turns import make_turns
from models.markets.offers import offers
from models.runs import chances
from tests.league import at, log, todays_games

pytestmark = pytest.mark.starts_from("league_url")

BETS = [
    ("first_five", "home", None),
    ("first_five_total", "over", 3.5),
    ("first_inning", "under", 0.5),
    ("team_total", "under", 3),  # the visitors'
]
# The visitors' line, the home club's, whether it was called early, and what became of BETS.
GAMES = [
    ("100000002", "00300001", False, "won won lost push"),
    ("0010000004", "0000100000", False, "push lost won lost"),
    ("00400", "00001", True, "lost won won lost"),
    ("00000", "0100", True, "void void won void"),
    ("10000", "0400", True, "void won lost void"),
]


def end(arena, game, away, home, is_shortened=False):
    lines = [
        ClubLine(game.game_id, club, list(map(int, runs))) for club, runs in ((game.away, away), (game.home, home))
    ]
    arena.conn.execute(
        "UPDATE games SET (away_runs, home_runs, is_shortened) = (%s, %s, %s) WHERE game_id = %s",
        [*(sum(line.runs) for line in lines), is_shortened, game.game_id],
    )
    store_line_scores(arena.conn, lines)


def first_game(arena):
    return read_games(arena.conn, arena.now(), game_ids=todays_games(at(arena, 0))).iloc[0]


def test_the_house_rules_and_the_audit_agree_on_whole_level_and_shortened_games(arena):
    game = first_game(arena)
    bets = pd.DataFrame(BETS, columns=["market", "side", "line"])
    bets = bets.assign(game_id=game.game_id, subject=[None] * 3 + [game.away], price=2.0, stake_cents=100)
    audit = f"""SELECT CASE l.market {IS_VOID} END, CASE l.market {SCORE} END
                FROM games g, (SELECT %s AS market, %s::real AS line, %s AS subject) l WHERE game_id = %s"""
    for away, home, is_shortened, outcomes in GAMES:
        end(at(arena, 1), game, away, home, is_shortened)
        graded = grade_bets(bets, read_games(arena.conn, arena.now(), game_ids=[game.game_id]))
        assert graded.outcome.tolist() == outcomes.split()
        for (market, side, line), outcome in zip(BETS, outcomes.split(), strict=True):
            [(is_void, score)] = arena.conn.execute(audit, [market, line, game.away, game.game_id])
            ahead = (score - (line or 0)) * (-1 if side == "under" else 1)
            assert outcome == ("void" if is_void else "won" if ahead > 0 else "lost" if ahead < 0 else "push")


def quote(arena, game, market, line, subject=None):
    arena.conn.execute(
        """INSERT INTO quotes (game_id, book, market, subject, line, first_price, second_price, known_at, quoted_at,
                               stamp, source)
           VALUES (%s, 'simbook', %s, %s, %s, 1.95, 1.95, %s, %s, 'fetched', 'simulated')""",
        [game.game_id, market, subject, line, game.morning_at, game.morning_at],
    )


def morning_offers(arena, game):
    turns = make_turns(arena, season_forecasts(at(arena, 1), 2025))
    turns = turns[turns.game_id == game.game_id].head(1)
    quotes = read_quotes(arena.conn, arena.now(), game_ids=[game.game_id])
    return turns.iloc[0], offers(turns, quotes, "simbook").query("is_first and shopping")


def test_the_house_prices_each_from_its_own_forecast_of_the_game_and_its_starters(arena):
    game = first_game(arena)
    hung = [(market, line, None) for market, _, line in BETS[:3]]
    for each in [*hung, ("team_total", 4.5, game.home), ("team_total", 4.5, game.away)]:
        quote(arena, game, *each)
    turn, first = morning_offers(arena, game)
    first = first.query("market not in ('moneyline', 'run_line', 'total')")
    forecast = turn.home_win_probability, turn.expected_total, 9
    priced = chances(*forecast, first.market, first.line, has_runner=True, is_home=first.subject == game.home)
    assert len(first) == 5 and first.model_probability.tolist() == pytest.approx(priced[0])

    starters = read_starters(arena.conn, game.morning_at, game_ids=[game.game_id]).set_index("is_home").player
    for pitcher in (starters[False], starters[True], "somebody"):
        quote(arena, game, "strikeouts", 4.5, pitcher)
    over = morning_offers(arena, game)[1].query("market == 'strikeouts'").set_index("subject").model_probability
    means = turn[["away_strikeouts", "home_strikeouts"]].astype(float)
    assert means.between(2, 9).all() and pd.isna(over["somebody"])
    assert over[[starters[False], starters[True]]].tolist() == pytest.approx(poisson.sf(4, means))


def test_a_bet_waits_for_its_innings_and_is_then_settled_and_audited(arena):
    game = first_game(arena)
    quote(arena, game, "first_inning", 0.5)
    agent = Agent(name="nrfi", market="first_inning", sides="under", min_edge=-1)
    enter(at(arena, 0, hours=-1), agent)
    decide_round(at(arena, 0), [game.game_id], "morning")
    arena.conn.execute("DELETE FROM line_scores")
    settle(at(arena, 1))
    [bet] = log(arena, "agent = 'nrfi'").itertuples()
    assert (bet.decision, pd.isna(bet.outcome), pd.isna(bet.settled_at)) == ("pick", True, True)

    end(arena, game, "010000000", "00200000")
    settle(at(arena, 1, hours=1))
    assert log(arena, "agent = 'nrfi'").outcome.tolist() == ["won"]
    assert [finding for finding in audit_log(arena.conn) if finding.differences] == []


def test_a_backtest_settles_both_team_totals_and_leaves_open_what_lacks_its_innings(arena):
    game = first_game(arena)
    for each in [("first_five", None), ("team_total", 4.5, game.home), ("team_total", 4.5, game.away)]:
        quote(arena, game, *each)
    end(arena, game, "010000000", "00500000")
    arena.conn.execute("DELETE FROM line_scores WHERE game_id = %s", [game.game_id])
    loose = {"min_edge": -1, "max_edge": 1}
    five = Agent(name="five", market="first_five", **loose)
    run_backtest(at(arena, 1), [2025], "b", [five, Agent(name="overs", market="team_total", sides="over", **loose)])
    picks = log(arena, "decision = 'pick' AND NOT is_control", "b")
    assert picks.query("agent == 'five'").settled_at.isna().tolist() == [True]
    overs = picks.query("agent == 'overs'").set_index("subject").outcome
    assert overs.to_dict() == {game.home: "won", game.away: "lost"}
    assert [finding for finding in audit_log(arena.conn) if finding.differences] == []
