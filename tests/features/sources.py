"""Features in a form that two sources can be compared in."""

from dataclasses import replace

from arena.facts.lookback import lookback
from arena.facts.reader import read_facts
from features.build import build_features


def features_but_for_weather(arena, season):
    """Both windows of the season's finished games, each at the moments that its own source's start time gives."""
    facts = read_facts(arena.conn, lookback(season), arena.now())
    games = facts.games[(facts.games["season"] == season) & (facts.games["status"] == "final")]
    asks = games.melt("game_id", ["morning_at", "late_at"], "window", "moment")
    asks = asks.set_index(["game_id", "window"], drop=False).sort_index()
    return build_features(replace(facts, weather=facts.weather.iloc[:0]), asks)
