"""Claude's reply, checked by code. Whatever it says, what comes out is a signal that can only attenuate."""

import math
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator

from agents.engine.signals import MAX_TRIM, Signal
from news.judges.matchup import Verdict, silent
from news.wording import one_line

MAX_REASON = 300


class ReplyError(ValueError):
    """The reply is not a judgement."""


class _Reply(BaseModel):
    model_config = ConfigDict(strict=True)

    reason: str
    items: list[int]
    action: Literal["silent", "reduce", "veto"]
    hurts: Literal["home", "away", "both", "none"]
    multiplier: float

    @field_validator("action", "hurts", mode="before")
    @classmethod
    def _in_any_case(cls, word: Any) -> Any:
        """The API holds a reply to the schema's words, but not to their capitals."""
        return word.strip().lower() if isinstance(word, str) else word


SCHEMA: dict[str, Any] = {
    "type": "object",
    "properties": {
        name: {key: value for key, value in field.items() if key != "title"}
        for name, field in _Reply.model_json_schema()["properties"].items()
    },
    "required": list(_Reply.model_fields),
    "additionalProperties": False,
}


def read_reply(text: str, items: int) -> Verdict:
    """The verdict in a reply about a bundle of so many items."""
    try:
        reply = _Reply.model_validate_json(text)
    except ValidationError as error:
        field = "".join(map(str, error.errors()[0]["loc"][:1]))
        raise ReplyError(f"Claude's reply has no valid {field}." if field else "Claude's reply is not JSON.") from None
    reason = one_line(reply.reason, MAX_REASON)
    if reply.action == "silent":
        return silent(reason)
    if reply.hurts == "none":
        raise ReplyError(f"Claude's {reply.action} does not say whom the news hurts.")
    if not reply.items or not all(1 <= place <= items for place in reply.items):
        raise ReplyError(f"Claude's {reply.action} does not cite an item in the bundle.")
    cited = tuple(sorted(set(reply.items)))
    if reply.action == "veto":
        return Verdict(Signal("veto", reply.hurts, 0, reason), cited)
    if not (math.isfinite(reply.multiplier) and 1 - MAX_TRIM <= reply.multiplier < 1):
        raise ReplyError(f"Claude's multiplier {reply.multiplier:g} is not from {1 - MAX_TRIM} to below 1.")
    return Verdict(Signal("reduce", reply.hurts, reply.multiplier, reason), cited)
