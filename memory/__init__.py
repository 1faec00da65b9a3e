"""The decision log, and what agents take from it: recall and lessons.

Public names: `log.add_decisions`, `bets.Bets`, `advice.advise`, `adviser.BacktestAdviser`, `frames.read_frame`,
`recall`, `lessons`.
"""
