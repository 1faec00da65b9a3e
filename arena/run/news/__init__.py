"""A run's news step: a signal for each turn.

Public names: `signals.live_signals`, `signals.backtest_signals`.
"""
