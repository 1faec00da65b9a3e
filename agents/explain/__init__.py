"""Agents, decisions and figures in words, the same in the log, the terminal and the pages.

Public names: `records.decision_rows`, `describe.rules_in_words`, `bets.bet_in_words`, `why.why`,
`rationales.retold`, `filters.filter_in_words`, `skips.reason_in_words`, `figures`, `terms`.
"""
