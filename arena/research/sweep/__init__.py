"""Sweeps: every combination in a grid, through the engine, without logging each decision.

Public names: `grid.read_grid`, `contest.Sweep`, `verdict.verdict`.
"""
