"""What the owner can do to the live run's lessons: propose one in plain words, force one, or retire one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from agents.definition import Agent
from arena.context import Arena
from arena.errors import ArenaError, refusing
from arena.roster.entrants import current_roster, find_agent
from arena.run.memory.live import live_lesson_book
from memory.lessons.phrases import normal
from memory.lessons.plain_words import market_named, read_rule, split_condition, tidy
from memory.lessons.review import can_follow, learns, takes_lessons
from memory.lessons.rule import Lesson, Rule, Stage, UnclearRule
from memory.lessons.segments import sentence_of
from news.wording import one_line

NOTE_LENGTH = 300


class Draft(NamedTuple):
    """A sentence as it was understood, for the owner to confirm."""

    rule: Rule
    sentence: str
    agents: list[Agent]
    typed: str


@refusing(UnclearRule)
def read_proposal(arena: Arena, typed: str, agent: str | None = None) -> Draft:
    """For the agent that is given, or that the sentence begins with; otherwise for each learning agent that it fits."""
    roster = current_roster(arena)
    words, condition = split_condition(typed)
    text, named = _without_name(tidy(words), roster)
    names = " or ".join(one.name for one in named)
    if len(named) > 1 and not agent:
        raise ArenaError(f"The sentence could be about {names}. Choose the agent by its name.")
    given = find_agent(arena, agent) if agent else next(iter(named), None)
    if named and given and given not in named:
        raise ArenaError(f"The sentence is about {names}, but the agent chosen is {given.name}. Name only one.")
    market = market_named(text)
    if given:
        if not takes_lessons(given):
            raise ArenaError(f"{given.name} takes no lessons: controls and outside agents are deaf to the lab.")
        rule, agents = read_rule(text, given.market, condition), [given]
    else:
        market = _market_meant(text, market, condition)
        rule = read_rule(text, market, condition)
        agents = [one for one in roster if learns(one) and one.market == market]
    if not (agents := [one for one in agents if can_follow(one, rule)]):
        raise ArenaError("No agent with memory plays that market by a threshold. Name the agent that it is for.")
    return Draft(rule, sentence_of(rule), agents, typed)


def in_columns(rule: Rule) -> str:
    """The condition just as code will test it."""
    return " and ".join(f"({part})" if " or " in part else part for part in rule.condition)


def propose(arena: Arena, draft: Draft) -> list[Lesson]:
    """Enter the rule into each agent's shadow. One that has it already keeps that lesson and its evidence."""
    with live_lesson_book(arena) as (lesson_book, now):
        why = f"In the owner's words: {one_line(draft.typed, NOTE_LENGTH)}"
        return [
            lesson_book.holding(agent, draft.rule) or lesson_book.propose(agent, draft.rule, "owner", now, why)
            for agent in draft.agents
        ]


def force(arena: Arena, number: int, why: str = "") -> Lesson:
    """Make a lesson active without the gate, until the owner retires it."""
    return _move(arena, number, "active", f"Forced by the owner. {one_line(why, NOTE_LENGTH)}")


def retire(arena: Arena, number: int, why: str = "") -> Lesson:
    return _move(arena, number, "retired", f"Retired by the owner. {one_line(why, NOTE_LENGTH)}")


def _move(arena: Arena, number: int, stage: Stage, why: str) -> Lesson:
    with live_lesson_book(arena) as (lesson_book, now):
        lesson = lesson_book.lessons.get(number)
        if not lesson:
            raise ArenaError(f"The live run has no lesson {number}. `arena lab list --run live` shows its lessons.")
        if lesson.stage == stage and (stage == "retired" or lesson.is_forced):
            return lesson
        return lesson_book.move(lesson, stage, "owner", now, why.strip())


def _market_meant(text: str, named: str | None, condition: str) -> str:
    """A sentence that names no market is about the moneyline, unless it can only be read of totals."""
    if named:
        return named
    try:
        read_rule(text, "moneyline", condition)
    except UnclearRule as refusal:
        try:
            read_rule(text, "total", condition)
        except UnclearRule:
            raise refusal from None
        return "total"
    return "moneyline"


def _without_name(text: str, roster: Sequence[Agent]) -> tuple[str, list[Agent]]:
    """The rest of the sentence, and the agents that go by the name with which it begins."""
    names = {agent: {normal(name) for name in (agent.name, agent.nickname) if name} for agent in roster}
    for name in sorted(set().union(*names.values()), key=len, reverse=True):
        if found := re.match(rf"(?:for |tell )?{re.escape(name)} (?:to )?", text):
            return text[found.end() :], [agent for agent in roster if name in names[agent]]
    return text, []
