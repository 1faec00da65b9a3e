"""A module for each page, with one function: `show(visit)`. dashboard/frame.py lists them.

Public names: `leaderboard`, `today`, `agent`, `decision`, `model`, `news`, `memory`, `workshop`, `sql`, `system`.
"""
