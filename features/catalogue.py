"""Every feature with its meaning, gathered from the modules that work them out."""

from dataclasses import dataclass

from features.groups import bullpen, environment, form, lineup, matchup, starter, travel


@dataclass(frozen=True)
class Feature:
    name: str
    meaning: str
    group: str


_SIDED = {
    "matchup": matchup.SIDED,
    "club": form.SIDED,
    "starter": starter.SIDED,
    "bullpen": bullpen.SIDED,
    "lineup": lineup.SIDED,
    "travel": travel.SIDED,
}

# Each of these is two features, `home_` and `away_`.
SIDED_NAMES = [name for meanings in _SIDED.values() for name in meanings]
SHARED_NAMES = list(environment.SHARED)

FEATURES = [
    Feature(f"{side}_{name}", f"{meaning} ({side} club)", group)
    for group, meanings in _SIDED.items()
    for name, meaning in meanings.items()
    for side in ("home", "away")
] + [Feature(name, meaning, "conditions") for name, meaning in environment.SHARED.items()]
FEATURE_NAMES = [feature.name for feature in FEATURES]
