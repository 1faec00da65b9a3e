"""The leaderboard: who is ahead, and whether that means anything.

Public names: `table.standings`, `table.verdict_in_words`, `runs.find_run`, `runs.Period`, `overlap.read_overlap`.
"""
