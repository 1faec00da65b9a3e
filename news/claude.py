"""The Claude client, and the cap on what it may spend in a day.

A call is entered in `spend` at the most that it can cost before it is made, under a lock, and corrected when its
reply comes. So the cap holds across processes, and across one that dies in mid-call.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any

import psycopg

from news.wording import one_line, storable

if TYPE_CHECKING:
    import anthropic

HAIKU, SONNET = "claude-haiku-5-5", "claude-sonnet-5-6"
DOLLARS_PER_MILLION = {HAIKU: (Decimal("0.10"), Decimal("0.50")), SONNET: (Decimal(2), Decimal(10))}
# Haiku's rules of thumb need no thinking, which is billed as output. The stronger models can't turn it off.
THINKING: dict[str, Any] = {HAIKU: {"type": "disabled"}, SONNET: {"type": "adaptive"}}
# What the API wraps around a message and its schema.
FRAMING_TOKENS = 1000
API_KEY = re.compile(r"sk-ant-[\w-]+")


@dataclass(frozen=True)
class Call:
    """One call, whole. `reply` is None if none came; `error` says why a reply is missing or can't be used."""

    purpose: str
    model: str
    system: str
    prompt: str
    reply: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    cost: float = 0.0
    error: str | None = None


class ClaudeError(ValueError):
    """No usable reply. `call` is the record of the attempt, or None if none was made."""

    def __init__(self, cause: str, call: Call | None = None) -> None:
        super().__init__(cause)
        self.call = call and replace(call, error=cause)


def price(model: str, input_tokens: int, output_tokens: int) -> Decimal:
    per_input, per_output = DOLLARS_PER_MILLION[model]
    return (per_input * input_tokens + per_output * output_tokens) / 1_000_000


def spent_on(conn: psycopg.Connection[Any], day: date) -> Decimal:
    return conn.execute("SELECT coalesce(sum(cost), 0) FROM spend WHERE day = %s", [day]).fetchall()[0][0]


@dataclass
class Claude:
    """Ask outside any transaction: one that is rolled back would take the record of the spending with it."""

    conn: psycopg.Connection[Any]
    key: str = field(repr=False)
    base_url: str | None
    daily_cap: float
    day: date
    workspace: str | None = None

    def ask(
        self,
        purpose: str,
        system: str,
        prompt: str,
        schema: Mapping[str, Any],
        *,
        model: str = HAIKU,
        max_tokens: int = 300,
        seconds: float = 60,
    ) -> Call:
        """A call that Claude finished. Its reply should be JSON in the schema, and is still to be validated."""
        import anthropic

        # No token is shorter than a byte.
        most = price(model, len((system + prompt + json.dumps(schema)).encode()) + FRAMING_TOKENS, max_tokens)
        entry = self._reserve(purpose, model, most)
        call = Call(purpose, model, system, prompt, cost=float(most))
        try:
            message = self._client.messages.create(
                model=model,
                max_tokens=max_tokens,
                system=system,
                messages=[{"role": "user", "content": prompt}],
                thinking=THINKING[model],
                output_config={"format": {"type": "json_schema", "schema": dict(schema)}},
                workspace_id=self.workspace or anthropic.omit,
                timeout=seconds,
            )
            reply = "".join(block.text for block in message.content if block.type == "text")
            tokens = max(0, int(message.usage.input_tokens)), max(0, int(message.usage.output_tokens))
        except anthropic.APIStatusError as error:
            raise ClaudeError(self._refusal(error), self._correct(entry, call, 0, 0)) from None
        # The request may have been served and billed in the remaining cases, so its entry stands.
        except anthropic.APITimeoutError:
            raise ClaudeError(f"Claude did not answer within {seconds:.0f} s.", call) from None
        except anthropic.APIConnectionError:
            raise ClaudeError("Claude could not be reached.", call) from None
        except (anthropic.AnthropicError, AttributeError, TypeError, ValueError):
            raise ClaudeError("What came back from Claude's address was not a message.", call) from None
        call = replace(self._correct(entry, call, *tokens), reply=storable(reply))
        if message.stop_reason != "end_turn":
            raise ClaudeError(f"Claude stopped early ({storable(str(message.stop_reason))[:40]}).", call)
        return call

    def _refusal(self, error: "anthropic.APIStatusError") -> str:
        """With the API's own words, and the setting that they point to."""
        match error.body:
            case {"error": {"message": str(message)}}:
                said = f': "{one_line(API_KEY.sub("[key]", message.replace(self.key, "[key]")), 300)}"'
            case _:
                said = ""
        setting = (
            "WORKSPACE_ID" if "workspace" in said.lower() else "API_KEY" if error.status_code in (401, 403) else ""
        )
        return f"Claude answered with status {error.status_code}{said}.{setting and f' Check ANTHROPIC_{setting}.'}"

    @cached_property
    def _client(self) -> "anthropic.Anthropic":
        import anthropic

        # A retry inside the SDK would be a call that the cap never saw.
        return anthropic.Anthropic(api_key=self.key, base_url=self.base_url, max_retries=0, open_telemetry=False)

    def _reserve(self, purpose: str, model: str, most: Decimal) -> int:
        with self.conn.transaction():
            self.conn.execute("SELECT pg_advisory_xact_lock(hashtext('claude spend'))")
            if spent_on(self.conn, self.day) + most > Decimal(str(self.daily_cap)):
                raise ClaudeError(f"The day's cap of ${self.daily_cap:g} for Claude is reached (ARENA_DAILY_SPEND).")
            entered = self.conn.execute(
                "INSERT INTO spend (day, purpose, model, cost) VALUES (%s, %s, %s, %s) RETURNING call",
                [self.day, purpose, model, most],
            )
            return entered.fetchall()[0][0]

    def _correct(self, entry: int, call: Call, input_tokens: int, output_tokens: int) -> Call:
        cost = price(call.model, input_tokens, output_tokens)
        self.conn.execute(
            "UPDATE spend SET input_tokens = %s, output_tokens = %s, cost = %s WHERE call = %s",
            [input_tokens, output_tokens, cost, entry],
        )
        return replace(call, input_tokens=input_tokens, output_tokens=output_tokens, cost=float(cost))
