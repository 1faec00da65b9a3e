"""A scorecard as people read it, the same in the terminal, in a notebook and on the page."""

from collections.abc import Callable, Mapping
from typing import Any

from scipy.special import expit, logit

from arena.reports.forecasts import CLOSE, ERRORS_IN_A_MARGIN, HOME_WINS, Scorecard
from arena.seasons import name_seasons
from models.contribution import FEWEST_GAMES, Contribution
from models.evaluation import MODEL

NAMES = {MODEL: "the house model", CLOSE: "the closing market"}
# Past this margin, a slope can't tell a calibrated forecast from one that is half as sure again as it should be.
WIDEST_SLOPE_MARGIN = 0.35
EXAMPLE, NEARLY = 0.6, 0.02  # a forecast, and how far what happens may lie from it

HOW_TO_READ = (
    "Log loss and Brier measure a forecast's errors, so lower is better. A gap is the house model's figure minus the "
    "row's. Accuracy is how often the likelier side won. A slope of 1 is right, and under 1 the forecasts are too "
    "sure. Bias is the mean forecast minus what happened. Every ± is a 95% interval: luck moves a figure further than "
    "that only 5 times in 100."
)
WHO_IS_WHO = (
    "The house model is the forecast that the agents share, and it sees no price. The closing market is the books' "
    "last prices before first pitch, without their margin."
)
HOW_A_BLEND_WORKS = (
    "A weight is how much the best blend of these forecasts leans on each: 0 is not at all, and 1 is wholly. The gain "
    "is the log loss that a blend saved by having it, learning only from earlier days."
)


def figure(value: float | None, error: float | None, style: str) -> str:
    """With its 95% interval, where it has a standard error."""
    if value is None:
        return ""
    spread = "" if error is None else f" ±{ERRORS_IN_A_MARGIN * error:{style.lstrip('+')}}"
    return f"{value:{style.replace('.', 'z.')}}{spread}".replace("-", "−")


def _cell(name: str, style: str) -> Callable[[Mapping[str, Any]], str]:
    return lambda row: figure(row[name], row.get(f"{name}_error"), style)


# A heading, and its cell for a Score's fields.
CELLS_FOR_CHANCES = {
    "Log loss": _cell("log_loss", ".4f"),
    "Log loss gap": _cell("log_loss_gap", "+.4f"),
    "Brier": _cell("brier", ".4f"),
    "Brier gap": _cell("brier_gap", "+.4f"),
    "Accuracy": _cell("accuracy", ".1%"),
    "Accuracy gap": _cell("accuracy_gap", "+.1%"),
    "Slope": _cell("slope", ".2f"),
    "Bias": _cell("bias", "+.1%"),
}
CELLS_FOR_RUNS = {"RMSE": _cell("rmse", ".3f"), "RMSE gap": _cell("rmse_gap", "+.3f"), "Bias": _cell("bias", "+.2f")}


def named(who: str, opens_sentence: bool = False) -> str:
    """A user's name for a forecaster keeps its letter case."""
    return NAMES[who].capitalize() if opens_sentence and who in NAMES else NAMES.get(who, who)


def games_in_words(card: Scorecard) -> str:
    seasons = name_seasons(card.days.dt.year.unique().tolist())
    scored = f"{len(card.outcomes):,} of {card.forecast_games:,} finished games with a forecast are scored ({seasons})"
    if len(card.outcomes) == card.forecast_games:
        return f"{scored}."
    level = "were tied" if card.question == HOME_WINS else "landed on the line"
    return f"{scored}. The rest {'have no closing price or ' * (CLOSE in card.scores)}{level}."


def calibration_in_words(card: Scorecard) -> str:
    """Whether what it gives a chance of 60% happens 60% of the time."""
    who, score = named(card.own), card.scores[card.own]
    if score.slope is None or score.slope_error is None or score.bias is None or score.bias_error is None:
        return f"These games can't show whether {who} is calibrated."
    slope_margin, faults = ERRORS_IN_A_MARGIN * score.slope_error, []
    happens = expit(score.slope * logit(EXAMPLE))
    example = f"a side that it gives {EXAMPLE:.0%} wins about {happens:.0%} of the time"
    is_near = bool(max(abs(happens - EXAMPLE), abs(score.bias)) < NEARLY)
    if abs(score.slope - 1) > slope_margin:
        faults.append(f"it is {'a little ' * is_near}too {'sure' if score.slope < 1 else 'cautious'}, and {example}")
    if abs(score.bias) > ERRORS_IN_A_MARGIN * score.bias_error:
        side = "home clubs" if card.question == HOME_WINS else "overs"
        faults.append(f"it rates {side} {100 * abs(score.bias):.1f} points too {'high' if score.bias > 0 else 'low'}")
    if faults:
        return f"{named(card.own, True)} is {'nearly' if is_near else 'not'} calibrated: {'; '.join(faults)}."
    if slope_margin > WIDEST_SLOPE_MARGIN:
        return f"It takes more games to tell whether {who} is calibrated. So far it is not off by more than luck."
    return f"{named(card.own, True)} is calibrated, to within luck: {example}."


def blend_figures(card: Scorecard) -> dict[str, str]:
    """Each weight and the gain, under their labels."""
    if not (added := card.contribution):
        return {}
    weights = {card.own: (added.weight, added.weight_error), **added.rivals}
    figures = {f"Weight of {named(who)}": figure(*weight, ".2f") for who, weight in weights.items()}
    return figures | {f"Log loss gained by {named(card.own)}": figure(added.gain, added.gain_error, "+.4f")}


def caveats(card: Scorecard) -> list[str]:
    notes = []
    if card.self_reported:
        notes.append(
            f"{card.self_reported:,} of these {len(card.outcomes):,} forecasts are self-reported: they were read after "
            "first pitch, so nothing shows that they were made before it."
        )
    if card.tried > 1:
        notes.append(
            f"{card.tried:,} different sets of forecasts have been scored on these seasons, so the verdict asks for "
            "more than the intervals do."
        )
    if card.in_time:
        notes.append(f"Counting only those read in time: {_verdict(card, card.in_time)}")
    return notes


def verdict_in_words(card: Scorecard) -> str:
    if not card.contribution:
        return "These games have no closing prices, so the house model can't be set against the market."
    return _verdict(card, card.contribution)


def _verdict(card: Scorecard, added: Contribution) -> str:
    who, rivals = named(card.own, True), " and ".join(map(named, added.rivals))
    about = "who wins" if card.question == HOME_WINS else "totals"
    match added.verdict:
        case "too good to be true":
            return (
                f"{who} is too good to be true on {about}, which points to a leak: no honest forecast gains so much on "
                f"{rivals}, so look for an input that was known only after first pitch."
            )
        case "too few games":
            return f"It takes {FEWEST_GAMES} games to begin to tell what {named(card.own)} adds on {about}."
        case "adds":
            return f"{who} adds something to {rivals} on {about}: more than luck explains in {added.games:,} games."
    return f"{who} adds nothing to {rivals} on {about}, as far as {added.games:,} games can tell."
