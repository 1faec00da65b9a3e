"""Finding the few items that bear on a game.

Public names: `bundles.Newsstand`, `vectors.nearest`, `vectors.embed_pending`.
"""
