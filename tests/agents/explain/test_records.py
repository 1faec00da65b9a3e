import numpy as np
import pytest

from agents.definition import Agent
from agents.engine.advice import Advice
from agents.engine.controls import CONTROLS
from agents.engine.reasons import REASONS
from agents.explain.describe import rules_in_words
from agents.explain.terms import KELLY
from agents.roster import FIELDS
from tests.agents.boards import agent, bankrolls_of, decide_round, turn
from tests.shared import ROOT

TRIM = {"news_action": "reduce", "news_hurts": "home", "news_multiplier": 0.8, "news_reason": "Happ is out"}
ON_THE_CUBS = "Own view 55.0%, market 47.4% on the Cubs at +100"


@pytest.mark.parametrize(
    ("player", "offered", "words"),
    [
        (
            agent(sizing="kelly"),
            turn(0.561, (1 + 100 / 108, 2.0)),
            "Own view 56.1%, market 50.9% on the Cubs at −108; quarter Kelly, $21.72.",
        ),
        (agent(sizing="kelly", kelly=1), turn(), f"{ON_THE_CUBS}; full Kelly, $50 (held by its caps from $100)."),
        (agent(), turn(**TRIM), f"{ON_THE_CUBS}; flat stake, $10. News trimmed it to $8: Happ is out."),
        (agent(min_edge=0.15), turn(), f"{ON_THE_CUBS}. Passed: an edge of +10.0% is under the 15% that it wants."),
        (agent(min_edge=0.1002), turn(), f"{ON_THE_CUBS}. Passed: its edge is just under the 10.02% that it wants."),
        (agent(min_price=2.5), turn(), f"{ON_THE_CUBS}. Passed: it takes prices no shorter than +150."),
        (
            agent(market="total", shopping=True),
            turn(0.4, market="total", line=8.5),
            "Own view 60.0%, market 52.6% on under 8.5 in CIN at CHC at −125 (fanduel); flat stake, $10.",
        ),
        (
            agent(market="run_line"),
            turn(market="run_line", line=-1.5),
            "Own view 55.0%, market 47.4% on the Cubs −1.5 at +100; flat stake, $10.",
        ),
        (agent(), turn(np.nan), "The Cubs at +100. Passed: the model had no forecast for the game."),
        (agent(), turn(prices=None, window="late"), "No book had a price in the agent's market."),
        (CONTROLS[1], turn(), "Control, on the favourite: the Reds at −125; $1."),
    ],
)
def test_a_rationale_reads_as_a_person_would_say_it(player, offered, words):
    assert decide_round(player, offered).rationale.item() == words


def test_a_refusal_says_what_was_asked_for():
    rationale = decide_round(agent(), turn(), bankrolls=bankrolls_of(staked_cents=20_000)).rationale.item()
    assert rationale.endswith("Passed: the stake would take the day over the agent's cap. It asked for $10.")


def test_a_rationale_tells_what_memory_did():
    advice = Advice.neutral(1, 1)
    advice.recall_multiplier[0, 0, 0] = 0.5
    advice.recall_notes = {(0, 0, 0): "Its 40 most similar bets lost to the close", (0, 0, 1): "Not this side"}
    assert decide_round(agent(), turn(), advice=advice).rationale.item() == (
        f"{ON_THE_CUBS}; flat stake, $10. Its 40 most similar bets lost to the close. Memory trimmed it to $5."
    )


def test_the_logged_news_is_what_bore_on_the_bet():
    rows = decide_round(agent(), turn(0.55, **TRIM), turn(0.4, **TRIM), turn(news_action="unavailable"))
    assert rows.news_action.tolist() == ["reduce", "silent", "unavailable"]


def test_an_agents_rules_are_told_in_words():
    rules = rules_in_words(
        agent(trust=0.7, sides="underdogs", max_price=3.0, picks_per_day=1, sizing="kelly", kelly=0.5)
    )
    assert rules[1:8] == [
        "Weighs the model 70% and the market 30%.",
        "Bets on an edge of 2% or more.",
        "Backs only underdogs.",
        "Takes prices no longer than +200.",
        "Makes at most 1 pick a day.",
        "Skips a game until both starters are announced.",
        f"Stakes half Kelly. {KELLY}",
    ]


def test_the_manual_has_every_reason_and_field_with_its_meaning():
    manual = (ROOT / "docs/agents.md").read_text()
    meanings = [*REASONS.items(), *((name, Agent.model_fields[name].description) for name in FIELDS)]
    rows = [row for row in manual.splitlines() if row.startswith("| `")]
    assert [name for name, text in meanings if not any(f"| `{name}` |" in row and text in row for row in rows)] == []
