"""Claude as the judge: one call for a game, and a council of three more before a veto stands."""

import json
import time
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib.resources import files

from agents.engine.signals import MAX_TRIM, Signal
from features.clubs import CLUBS
from news.claude import Call, Claude, ClaudeError
from news.judges.matchup import Matchup, Side, Verdict
from news.judges.replies import SCHEMA, ReplyError, read_reply
from news.sources.articles import Item

PROMPT = tomllib.loads((files("news.judges") / "prompts" / "judge.toml").read_text("utf-8"))
SLATE_SECONDS = 90.0
CALL_SECONDS = 15.0
# After so many calls in a row that bring no reply, the rest of the slate does not wait for Claude.
PATIENCE = 3
MAJORITY = 2
SUMMARY_SHOWN, MEMORY_SHOWN = 360, 1500


@dataclass
class ClaudeAnswer:
    """All that came of asking about one game. Without a verdict, `failure` says why."""

    verdict: Verdict | None = None
    failure: str | None = None
    calls: list[Call] = field(default_factory=list)


def write_prompt(matchup: Matchup, bundle: Sequence[Item], memory: str) -> str:
    """Outside text goes in as JSON strings, so that it can't close a section or open one of its own."""
    first_pitch = f", first pitch {matchup.starts_at:%Y-%m-%d %H:%M} UTC" if matchup.starts_at else ""
    lines = ["What the model knows", f"Game: {matchup.game_date:%A %Y-%m-%d}{first_pitch}", *team_sheets(matchup)]
    if matchup.home_win_probability is not None:
        lines.append(f"Home win probability {matchup.home_win_probability:.1%}, {matchup.expected_total:.1f} runs")
    lines += ["", "Items"]
    for place, item in enumerate(bundle, 1):
        shown = {"item": place, "published": f"{item.published_at:%a %Y-%m-%d %H:%M} UTC", "title": item.title}
        lines.append(json.dumps(shown | {"summary": item.summary[:SUMMARY_SHOWN]}, ensure_ascii=False))
    if memory:
        lines += ["", "Memory", json.dumps(memory[:MEMORY_SHOWN], ensure_ascii=False)]
    return "\n".join(lines)


def team_sheets(matchup: Matchup) -> list[str]:
    """The prompt's lines on each club's starter, lineup and last game."""
    return [f"{name}: {_describe(side)}" for name, side in matchup.sides.items()]


def _describe(side: Side) -> str:
    last = f"; last played {side.last_played_at:%a %Y-%m-%d %H:%M} UTC" if side.last_played_at else ""
    lineup = ", ".join(side.lineup) or "not posted"
    return f"{CLUBS[side.club].name}; starter {side.starter or 'not announced'}; lineup {lineup}{last}"


class ClaudeJudge:
    """One slate's judge: its time budget starts when it is made."""

    def __init__(self, claude: Claude, seconds: float = SLATE_SECONDS) -> None:
        self._claude = claude
        self._deadline = time.monotonic() + seconds
        self._unanswered: list[str] = []

    def judge(self, matchup: Matchup, bundle: Sequence[Item], memory: str = "", purpose: str = "judge") -> ClaudeAnswer:
        answer = ClaudeAnswer()
        prompt = write_prompt(matchup, bundle, memory)
        try:
            verdict = self._ask(answer, purpose, PROMPT["system"], prompt, len(bundle))
            is_veto = verdict.signal.action == "veto"
            answer.verdict = self._council(answer, verdict, purpose, prompt, len(bundle)) if is_veto else verdict
        except (ClaudeError, ReplyError) as error:
            answer.failure = str(error)
        return answer

    def _council(self, answer: ClaudeAnswer, veto: Verdict, purpose: str, prompt: str, items: int) -> Verdict:
        """The members see the evidence and not the first answer.

        A failed call is no vote either way. Where its vote would have decided, Claude has failed to judge the game.
        """
        votes, failures = 0, []
        for angle, question in PROMPT["council"].items():
            try:
                vote = self._ask(
                    answer, f"{purpose}, council: {angle}", f"{PROMPT['system']}\n{question}", prompt, items
                )
            except (ClaudeError, ReplyError) as error:
                failures.append(str(error))
                continue
            votes += vote.signal.action == "veto" and vote.signal.hurts in (veto.signal.hurts, "both")
        if votes >= MAJORITY:
            return veto
        if votes + len(failures) >= MAJORITY:
            raise ClaudeError(f"The council on a veto could not decide. {failures[0]}")
        reason = f"{veto.signal.reason} (A veto needs {MAJORITY} of the council's 3 votes, and had {votes}.)"
        return Verdict(Signal("reduce", veto.signal.hurts, 1 - MAX_TRIM, reason), veto.cited)

    def _ask(self, answer: ClaudeAnswer, purpose: str, system: str, prompt: str, items: int) -> Verdict:
        seconds = min(CALL_SECONDS, self._deadline - time.monotonic())
        if len(self._unanswered) >= PATIENCE:
            raise ClaudeError(f"Not asked, after {PATIENCE} calls in a row had failed. {self._unanswered[-1]}")
        if seconds <= 0:
            raise ClaudeError("The slate's time for Claude was used up.")
        try:
            call = self._claude.ask(purpose, system, prompt, SCHEMA, seconds=seconds)
        except ClaudeError as error:
            if error.call:
                answer.calls.append(error.call)
                self._unanswered = [*self._unanswered, str(error)] if error.call.reply is None else []
            raise
        self._unanswered = []
        answer.calls.append(call)
        try:
            return read_reply(call.reply or "", items)
        except ReplyError as error:
            answer.calls[-1] = replace(call, error=str(error))
            raise
