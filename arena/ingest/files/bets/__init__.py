"""People's records of their own bets: an Action Network export, a Pikkit export or a spreadsheet.

Public names: `columns.holds_bets`, `reader.read_bets`.
"""
