"""Walk-forward forecasts: features and fits, stored under digests of their inputs.

Public names: `walk_forward.forecast`, `walk_forward.season_forecasts`, `fits.fit_for`, `market_view.with_market_view`,
`beliefs.update_beliefs`, `my_columns.with_my_columns`, `reasons.reasons`.
"""
