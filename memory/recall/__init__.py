"""Recall: finding the settled bets that are most like this one.

Public names: `similar.recall_stored`, `similar.recall_in_memory`, `situations.situation_vectors`,
`precedents.games_like`, `embeddings.likeness`.
"""
