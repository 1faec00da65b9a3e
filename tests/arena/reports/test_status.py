from datetime import timedelta

from arena.errors import ArenaError, SourceError
from arena.ingest.sources.replies import note_answer, note_failure
from arena.mcp import observe
from arena.reports.status import status
from arena.roster.pauses import pause
from arena.run.day.alerts import alerts
from arena.run.day.jobs import job, the_day


def said(arena):
    return [(line.kind, line.sentence) for line in status(arena)]


def fail(arena, source):
    raise note_failure(arena, SourceError(source, "answered 500 at private.example."))


def test_a_running_job_shows_its_step_even_from_inside_a_transaction(arena):
    with the_day(arena), job(arena, "history"), arena.conn.transaction():
        seen = [said(arena) for _ in arena.reporter.track([2024, 2025], "Seasons")]
    assert seen[0] == [("working", "Now loading past seasons (Seasons: 1 of 2). The first start takes some minutes.")]
    assert said(arena) == []


def test_a_job_whose_process_died_is_not_running(arena):
    arena.conn.execute("INSERT INTO jobs (job, started_at) VALUES ('history', %s)", [arena.now()])
    assert said(arena) == []


def test_an_outage_is_told_once_and_its_cause_only_to_the_owner(arena):
    with job(arena, "settle") as run:
        run.need(fail, arena, "MLB Stats API")
    [line] = status(arena)
    assert line.kind == "stopped" and line.sentence.startswith("MLB's schedule and scores can't be read")
    assert observe.status(arena).rows == [{"kind": "stopped", "sentence": line.sentence}]
    assert "private.example" in line.cause and "private.example" not in line.sentence


def test_an_error_stops_alerting_once_its_own_source_has_answered(arena):
    def other_trouble():
        raise ArenaError("ann failed on 2 games.")

    with job(arena, "morning") as run:
        run.attempt(fail, arena, "Open-Meteo")
        run.attempt(other_trouble)
    arena.settings.arena_now += timedelta(minutes=5)
    note_answer(arena, "ESPN")
    assert [(line.kind, "Open-Meteo" in line.cause) for line in status(arena)] == [("without", True)]
    note_answer(arena, "Open-Meteo")
    assert [alert.sentence for alert in alerts(arena)] == [
        "The morning job had an error at 15:00 UTC. ann failed on 2 games."
    ]


def test_a_stopped_scheduler_and_a_pause_are_told_in_the_terminal_too(arena, cli):
    with job(arena, "settle"):
        pause(arena)
    first, second, last = cli("status", ARENA_NOW="2025-06-03T15:00Z").stdout.splitlines()
    assert first.startswith("The arena is behind with its work. No results have been read since 2025-06-01")
    assert second.startswith("The arena is paused")
    assert last == "Next: reading the schedule and scores, due now."
