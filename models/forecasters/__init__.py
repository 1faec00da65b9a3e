"""Sources of probabilities, a file or folder each. `models.forecaster` says what one declares.

Public names: `house`, `market`, `elo`, `market_memory`.
"""
