"""The shared model: a calibrated ensemble that gives a win probability and an expected total, and sees no price.

Public names: `ensemble.train`, `ensemble.Ensemble`, `refits.refit_date`.
"""
