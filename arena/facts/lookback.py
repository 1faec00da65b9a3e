"""How many seasons of facts a forecast rests on."""

from datetime import date

from features.build import LOOKBACK_SEASONS
from models.refits import TRAINING_SEASONS, refit_date


def lookback(season: int) -> list[int]:
    """The seasons whose facts a season's features are built from."""
    return list(range(season - LOOKBACK_SEASONS, season + 1))


def seasons_needed(day: date) -> list[int]:
    """Every season whose facts reach a forecast of that day."""
    return list(range(lookback(refit_date(day).year - TRAINING_SEASONS)[0], day.year + 1))
