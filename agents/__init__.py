"""Agents: how one is defined, and the one engine that plays them all. No database, network or clock.

Public names: `definition.Agent`, `roster.load_roster`, `custom.Game`, `custom.Pick`, `conditions.holds`, `engine`,
`explain`, `strategies`.
"""
