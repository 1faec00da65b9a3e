"""The parts put together as a fan would: this lineup against that starter, then that bullpen, in this park."""

import numpy as np

from features.events import HITS, PLATE_APPEARANCES_A_GAME, RUN_VALUES
from features.past import across, both

SIDED = {
    "staff_runs": "Runs a game that the starter, for his innings, and then the bullpen should cost, above average",
    "projected_runs": "Runs that the club should score in nine innings, given its lineup, the other staff and the park",
}

RUNS_PER_DEGREE = 0.016


def matchup_features(sided: dict[str, np.ndarray], shared: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    # Events foretell more than runs allowed do. The weights add up to over 1 because each part is already shrunk.
    share = sided["starter_innings"] / 9
    starter = 0.8 * sided["starter_runs"] + 0.3 * sided["starter_runs_allowed"]
    bullpen = 0.6 * sided["bullpen_runs"] + 0.3 * sided["bullpen_late_runs"] + 0.2 * sided["bullpen_runs_allowed"]
    staff = share * starter + (1 - share) * bullpen
    defence = sided["defence_hits_in_play"] * RUN_VALUES[HITS] * PLATE_APPEARANCES_A_GAME
    weather = RUNS_PER_DEGREE * shared["temperature_above_usual_c"] + shared["wind_runs"] / 2
    setting = shared["league_runs"] + (shared["park_runs"] + shared["park_event_runs"]) / 2 + weather
    offence = sided["lineup_runs"] + sided["lineup_running"] / 2
    return {"staff_runs": staff, "projected_runs": both(setting) + offence + across(staff + defence)}
