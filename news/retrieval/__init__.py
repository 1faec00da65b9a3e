"""Finding the few items that bear on a game.

Public names: `bundles.ArticleIndex`, `vectors.nearest`, `vectors.embed_pending`.
"""
