"""Mending a ticket: a coding command proposes a fix, and checks that it does not control dispose of it.

Public names: `reproduce.reproduce`, `attempt.repair`, `restart.Restart`.
"""
