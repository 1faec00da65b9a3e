"""The owner's sentence as a rule, with no key and no guessing: every word is understood, or the sentence is refused."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise

from pydantic import ValidationError

from agents.conditions import as_comparison, parts_of
from agents.engine.columns import check_condition, short_names
from memory.lessons.phrases import Phrase, find_phrases, normal
from memory.lessons.rule import MAX_PARTS, Rule, UnclearRule
from models.markets.declared import MARKETS

MAX_LENGTH = 300
USUAL_TRIM, USUAL_POINTS = 0.25, 1.0
EXAMPLE = "'skip road underdogs with a tired bullpen'"

SKIP = (
    r"skip|avoid|pass on|sit out|stay away from|stay off|no more|no"
    r"|(?:never|don't|dont|do not|shouldn't|not) (?:bet|back|take|play|pick)|stop (?:betting|backing|taking|playing)"
)
STAKES = r"(?: (?:the|its|your))?(?: (?:stakes?|bets?|size))?"
ACTIONS = {
    "skip": SKIP,
    "halve": rf"halve{STAKES}|(?:bet|stake) half(?: as much)?|half stakes?",
    "trim": rf"(?:trim|reduce|cut){STAKES}|(?:bet|stake|risk) less|go (?:lighter|easy)",
    "lower": r"(?:lower|loosen|relax|reduce|cut)(?: the| its| your)?(?: edge)? threshold|(?:take|back|pick) more",
    "raise": r"(?:raise|tighten)(?: the| its| your)?(?: edge)? threshold|be (?:pickier|more selective)(?: about)?",
}
AMOUNT = re.compile(
    r"\b(?:(?:by|in) half|by a (?P<part>quarter|third)|(?P<way>by|to) (?P<number>\d+(?:\.\d+)?|an?|one|two) ?"
    r"(?P<unit>%|percent|points?))(?!\S)"
)


def tidy(text: str) -> str:
    """The normal form of what somebody typed, with one way to name an opponent and one to say what a club has."""
    if len(text) > MAX_LENGTH:
        raise UnclearRule(f"That is over {MAX_LENGTH} characters. Write one short phrase, such as {EXAMPLE}.")
    text = re.sub(r"\b(?:(?:playing|up) against|facing|faces?|versus|vs)\b", "against", normal(text))
    return re.sub(r"\b(their|its|whose) (bullpen|starter|lineup) is ([a-z]+)", r"with a \3 \2", text)


def market_named(text: str) -> str | None:
    """The market that a tidy text speaks of, if it does."""
    found = [(len(it[0]), name) for name in MARKETS if (it := re.search(rf"\b(?:{MARKETS[name].pattern})\b", text))]
    return max(found)[1] if found else None


def split_condition(typed: str) -> tuple[str, str]:
    """The plain words, and the condition that follows an `if`, where there is one."""
    words, *rest = re.split(r"(?i)\bif\b", typed, maxsplit=1)
    return words, "".join(rest).strip().removesuffix(".")


def read_rule(sentence: str, market: str, condition: str = "") -> Rule:
    """The rule that the sentence states for an agent in this market, for the bets that also meet the condition.

    >>> rule = read_rule("Halve the stake on home dogs", "moneyline")
    >>> rule.action, rule.amount, rule.condition
    ('trim', 0.5, ('at_home = 1', 'win_chance < 0.5'))
    """
    text = re.sub(r"^(?:(?:please|always|should|must|,) )*", "", tidy(sentence))
    said = [(found, name) for name, words in ACTIONS.items() if (found := re.match(rf"(?:{words})(?!\S)", text))]
    if not said:
        raise UnclearRule(
            "Begin with what to do: skip, trim, halve, lower the threshold or raise the threshold, "
            f"as in {EXAMPLE}. No lesson raises a stake or changes a side."
        )
    found, verb = max(said, key=lambda match: match[0].end())
    text = text[found.end() :]
    if amount := AMOUNT.search(text):
        text = text[: amount.start()] + text[amount.end() :]
    parts = _condition(" ".join(text.split()), market, _read_condition(condition, market))
    try:
        return Rule.model_validate({"condition": parts, **_action(verb, amount)})
    except ValidationError as error:
        raise UnclearRule(f"That is out of bounds: {error.errors()[0]['msg'].removeprefix('Value error, ')}.") from None


def _action(verb: str, amount: re.Match[str] | None) -> dict[str, object]:
    number = None
    if amount and amount["number"]:
        number = float({"a": 1, "an": 1, "one": 1, "two": 2}.get(amount["number"], amount["number"]))
    if verb in ("lower", "raise") and (not amount or amount["way"] == "by"):
        points = USUAL_POINTS if number is None else number
        return {"action": "threshold", "amount": round(points / 100, 6) * (-1 if verb == "lower" else 1)}
    if not amount:
        return (
            {"action": "skip"}
            if verb == "skip"
            else {"action": "trim", "amount": 0.5 if verb == "halve" else USUAL_TRIM}
        )
    if verb == "trim" and number is None:
        return {"action": "trim", "amount": {"quarter": 0.25, "third": 0.33, None: 0.5}[amount["part"]]}
    if verb == "trim" and number is not None and not amount["unit"].startswith("point"):
        return {"action": "trim", "amount": round((number if amount["way"] == "by" else 100 - number) / 100, 6)}
    raise UnclearRule(f"{amount[0]!r} does not fit. Write 'trim … by 30%' or 'lower the threshold by 1 point for …'.")


def _read_condition(condition: str, market: str | None) -> list[str]:
    try:
        check_condition(condition, market)
        return parts_of(short_names(condition)) if condition else []
    except ValueError as error:
        raise UnclearRule(f"After 'if': {error}.") from None


def _condition(text: str, market: str, written: list[str]) -> list[str]:
    phrases, unknown = find_phrases(text, market)
    own_market = "|".join([MARKETS[market].pattern, *re.findall(r"[a-z]+\??", MARKETS[market].pattern)])
    if unknown := [word for word in unknown if not re.fullmatch(own_market, word)]:
        raise UnclearRule(
            f"Can't read {' '.join(unknown)!r} for a {market.replace('_', ' ')} agent, and won't guess. "
            "`arena lab words` lists the phrases that it knows."
        )
    clauses = list(dict.fromkeys(str(part) for phrase in phrases for part in phrase.comparisons))
    clauses += [part for part in written if part not in clauses]
    if not clauses:
        raise UnclearRule(f"Name the kind of bet, as in {EXAMPLE}.")
    if len(clauses) > MAX_PARTS:
        raise UnclearRule(f"A lesson has at most {MAX_PARTS} conditions. Leave some out.")
    if not can_all_hold(clauses):
        raise UnclearRule("No bet can meet all of those conditions at once. Propose a lesson for each.")
    for before, after in pairwise(phrases):
        if _is_a_list(before, text[before.end : after.start].split(), after):
            raise UnclearRule(
                f"Is {before.words!r} and {after.words!r} one kind of bet, or two? "
                "Join them with 'with' or 'against', or propose a lesson for each."
            )
    return clauses


def _is_a_list(before: Phrase, between: Sequence[str], after: Phrase) -> bool:
    """Whether the second phrase could start another kind of bet, or could belong to the first one's "against"."""
    if not {"and", ","} & set(between):
        return False
    if "and" in between and not before.words.startswith(("with ", "against ")) and _is_setting(before, after):
        return True
    opening = [*between[max(i for i, word in enumerate(between) if word in ("and", ",")) + 1 :], *after.words.split()]
    if opening[0] in ("with", "against", "in", "at", "after", "when", "behind", "early", "late") or opening[:2] == [
        "on",
        "a",
    ]:
        return False
    is_had = after.comparisons[0].column.startswith("own_") and after.comparisons[0].column != "own_club"
    return not (is_had and before.words.startswith("with "))


def _is_setting(*phrases: Phrase) -> bool:
    """As in "in April and in cold weather", which may well mean either."""
    return not any(phrase.comparisons[0].column.startswith(("own_", "opp_")) for phrase in phrases)


def can_all_hold(parts: Sequence[str]) -> bool:
    """False where plain comparisons contradict each other."""
    clauses = list(filter(None, map(as_comparison, parts)))
    for column in {part.column for part in clauses}:
        own = [part for part in clauses if part.column == column]
        low = max(
            [
                math.nextafter(c.value, math.inf) if c.comparison == ">" else c.value
                for c in own
                if c.comparison[0] != "<"
            ],
            default=-math.inf,
        )
        high = min(
            [
                math.nextafter(c.value, -math.inf) if c.comparison == "<" else c.value
                for c in own
                if c.comparison[0] != ">"
            ],
            default=math.inf,
        )
        if low > high:
            return False
    return True


def segments_asked(question: str) -> tuple[str | None, list[str]]:
    """The market and the kinds of bet that a search names. Other words are left to the search by meaning.

    Where a word could turn a phrase round, or make it one of several, none is taken.
    """
    words, condition = split_condition(question)
    # In a search, an `if` may be plain English.
    if re.search("[<>=_]", condition):
        market, segments = segments_asked(words)
        return market, list(dict.fromkeys([*segments, *_read_condition(condition, market)]))
    text = tidy(question).replace("home run", "homer")
    market = market_named(text)
    try:
        phrases, unknown = find_phrases(text, market or "moneyline")
    except UnclearRule:
        return market, []
    clauses = list(dict.fromkeys(str(part) for phrase in phrases for part in phrase.comparisons))
    is_turned = any(re.fullmatch(r"or|no|not|non|never|without|except|but|against|\w+n't", word) for word in unknown)
    return market, [] if is_turned or not can_all_hold(clauses) else clauses
