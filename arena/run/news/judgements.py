"""Judgements in the `signals` table, each stored whole."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any

from psycopg.rows import dict_row
from psycopg.types.json import Jsonb

from agents.engine.signals import Signal
from arena.db.connection import Connection
from news.claude import Call
from news.judges.claude_judge import PROMPT, team_sheets
from news.judges.matchup import Matchup, Verdict
from news.sources.articles import Item

INSERT = """
    INSERT INTO signals (run, game_id, decision_window, judged_at, judge, action, hurts, multiplier, reason, cited,
                         bundle, failure, memory_slice, calls, cost)
    VALUES (%s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s, %s) RETURNING signal"""


@dataclass(frozen=True)
class Judgement:
    """`bundle` and `calls` are as the table holds them."""

    judge: str
    verdict: Verdict
    bundle: list[dict[str, Any]]
    failure: str | None = None
    memory_slice: str = ""
    calls: list[dict[str, Any]] = field(default_factory=list)

    @property
    def articles(self) -> list[int]:
        return [item["article"] for item in self.bundle]

    @property
    def was_answered(self) -> bool:
        """Whether Claude had its say on today's prompt, usably or not. After an outage it is worth asking again."""
        calls = [call for call in self.calls if call["prompt_version"] == PROMPT["version"]]
        if self.judge == "claude":
            return bool(calls)
        return any(call["error"] for call in calls) and all(call["reply"] is not None for call in calls)

    def was_asked(self, matchup: Matchup, articles: list[int]) -> bool:
        """Whether Claude was shown these articles beside these starters, lineups and last games."""
        shown = self.calls[0]["prompt"].splitlines() if self.calls else []
        return self.articles == articles and all(line in shown for line in team_sheets(matchup))


def bundle_record(bundle: Sequence[Item]) -> list[dict[str, Any]]:
    return [
        {name: getattr(item, name) for name in ("article", "title", "summary", "source", "url")}
        | {"published_at": item.published_at.isoformat(), "known_at": item.known_at.isoformat()}
        for item in bundle
    ]


def call_records(calls: Sequence[Call]) -> list[dict[str, Any]]:
    return [asdict(call) | {"prompt_version": PROMPT["version"]} for call in calls]


def signal_row(run: str, game_id: str, window: str, moment: datetime, judgement: Judgement) -> list[Any]:
    """The parameters of INSERT."""
    signal = judgement.verdict.signal
    said = [signal.action, signal.hurts, signal.multiplier, signal.reason, list(judgement.verdict.cited)]
    cost = round(sum(call["cost"] for call in judgement.calls), 8)
    record = [Jsonb(judgement.bundle), judgement.failure, judgement.memory_slice, Jsonb(judgement.calls), cost]
    return [run, game_id, window, moment, judgement.judge, *said, *record]


def add_second_opinion(
    conn: Connection, signal: int, judge: str, verdict: Verdict | None, calls: Sequence[Call]
) -> None:
    """Record an answer that is not acted on. Its calls are paid for, so they are kept even without a verdict."""
    with conn.transaction():
        if calls:
            conn.execute(
                "UPDATE signals SET calls = calls || %s, cost = cost + %s::numeric WHERE signal = %s",
                [Jsonb(call_records(calls)), round(sum(call.cost for call in calls), 8), signal],
            )
        if verdict:
            said = verdict.signal
            conn.execute(
                "INSERT INTO second_opinions VALUES (%s, %s, %s, %s, %s, %s)",
                [signal, judge, said.action, said.hurts, said.multiplier, said.reason],
            )


def live_judgements(conn: Connection, game_ids: Sequence[str]) -> dict[str, list[tuple[datetime, str, Judgement]]]:
    """Each game's stored live judgements with their moments and windows, oldest first."""
    found: dict[str, list[tuple[datetime, str, Judgement]]] = {game_id: [] for game_id in game_ids}
    query = "SELECT * FROM signals WHERE run = 'live' AND game_id = ANY(%s) ORDER BY judged_at, signal"
    for row in conn.cursor(row_factory=dict_row).execute(query, [list(found)]):
        verdict = Verdict(Signal(row["action"], row["hurts"], row["multiplier"], row["reason"]), tuple(row["cited"]))
        judgement = Judgement(row["judge"], verdict, row["bundle"], row["failure"], row["memory_slice"], row["calls"])
        found[row["game_id"]].append((row["judged_at"], row["decision_window"], judgement))
    return found
