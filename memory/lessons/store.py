"""Stored lessons. A lesson's rule never changes, and its stages are only added to."""

import math
from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

import psycopg
from psycopg.types.json import Jsonb

from memory.lessons.rule import Lesson, Rule, Stage


class Change(NamedTuple):
    lesson: int
    changed_at: datetime
    stage: Stage
    changed_by: str
    why: str


def read_lessons(conn: psycopg.Connection[Any], run: str, moment: datetime) -> dict[int, Lesson]:
    """The run's lessons by number, as they stood at the moment."""
    rows = conn.execute(
        """SELECT DISTINCT ON (lesson) lesson, agent, market, rule, sentence, proposer, proposed_at, stage, changed_at,
                  stage = 'active' AND changed_by = 'owner', learned_from
           FROM lessons JOIN lesson_changes USING (run, lesson)
           WHERE run = %s AND changed_at <= %s ORDER BY lesson, change DESC""",
        [run, moment],
    )
    return {
        number: Lesson(number, agent, market, Rule.as_stored(rule), *rest)
        for number, agent, market, rule, *rest in rows
    }


def add_changes(
    conn: psycopg.Connection[Any], run: str, lessons: Mapping[int, Lesson], changes: Iterable[Change]
) -> None:
    """Log the changes in order. A change to shadow is a proposal, and stores its lesson."""
    for change in changes:
        if change.stage == "shadow":
            new = lessons[change.lesson]
            conn.execute(
                """INSERT INTO lessons (run, lesson, agent, market, rule, sentence, proposer, proposed_at, learned_from)
                   VALUES (%(run)s, %(number)s, %(agent)s, %(market)s, %(rule)s, %(sentence)s, %(proposer)s,
                           %(proposed_at)s, %(learned_from)s)""",
                vars(new) | {"run": run, "rule": Jsonb(new.rule.model_dump(mode="json"))},
            )
        conn.execute(
            """INSERT INTO lesson_changes (run, lesson, changed_at, stage, changed_by, why)
               VALUES (%s, %s, %s, %s, %s, %s)""",
            [run, *change],
        )


def set_evidence(conn: psycopg.Connection[Any], run: str, lesson: int, figures: Mapping[str, float]) -> None:
    known = {name: value for name, value in figures.items() if math.isfinite(value)}
    conn.execute("UPDATE lessons SET evidence = %s WHERE run = %s AND lesson = %s", [Jsonb(known), run, lesson])
