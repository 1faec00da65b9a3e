"""Probabilities and prices: forecasters, markets and their scores. No database, network or clock.

Public names: `runs.chances`, `markets`, `forecaster.Forecaster`, `forecasters`, `own`, `evaluation`,
`contribution.contribution`, `stats`, `processes`.
"""
