"""A run's memory steps. The lab reads the log, proposes lessons and makes them prove themselves; it never bets.

Public names: `steps.live_advice`, `steps.record_live`, `steps.record_backtest`, `steps.run_lab`, `owner.propose`,
`search.recall`, `regrets.regrets`.
"""
