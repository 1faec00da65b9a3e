"""Downloading history from its publishers.

Public names: `history.fetch_history`, `history.ensure_history`, `loaded.read_loaded`.
"""
