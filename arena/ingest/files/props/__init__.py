"""Files of props: strikeouts, team totals, the first five innings and the first inning.

Public names: `columns.holds_props`, `reader.import_props`.
"""
