"""Memory: lessons by stage, who learned from whom, and recall."""

from typing import Any

import pandas as pd
import streamlit as st

from agents.explain import terms
from agents.explain.figures import MISSING, rate
from arena.errors import ArenaError
from arena.reports import lesson_log
from arena.reports.standings.runs import played_runs
from arena.reports.standings.table import what_if_note
from arena.roster.entrants import current_roster
from arena.run.memory import owner
from arena.run.memory.search import recall
from dashboard import pickers
from dashboard.markup import (
    Column,
    address,
    chip,
    facts,
    faint,
    figures,
    heading,
    joined,
    notice,
    small_print,
    table,
    toned,
)
from dashboard.records import decision_address
from dashboard.status import state_chips
from dashboard.visit import Visit
from memory.lessons.review import takes_lessons
from memory.log import LIVE

EVERYONE = ""


def show(visit: Visit) -> None:
    # The live run is always on offer, as a lesson can be proposed before its first decision.
    runs = list(
        dict.fromkeys([lesson_log.chosen_run(visit.conn, None), LIVE, *(r.name for r in played_runs(visit.conn))])
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        run = pickers.choose("Run", "run", runs, sticky=True, clears=["lesson"])
        view = pickers.choose("", "view", ["Lessons", "Recall"], buttons=True)
    if note := what_if_note(visit.conn, run):
        notice(note, "warn")
    if view == "Recall":
        _search(visit, run)
        _recalls(visit, run)
        return
    if said := st.session_state.pop("lab said", None):
        notice(said, "good")
    lessons = lesson_log.lessons(visit.arena, run)
    if lessons.empty:
        notice(lesson_log.NO_LESSONS)
    else:
        _opened_lesson(visit, run, lessons)
        _stages(visit, run, lessons)
        _teachers(visit, lessons)
    if visit.is_owner and run == LIVE:
        _propose(visit)


def _stages(visit: Visit, run: str, lessons: pd.DataFrame) -> None:
    counts, states = lessons["state"].value_counts(), state_chips(visit.arena, run)
    stages = {stage: note for stage, note in lesson_log.STAGES.items() if stage in counts or stage != "unheeded"}
    figures(*((stage.title(), counts.get(stage, 0), note) for stage, note in stages.items()))
    columns = [
        Column("Lesson", lambda row: f"{row.lesson}. {row.sentence}", "prose"),
        Column("Agent", lambda row: joined([visit.badge(row.agent), states.get(row.agent)])),
        Column(
            "From", lambda row: joined([_origin(visit, row), chip("forced", "warn") if row.is_forced else None], " ")
        ),
        Column("Changed", lambda row: f"{row.changed:,}", "number", "Bets that it has stopped, resized or added"),
        Column("Judged on", lambda row: f"{row.bets:,}", "number", "Settled bets that it fits, with a closing price"),
        Column("Their CLV", lambda row: rate(row.clv), "number wide"),
        Column("At random", lambda row: rate(row.usual_clv), "number wide", "As many of the agent's bets"),
        Column("Gain", _gain, "number", "CLV gained on each touched bet, against choosing as many at random"),
    ]
    for stage, in_stage in lessons.groupby("state", sort=False):
        with st.expander("Retired", expanded=len(in_stage) == len(lessons)) if stage == "retired" else st.container():
            if stage != "retired":
                heading(str(stage).title())
            table(in_stage, columns, lambda row: address("memory", run=run, lesson=row.lesson), css="stacked")
    small_print(
        "Changed counts the bets that a lesson has stopped, resized or added. It is judged on the bets that it fits "
        "since its proposal, whether it changed them or not, once they are settled and the daily review has run.",
        "Gain is how much better it chose than chance, and the brackets allow for luck: it leaves shadow when both "
        "ends are above zero. The miner is the weekly search for bad habits. Click a lesson for its history.",
        terms.CLV,
    )


def _origin(visit: Visit, lesson: Any) -> str:
    if lesson.proposer == "sharing":
        return f"{visit.nickname(lesson.teacher)} (lesson {lesson.learned_from:.0f})"
    return f"the {lesson.proposer}"


def _gain(lesson: Any) -> object:
    bounds = "too early" if pd.isna(lesson.gain_low) else f"{rate(lesson.gain_low)} to {rate(lesson.gain_high)}"
    return joined([toned(rate(lesson.gain)), faint(f"({bounds})")], " ") if lesson.bets else MISSING


def _opened_lesson(visit: Visit, run: str, lessons: pd.DataFrame) -> None:
    for lesson in lessons[lessons["lesson"].astype(str) == st.query_params.get("lesson", "")].itertuples():
        with st.container(border=True):
            heading(f"Lesson {lesson.lesson}: {lesson.sentence}")
            facts({"Agent": visit.agent_link(lesson.agent, run), "From": _origin(visit, lesson), "Gain": _gain(lesson)})
            columns = [
                Column("When", lambda row: visit.moment(row.changed_at)),
                Column("Why", lambda row: row.why, "prose"),
                Column("By", lambda row: row.changed_by),
                Column("Stage", lambda row: chip(row.stage)),
            ]
            table(lesson_log.lesson_history(visit.conn, run, lesson.lesson), columns, css="stacked")
            if visit.is_owner and run == LIVE:
                with st.container(horizontal=True):
                    if st.button("Force it", disabled=lesson.is_forced, help="Act on it now, without the gate."):
                        _done(f"Lesson {owner.force(visit.arena, lesson.lesson).number} is active until you retire it.")
                    if st.button("Retire it", disabled=lesson.stage == "retired"):
                        _done(f"Lesson {owner.retire(visit.arena, lesson.lesson).number} is retired.")


def _teachers(visit: Visit, lessons: pd.DataFrame) -> None:
    heading("Who learned from whom", "An active lesson about the game is offered to the others, who each try it.")
    shared = lessons[lessons["proposer"] == "sharing"].sort_values(["learned_from", "lesson"])
    if shared.empty:
        notice("No lesson has been shared yet.")
        return
    columns = [
        Column("Teacher", lambda row: visit.badge(row.teacher)),
        Column("Lesson", lambda row: row.sentence, "prose"),
        Column("Learner", lambda row: visit.badge(row.agent)),
        Column("For the learner", lambda row: chip(row.state, "good" if row.state == "active" else "plain")),
    ]
    table(shared, columns, css="stacked")


def _propose(visit: Visit) -> None:
    heading("Propose a lesson", "In plain words. It starts in shadow. `arena lab words` lists the phrases.")
    names = [agent.name for agent in current_roster(visit.arena) if takes_lessons(agent)]
    with st.container(horizontal=True):
        typed = st.text_input("Your lesson", placeholder="Skip road underdogs with a tired bullpen", key="words_lesson")
        agent = pickers.choose(
            "For", "for", [EVERYONE, *names], lambda a: visit.nickname(a) or "Agents with memory", width=220
        )
    if not typed.strip():
        return
    try:
        draft = owner.read_proposal(visit.arena, typed, agent or None)
    except ArenaError as error:
        notice(str(error), "warn")
        return
    badges = joined((visit.badge(one.name) for one in draft.agents), ", ")
    facts({"Understood as": draft.sentence, "Where": owner.in_columns(draft.rule), "For": badges})
    # The key ties a click to the rule that was on the screen.
    if st.button("That is what I mean: propose it", type="primary", key=f"propose {draft.sentence} {agent}"):
        entered = owner.propose(visit.arena, draft)
        _done(" ".join(f"Lesson {one.number}, for {visit.nickname(one.agent)}: {one.stage}." for one in entered))


def _done(said: str) -> None:
    st.session_state["lab said"] = said
    st.rerun()


def _search(visit: Visit, run: str) -> None:
    heading("Search the memories", "Every settled decision is one, skips too.")
    with st.container(horizontal=True):
        words = st.text_input("Recall", placeholder="road underdogs with a tired bullpen", key="words_recall")
        names = [EVERYONE, *visit.entrants]
        agent = pickers.choose("Agent", "agent", names, lambda a: visit.nickname(a) or "Any agent", width=220)
    if not words.strip():
        return
    try:
        # A stranger's search loads no model and stores nothing.
        found = recall(visit.arena, words, run, agent or None, by_meaning=visit.is_owner)
    except ArenaError as error:
        notice(str(error), "warn")
        return
    columns = [
        Column("Game", lambda row: row.game_id),
        Column("Memory", lambda row: row.memory, "prose"),
        Column("Agent", lambda row: visit.badge(row.agent)),
        Column("Price", lambda row: visit.price(row.price), "number"),
        Column("Decision", lambda row: f"{row.decision}, {row.outcome}" if pd.notna(row.outcome) else row.decision),
        Column("CLV", lambda row: toned(rate(row.clv)), "number", terms.CLV),
    ]
    if len(found.memories):
        table(found.memories, columns, lambda row: decision_address(row, run), css="stacked")
    small_print(*found.notes)


def _recalls(visit: Visit, run: str) -> None:
    heading(
        "What the agents recalled",
        "The latest bets that an agent trimmed or skipped because its similar bets had done clearly worse against the "
        "close than its others.",
    )
    recalls = lesson_log.latest_recalls(visit.conn, run)
    if recalls.empty:
        notice(
            "None yet. An agent needs its memory switched on, and its recall acts only once the bets that it would "
            "have skipped have done clearly worse against the close than random ones."
        )
        return
    columns = [
        Column("Game", lambda row: row.game_id),
        Column("Agent", lambda row: visit.badge(row.agent)),
        Column("Rationale", lambda row: row.rationale, "prose"),
        Column("CLV", lambda row: toned(rate(row.clv)), "number", "Of the bet itself"),
        Column("Recall", lambda row: chip(f"trimmed {1 - row.multiplier:.0%}" if row.multiplier else "skipped")),
    ]
    table(recalls, columns, lambda row: decision_address(row, run), css="stacked")
