"""The features themselves, a module a group. Each is added beside its one-line meaning.

Public names: `starter`, `bullpen`, `lineup`, `matchup`, `form`, `travel`, `environment`, `weather`.
"""
