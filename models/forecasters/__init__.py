"""Sources of probabilities.

Public names: `house`.
"""
