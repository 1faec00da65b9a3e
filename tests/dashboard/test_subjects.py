"""A log in which an agent has two decisions on one game: audited, remembered and shown."""

import html
import re

import pytest
from streamlit.testing.v1 import AppTest

from agents.definition import Agent
from agents.roster import agent_toml
from arena.db.connection import connect
from arena.errors import ArenaError
from arena.mcp import join
from arena.reports.audit.decision_rounds import audit_days, live_days
from arena.reports.audit.prices import audit_prices
from arena.reports.audit.regrade import audit_log
from arena.reports.decision import read_decision
from arena.reports.standings.table import footnotes, standings, summary
from arena.run.backtest import run_backtest
from arena.run.memory import owner
from arena.run.memory.search import recall
from arena.run.settlement import settle
from dashboard.frame import SCREENS
from memory.bets import read_bets
from tests.conftest import rehearsal
from tests.league import at, play_morning, todays_games

OTHERS = ["team_total", "first_five", "first_five_total", "first_inning"]
ROSTER = [Agent(name=market, market=market, min_edge=-1, max_edge=1, memory=True) for market in OTHERS]
WHIFF = Agent(
    name="whiff", market="strikeouts", forecaster="market", shopping=True, window="any", memory=True, challenger=True
)
# One book of four hangs a long over on each starter in the morning. All agree 40 minutes before first pitch.
QUOTES = """
    INSERT INTO quotes (game_id, book, market, subject, line, first_price, second_price, known_at, quoted_at, stamp,
                        source)
    SELECT DISTINCT game_id, book, 'strikeouts', player, 5.5, CASE WHEN is_long THEN 2.1 ELSE 1.91 END,
           CASE WHEN is_long THEN 1.75 ELSE 1.91 END, seen, seen, 'fetched', ''
    FROM games JOIN pitching_lines USING (game_id), unnest('{a, b, c, simbook}'::text[]) book,
         unnest(ARRAY[morning_at, starts_at - interval '40 minutes']) seen,
         LATERAL (SELECT book = 'a' AND seen = morning_at AS is_long) priced
    WHERE game_date = '2025-04-01' AND sequence = 1
    UNION ALL
    SELECT game_id, 'simbook', priced.*, 1.91, 1.91, morning_at, morning_at, 'fetched', ''
    FROM games, LATERAL (VALUES ('team_total', home, 4.5), ('team_total', away, 4.5), ('first_five', NULL, NULL),
                                ('first_five_total', NULL, 4.5), ('first_inning', NULL, 0.5)) priced
    WHERE game_date = '2025-04-01'"""
PAGE = """
from importlib import import_module
import streamlit as st
import_module(f"dashboard.screens.{st.session_state.screen}").show(st.session_state.visit)
"""


@pytest.fixture(scope="module")
def day(new_database, league_url, tmp_path_factory):
    """The arena, a game, and its starters' ids and names. The first of the two is scratched after the bets."""
    url, roster = new_database(league_url), tmp_path_factory.mktemp("roster") / "agents.toml"
    roster.write_text("\n".join(map(agent_toml, [*ROSTER, WHIFF])))
    with connect(url) as conn:
        arena = at(rehearsal(conn, url), 0, -1)
        arena.settings.arena_agents = roster
        conn.execute(QUOTES)
        [lesson] = owner.propose(arena, owner.read_proposal(arena, "halve the stake on overs", "whiff"))
        owner.force(arena, lesson.number)
        play_morning(arena, 0)
        game = todays_games(arena)[0]
        query = "SELECT subject, subject_name FROM decision_log WHERE agent = 'whiff' AND game_id = %s ORDER BY 1"
        starters = conn.execute(query, [game]).fetchall()
        join.join(arena, "ada", "strikeouts")
        picks = [join.Submission(game_id=game, subject=who, side="under", rationale="A hunch.") for who, _ in starters]
        with pytest.raises(ArenaError, match="needs a `subject`: the pitcher"):
            join.submit_picks(arena, "ada", [picks[0].model_copy(update={"subject": ""})])
        [shown] = [row["prices"] for row in join.slate(arena).rows if row["game_id"] == game]
        assert {(price["subject"], price["subject_name"]) for price in shown} > {*starters, (None, None)}
        for pick in picks:
            join.submit_picks(arena, "ada", [pick])
        conn.execute(
            "UPDATE pitching_lines SET player = 'x' WHERE (game_id, player) = (%s, %s)", [game, starters[0][0]]
        )
        settle(at(arena, 1))
        run_backtest(arena, [2025], "again", [*ROSTER, WHIFF])
        yield arena, game, starters


def drawn(arena, screen, **params):
    from dashboard.visit import Visit

    page = AppTest.from_string(PAGE, default_timeout=120)
    page.session_state["screen"], page.session_state["visit"] = screen, Visit(arena, True, "American")
    page.query_params.update(params)
    assert not page.run().exception, screen
    return html.unescape(re.sub("<[^>]+>", "", " ".join(element.proto.body for element in page.get("html"))))


def test_the_audit_is_clean_and_names_the_one_subject_whose_bet_was_altered(day):
    arena, game, [_, (second, _)] = day
    findings = [*audit_log(arena.conn), *audit_prices(arena), audit_days(arena, live_days(arena))]
    assert [finding for finding in findings if finding.differences] == []
    arena.conn.execute("SET session_replication_role = replica")
    alter = "UPDATE decisions SET edge = edge + %s WHERE (run, agent, game_id, subject) = ('live', 'whiff', %s, %s)"
    arena.conn.execute(alter, [1, game, second])
    assert audit_days(arena, live_days(arena)).examples == f"whiff {game} {second} differs in edge"
    arena.conn.execute(alter, [-1, game, second])


def test_each_pitchers_bet_is_a_memory_with_its_own_lesson_and_prices(day):
    arena, game, starters = day
    remembered = read_bets(arena.conn, "live", WHIFF, arena.now())
    assert f"{game}/{starters[1][0]}" in remembered["key"] and len(set(remembered["key"])) == len(remembered)
    found = recall(arena, "strikeouts at night if night >= 0", agent="whiff", limit=99, by_meaning=False).memories
    for subject, name in starters:
        seen = read_decision(arena.conn, "live", game, "whiff", subject)
        assert (seen.decision.stake, seen.lessons["acted"].tolist(), len(seen.prices)) == (5, [True], 8)
        assert f"strikeouts of {name}" in found.set_index(["game_id", "subject"]).loc[(game, subject), "memory"]


def test_a_challenger_is_counted_apart_and_its_closes_have_an_age(day):
    table = standings(day[0].conn)
    assert table.loc[table.is_challenger, ["agent", "close_age_minutes"]].values.tolist() == [["whiff", 40]]
    assert "5 too early to tell" in summary(table) and summary(table).endswith("Challengers: 1 too early to tell.")
    assert any("up to 90 minutes old" in note and "whiff 40 minutes" in note for note in footnotes(table))


def test_a_bet_in_each_other_market_says_what_it_was_graded_on(day):
    arena, game, _ = day
    for market, bet in zip(
        OTHERS, [" 4.5 runs", " (first five innings)", " 4.5 (first five", " 0.5 (first"], strict=True
    ):
        text = drawn(arena, "decision", run="again", game=game, agent=market)
        assert bet in text and re.search(r"Graded on(\d+, against a line|[A-Z]+ ahead by \d|a level score)", text), (
            market
        )


def test_every_page_is_drawn_and_names_the_pitcher(day):
    arena, game, [(scratched, _), (second, name)] = day
    asked = {"run": "live", "agent": "whiff", "clone": "whiff", "game": game, "day": game[:10]}
    texts = {screen.name: drawn(arena, screen.name, **asked, subject=second) for screen in SCREENS}
    assert [screen for screen, text in texts.items() if re.search(r"\b(nan|None|NaT)\b", text)] == []
    for screen in ("today", "agent", "decision"):
        assert f"{name} over 5.5 strikeouts" in texts[screen], screen
    assert f"whiff bet on {name} over 5.5 strikeouts" in texts["decision"]
    assert re.search(r"against a line of 5.5Bet(won \$5.50|lost \$5.00)", texts["decision"])
    assert "whiff (challenger)" in texts["leaderboard"]
    assert "The pitcher did not start." in drawn(arena, "decision", **asked, subject=scratched)
