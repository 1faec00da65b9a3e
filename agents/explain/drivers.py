"""The parts of a game as a fan would name them, each with what it did to the model's forecast.

Words are chosen from the inputs, and only words that agree with the effect: a wild starter is never given as a reason
to back his club. A part whose inputs tell no such story has its plain name, and is not cited as a reason.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from features.clubs import CLUBS
from features.parks import KPH_PER_MPH

Measure = Literal["win", "runs", "strikeouts"]


class Driver(NamedTuple):
    """`effect` is on the backed club's chance, or on the count that may go over."""

    part: str
    words: str
    effect: float
    is_told: bool = True


class Setting(NamedTuple):
    """A game as the model saw it, beside the mean game that it was trained on."""

    inputs: Mapping[str, float]
    average: Mapping[str, float]
    clubs: Mapping[str, str]  # by side, as are the starters' names
    starters: Mapping[str, str | None]
    park: str


class Trait(NamedTuple):
    """About a fifth of clubs' games lie further than `spread` from the average, each way that has words.

    `helps` is what a high value does to its own club's chance, to the runs and to the strikeouts. `mild` are the words
    for a value within the spread.
    """

    feature: str
    spread: float
    helps: tuple[int, int, int]
    high: str
    low: str
    mild: tuple[str, str] | None = None


def _overall(feature: str, spread: float, helps: tuple[int, int, int], words: str) -> Trait:
    """`words` have a place for how good it is."""
    strong, weak, above, below = (
        words.replace("%", how) for how in ("strong", "weak", "above-average", "below-average")
    )
    if helps[0] > 0:
        return Trait(feature, spread, helps, strong, weak, (above, below))
    return Trait(feature, spread, helps, weak, strong, (below, above))


def _either(feature: str, spread: float, helps: tuple[int, int, int], start: str, high: str, low: str) -> Trait:
    return Trait(feature, spread, helps, high and f"{start} {high}", low and f"{start} {low}")


HE, BATS = "{starter}, who", "the {club} lineup, which"
WHIFFS = "strikes out a lot"
TRAITS = {
    "starter": [
        _either("starter_strikeouts", 0.03, (1, -1, 1), HE, "strikes out a lot of batters", "strikes out few batters"),
        _either("starter_walks", 0.012, (-1, 1, 0), HE, "walks a lot of batters", "walks few batters"),
        _either("starter_homers", 0.0035, (-1, 1, 0), HE, "gives up a lot of homers", "gives up few homers"),
        _either("starter_innings", 0.5, (1, -1, 1), HE, "pitches deep into games", "seldom lasts long"),
        _overall("starter_runs", 0.43, (-1, 1, 0), "% pitching from {starter}"),
    ],
    "bullpen": [_overall("bullpen_runs", 0.17, (-1, 1, 0), "the % {club} bullpen")],
    "tiredness": [
        Trait("bullpen_tired_share", 0.13, (-1, 1, 1), "the tired {club} bullpen", "the fresh {club} bullpen")
    ],
    "lineup": [
        _either("lineup_strikeouts", 0.016, (-1, -1, 1), BATS, WHIFFS, "seldom strikes out"),
        _either("lineup_homers", 0.0055, (1, 1, 0), BATS, "hits a lot of homers", "has little power"),
        _either("lineup_walks", 0.007, (1, 1, 0), BATS, "draws a lot of walks", "draws few walks"),
        _overall("lineup_runs", 0.3, (1, 1, 0), "the % {club} lineup"),
    ],
    "fielding": [_overall("defence_hits_in_play", 0.0037, (-1, 1, 0), "% fielding by the {club}")],
    "form": [_either("recent_run_margin", 0.45, (1, 0, 0), "the {club}, who", "are hot", "are slumping")],
    "club": [_overall("rating", 0.4, (1, 0, 0), "% results by the {club} over the past year")],
    "travel": [Trait("travel_km", 700, (-1, 0, 0), "a long trip for the {club}", "")],
    "park": [
        Trait(
            "park_runs",
            0.2,
            (0, 1, 0),
            "{park}, a hitters' park",
            "{park}, a pitchers' park",
            ("{park}, which leans to hitters", "{park}, which leans to pitchers"),
        )
    ],
}
PLAIN = {
    "starter": "{starter}",
    "bullpen": "the {club} bullpen",
    "tiredness": "the recent work of the {club} bullpen",
    "lineup": "the {club} lineup",
    "fielding": "fielding by the {club}",
    "form": "recent results by the {club}",
    "club": "results by the {club} over the past year",
    "travel": "travel and rest for the {club}",
    "park": "{park}",
    "wind": "the wind",
    "temperature": "the temperature",
}
MEASURES: tuple[Measure, ...] = ("win", "runs", "strikeouts")
OTHER = {"home": "away", "away": "home"}
WEATHER = "weather"
LIGHTEST_WIND_MPH, MARKED_DEGREES = 3, 3


def driver(part: str, effect: float, measure: Measure, backed: str, game: Setting) -> Driver:
    """`backed` is the side whose chance the effect is on; it is not read for a count."""
    side, _, kind = part.rpartition("_")
    way = effect if measure != "win" or side == backed else -effect
    if kind in TRAITS:
        words = _trait(kind, side, MEASURES.index(measure), way, game)
    else:
        words = "" if measure != "runs" else _wind(way, game) if kind == "wind" else _temperature(way, game)
    club = nickname(game.clubs.get(side, ""))
    starter = f"{name} ({game.clubs[side]})" if (name := game.starters.get(side)) else f"the {club} starter"
    names = {"club": club, "starter": starter, "park": game.park or "the park"}
    return Driver(part, (words or PLAIN[kind]).format(**names), effect, bool(words))


def net_of_each_other(effects: Mapping[str, float]) -> dict[str, float]:
    """For who wins, two good lineups are no reason either way: the better keeps the difference, and the other goes.

    Starters are left as they are, since each is worth naming.
    """
    netted = dict(effects)
    for part, effect in effects.items():
        side, _, kind = part.partition("_")
        if side in OTHER and kind != "starter" and effect * (other := effects[f"{OTHER[side]}_{kind}"]) < 0:
            netted[part] = effect + other if abs(effect) > abs(other) else 0
    return netted


def nickname(club: str) -> str:
    return CLUBS[club].nickname if club in CLUBS else club


def _spreads_out(trait: Trait, side: str, game: Setting) -> float:
    name = f"{side}_{trait.feature}" if side else trait.feature
    return (game.inputs[name] - game.average[name]) / trait.spread


def _trait(kind: str, side: str, measure: int, way: float, game: Setting) -> str:
    """The most marked of those that pull this way; failing that, how good the part is overall."""
    if kind == "starter" and game.inputs[f"{side}_starter_unknown"]:
        return ""
    pulling = [(_spreads_out(trait, side, game), trait) for trait in TRAITS[kind]]
    pulling = [(out, trait) for out, trait in pulling if out * trait.helps[measure] * way > 0]
    marked = [(out, trait) for out, trait in pulling if abs(out) >= 1 or trait.mild]
    if not marked:
        return ""
    out, trait = max(marked, key=lambda found: (not found[1].mild, abs(found[0])))
    if trait.feature == "starter_strikeouts" and out > 0 and _spreads_out(TRAITS["lineup"][0], OTHER[side], game) >= 1:
        return f"{{starter}} against a lineup that {WHIFFS}"
    high, low = trait.mild if trait.mild and abs(out) < 1 else (trait.high, trait.low)
    return high if out > 0 else low


def _is_read(game: Setting) -> bool:
    """With no forecast the model is given the park's usual weather, and under a roof that may be shut, a mixture."""
    return game.inputs["wind_out_above_usual_kph"] != 0 and game.inputs["roof_closed"] == 0


def weather(game: Setting) -> Driver:
    """The weather that the model was given, as a sentence. Its effect is in the wind's and the temperature's parts."""
    degrees = f"{game.inputs['temperature_c'] * 1.8 + 32:.0f} °F"
    out, speed = (game.inputs[name] / KPH_PER_MPH for name in ("wind_out_kph", "wind_kph"))
    if game.inputs["roof_closed"]:
        words = f"The roof {'was' if game.inputs['roof_closed'] == 1 else 'might be'} closed against the weather."
    elif not _is_read(game):
        words = f"With no weather forecast, it counted on what is usual there for the date, about {degrees}."
    elif speed < LIGHTEST_WIND_MPH:
        words = f"The weather: {degrees}, with hardly any wind."
    else:
        way = "across the field" if abs(out) <= speed / 2 else "out" if out > 0 else "in"
        words = f"The weather: {degrees}, with a wind of {speed:.0f} mph blowing {way}."
    return Driver(WEATHER, words, 0, False)


def _wind(way: float, game: Setting) -> str:
    out, speed = (game.inputs[name] / KPH_PER_MPH for name in ("wind_out_kph", "wind_kph"))
    if not _is_read(game) or game.inputs["wind_out_above_usual_kph"] * way <= 0:
        return ""
    if out * way <= 0 or abs(out) < LIGHTEST_WIND_MPH:
        return f"less wind blowing {'in' if way > 0 else 'out'} than is usual here"
    return f"a wind of {speed:.0f} mph blowing {'partly ' * (abs(out) <= speed / 2)}{'out' if out > 0 else 'in'}"


def _temperature(way: float, game: Setting) -> str:
    celsius = game.inputs["temperature_c"]
    is_marked = (celsius - game.average["temperature_c"]) * (1 if way > 0 else -1) >= MARKED_DEGREES
    if game.inputs["roof_closed"]:
        return ""
    if not _is_read(game):
        return f"the {'warm' if way > 0 else 'cool'} weather to be expected at this time of year" * is_marked
    if not is_marked:
        words = f"{'warmer' if way > 0 else 'cooler'} weather than is usual here, {celsius * 1.8 + 32:.0f} °F"
        return words * (game.inputs["temperature_above_usual_c"] * way > 0)
    feel = "hot" if celsius >= 28 else "cold" if celsius <= 15 else "warm" if way > 0 else "cool"
    return f"{feel} weather, {celsius * 1.8 + 32:.0f} °F"
