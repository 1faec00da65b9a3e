"""A game's judgements, whole: what each judge was shown, what it was asked, and what it said."""

from typing import Any

from psycopg.rows import dict_row

from arena.db.connection import Connection
from arena.errors import ArenaError
from features.clubs import find_club
from memory.log import EXCHANGE, LIVE
from news.wording import one_line

JUDGES = {"claude": "Claude", "claude_without_memory": "Claude without memory", "rules": "the built-in judge"}


def find_game(conn: Connection, text: str, run: str | None = None) -> str:
    """The game with that id, or the latest judged game of that club."""
    text = one_line(text, 100)
    query = """
        SELECT game_id FROM games g
        WHERE game_id = %(id)s OR (%(club)s IN (home, away) AND EXISTS (
            SELECT FROM signals s WHERE s.game_id = g.game_id AND run = coalesce(%(run)s, run)))
        ORDER BY starts_at DESC LIMIT 1"""
    found = conn.execute(query, {"id": text.upper(), "club": find_club(text), "run": run}).fetchone()
    if not found:
        raise ArenaError(
            f"No game is called {text!r}, and no club of that name has had its news judged. "
            "Give an id such as 2026-05-01-CIN-CHC-1; `arena sql 'SELECT * FROM signal_log'` lists them."
        )
    return found[0]


def judgements(conn: Connection, game_id: str, run: str | None = None) -> list[dict[str, Any]]:
    """The game's rows of `signals`, oldest first, each with its `second_opinions`.

    With no run named: the live run's, or else those of the latest backtest that judged the game.
    """
    query = """
        SELECT s.*, s.cost::float8 AS cost,
               (SELECT coalesce(jsonb_agg(to_jsonb(o) - 'signal' ORDER BY o.judge), '[]') FROM second_opinions o
                WHERE o.signal = s.signal) AS second_opinions
        FROM signals s
        WHERE game_id = %(game_id)s AND run = coalesce(%(run)s, (
            SELECT run FROM signals JOIN runs USING (run) WHERE game_id = %(game_id)s
            ORDER BY run = 'live' DESC, created_at DESC LIMIT 1))
        ORDER BY judged_at, signal"""
    run = LIVE if run == EXCHANGE else run  # the exchange heeds the live run's news
    return conn.cursor(row_factory=dict_row).execute(query, {"game_id": game_id, "run": run}).fetchall()


def in_words(said: dict[str, Any]) -> str:
    """A judgement or a second opinion: "reduce by 15%, hurts home: ..."."""
    trim = f" by {1 - said['multiplier']:.0%}" if said["action"] == "reduce" else ""
    return f"{said['action']}{trim}{', hurts ' + said['hurts'] if said['hurts'] else ''}: {said['reason']}"


def as_text(judgement: dict[str, Any]) -> str:
    when = f"{judgement['judged_at']:%Y-%m-%d %H:%M} UTC"
    lines = [
        f"{judgement['game_id']}, run {judgement['run']}, {judgement['decision_window']} window, {when}",
        f"Judged by {JUDGES[judgement['judge']]}: {in_words(judgement)}",
    ]
    if judgement["failure"]:
        lines.append(f"Claude did not judge: {judgement['failure']}")
    lines += [f"Not acted on, {JUDGES[other['judge']]}: {in_words(other)}" for other in judgement["second_opinions"]]
    lines.append("\nBundle (* cited):" if judgement["bundle"] else "\nThe bundle was empty.")
    for place, item in enumerate(judgement["bundle"], 1):
        lines.append(f"{'*' if place in judgement['cited'] else ' '}{place}. {item['title']}")
        seen = f"known {item['known_at'][:16].replace('T', ' ')} UTC from {item['url'] or item['source']}"
        lines += [f"    {text}" for text in (item["summary"], seen) if text]
    shown: list[str] = []
    for call in judgement["calls"]:
        tokens = f"{call['input_tokens']:,} tokens in and {call['output_tokens']:,} out, ${call['cost']:.5f}"
        lines.append(f"\nCall ({call['purpose']}): {call['model']}, prompt version {call['prompt_version']}, {tokens}")
        for heading, text in (("Instructions", call["system"]), ("Prompt", call["prompt"])):
            # A council's calls repeat the first one's words, and add a question.
            before = next((earlier for earlier in shown if text.startswith(earlier)), None)
            lines.append(f"{heading}: as above. {text[len(before) :].strip()}" if before else f"{heading}:\n{text}")
            shown.append(text)
        lines.append(f"Reply: {'(none)' if call['reply'] is None else call['reply']}")
        if call["error"]:
            lines.append(f"Not used: {call['error']}")
    return "\n".join(lines)
