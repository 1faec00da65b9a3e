"""When forecasters are fitted, and on how much. The dates are fixed so that live days and backtests share fits."""

from datetime import date

REFIT_MONTHS = (1, 7)  # on the first of each
TRAINING_SEASONS = 7  # before the one being played
MIN_TRAINING_GAMES = 300


def refit_date(day: date) -> date:
    """The latest refit on or before the day."""
    return date(day.year, max(month for month in REFIT_MONTHS if month <= day.month), 1)
