"""Playing games into the log: the live day and the backtest, and the steps that they share.

Public names: `day`, `exchange`, `backtest.run_backtest`, `backtest.load_board`, `turns.make_board`,
`settlement.settle`, `joiners.join`, `snapshot.Snapshot`.
"""
