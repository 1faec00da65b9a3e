"""A run's lessons, and the lab's day. The live run reads its book from the database; a backtest starts a new one.

1. The gate looks at every open lesson.
2. An active lesson about the game is offered to the other agents, each of which tries it in its own shadow.
3. Once a week, the miner searches each agent's record.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from agents.definition import Agent
from memory.bets import Bets
from memory.lessons.evidence import Evidence, touched_by, weigh
from memory.lessons.gate import rule_on
from memory.lessons.miner import mine
from memory.lessons.rule import Lesson, Proposer, Rule, Stage
from memory.lessons.segments import sentence_of
from memory.lessons.store import Change
from models.markets.declared import MARKETS

DAYS_BETWEEN_VISITS = 7
MOST_MINED_SHADOWS = 3
DAYS_BEFORE_A_RETRIAL = 365


def heeds(agent: Agent, lesson: Lesson) -> bool:
    """An agent with its memory off heeds only what the owner has told it."""
    is_owners = lesson.proposer == "owner" or lesson.is_forced
    return (lesson.agent, lesson.market) == (agent.name, agent.market) and (agent.memory or is_owners)


def takes_lessons(agent: Agent) -> bool:
    """An outside agent's picks are not known before it makes them, so the arena has no advice for it."""
    return not agent.is_control and not agent.outside


def learns(agent: Agent) -> bool:
    return agent.memory and takes_lessons(agent)


def can_follow(agent: Agent, rule: Rule) -> bool:
    """An agent whose own code names its picks has no threshold to move."""
    return rule.action != "threshold" or not agent.names_its_picks


def is_due(last_visit: datetime | None, now: datetime) -> bool:
    return last_visit is None or (now.date() - last_visit.date()).days >= DAYS_BETWEEN_VISITS


@dataclass
class LessonBook:
    """`lessons` is by number, and `changes` holds what has happened since it was opened: `saved` of them are stored."""

    lessons: dict[int, Lesson] = field(default_factory=dict)
    changes: list[Change] = field(default_factory=list)
    saved: int = 0
    mined_at: datetime | None = None
    shares: bool = True

    def open_lessons(self, agent: Agent) -> list[Lesson]:
        return [lesson for lesson in self.lessons.values() if lesson.stage != "retired" and heeds(agent, lesson)]

    def holding(self, agent: Agent, rule: Rule) -> Lesson | None:
        """The agent's open lesson with just this rule."""
        return next((lesson for lesson in self.open_lessons(agent) if lesson.rule == rule), None)

    def propose(
        self, agent: Agent, rule: Rule, by: Proposer, now: datetime, why: str, learned_from: int | None = None
    ) -> Lesson:
        """Whoever proposes it, a lesson starts in shadow."""
        number = len(self.lessons) + 1
        self.lessons[number] = Lesson(
            number, agent.name, agent.market, rule, sentence_of(rule), by, now, "shadow", now, learned_from=learned_from
        )
        self.changes.append(Change(number, now, "shadow", by, why))
        return self.lessons[number]

    def move(self, lesson: Lesson, stage: Stage, by: str, now: datetime, why: str) -> Lesson:
        is_forced = stage == "active" and by == "owner"
        self.lessons[lesson.number] = replace(lesson, stage=stage, stage_since=now, is_forced=is_forced)
        self.changes.append(Change(lesson.number, now, stage, by, why))
        return self.lessons[lesson.number]

    def reads_every_record(self, now: datetime) -> bool:
        """Whether today's review may mine or share a lesson. If not, it concerns only the agents that have one."""
        return is_due(self.mined_at, now) or any(it.stage in ("canary", "active") for it in self.lessons.values())

    def review(self, agents: Sequence[Agent], settled: Mapping[str, Bets], now: datetime) -> None:
        """The lab's day. `settled` holds each agent's bets and near misses that were settled by now with a close."""
        for agent in agents:
            for lesson in self.open_lessons(agent):
                if ruling := rule_on(lesson, settled[agent.name]):
                    self.move(lesson, ruling.stage, "gate", now, ruling.why)
        # With no close, as when it bets at the close itself, an agent has nothing to try a lesson on.
        learners = [agent for agent in agents if learns(agent) and settled[agent.name]["is_bet"].any()]
        if self.shares:
            self._share(learners, settled, now)
        if is_due(self.mined_at, now):
            self.mined_at = now
            for agent in learners:
                self._mine(agent, settled[agent.name], now)

    def evidence(self, settled: Mapping[str, Bets]) -> dict[int, Evidence]:
        """For each lesson of these agents, all that was seen between its proposal and its retirement."""
        found = {}
        for number, lesson in self.lessons.items():
            if lesson.agent in settled:
                later = settled[lesson.agent].since(lesson.proposed_at)
                found[number] = weigh(
                    lesson.rule, later.before(lesson.stage_since) if lesson.stage == "retired" else later
                )
        return found

    def _share(self, learners: Sequence[Agent], settled: Mapping[str, Bets], now: datetime) -> None:
        active = [lesson for lesson in self.lessons.values() if lesson.stage == "active" and lesson.rule.travels]
        for lesson in active:
            # An agent that has had its trial of this rule since the teacher's began does not get another.
            has_had_it = {
                other.agent
                for other in self.lessons.values()
                if other.sentence == lesson.sentence
                and (other.stage != "retired" or other.stage_since >= lesson.proposed_at)
            }
            for agent in learners:
                # A lesson about favourites would wait for ever in the shadow of an agent that backs none.
                could_try = agent.name not in has_had_it and _suits(agent, lesson)
                if could_try and touched_by(lesson.rule, settled[agent.name]).any():
                    why = f"Lesson {lesson.number} is active for {lesson.agent}."
                    self.propose(agent, lesson.rule, "sharing", now, why, lesson.number)

    def _mine(self, agent: Agent, settled: Bets, now: datetime) -> None:
        own = self.open_lessons(agent)
        if sum(lesson.stage == "shadow" and lesson.proposer == "miner" for lesson in own) >= MOST_MINED_SHADOWS:
            return
        failed = [
            lesson
            for lesson in self.lessons.values()
            if lesson.agent == agent.name and (now - lesson.stage_since).days < DAYS_BEFORE_A_RETRIAL
        ]
        # Every trial makes the next one harder to pass, so a rule that is on trial elsewhere waits to be shared.
        elsewhere = [
            lesson
            for lesson in self.lessons.values()
            if self.shares and lesson.stage in ("shadow", "canary") and lesson.rule.travels and _suits(agent, lesson)
        ]
        acting = [lesson for lesson in own if lesson.stage != "shadow"]
        for rule, seen in mine(settled, agent.market, acting, [*own, *failed, *elsewhere]):
            self.propose(agent, rule, "miner", now, seen)


def _suits(agent: Agent, lesson: Lesson) -> bool:
    its, taught = MARKETS[agent.market], MARKETS[lesson.market]
    return (its.sides, its.subject) == (taught.sides, taught.subject) and can_follow(agent, lesson.rule)
