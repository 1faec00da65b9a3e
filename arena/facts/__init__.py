"""The tables of facts: the one way to read them, and the ways to add to them.

Public names: `reader.read_facts`, `reader.read_games`, `reader.read_quotes`, `games.store_games`,
`box_scores.store_box_scores`, `box_scores.BoxScoreWriter`, `quotes.store_quotes`, `pregame`, `my_tables.read_my_table`.
"""
