"""What drove logged decisions, worked out from the stored inputs and fit of the forecast that each one used."""

from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from psycopg.rows import dict_row

from agents.definition import Agent
from agents.explain.drivers import Driver, Setting, driver, net_of_each_other, weather
from agents.explain.figures import PriceText, american
from agents.explain.why import chooses_by_weather, measure_of, uses_its_model, why
from arena.db.connection import Connection
from features.catalogue import FEATURE_NAMES
from features.parks import PARKS
from models.forecaster import HOUSE
from models.markets.declared import MARKETS

SIDES = ("home", "away")
STARTER = """
    LEFT JOIN LATERAL (
        SELECT s.player AS {0}_id, named.player AS {0}_mlb_id, name AS {0}_starter FROM starters s
        LEFT JOIN LATERAL (SELECT * FROM players WHERE s.player IN (player, retrosheet_id) LIMIT 1) named ON true
        WHERE s.game_id = p.game_id AND is_home = {1} AND known_at <= predicted_at ORDER BY known_at DESC LIMIT 1
    ) {0}_side ON true"""
# A fit on other features than today's can't be asked again.
FORECASTS = f"""
    SELECT game_id, decision_window, home, away, park, fit_key, inputs, home_side.*, away_side.*
    FROM unnest(%s::text[], %s::text[]) asked (game_id, decision_window)
    JOIN predictions p USING (game_id, decision_window) JOIN games USING (game_id) JOIN fits USING (fit_key)
    {STARTER.format("home", "true")} {STARTER.format("away", "false")}
    WHERE run = %s AND feature_names = %s::text[] ORDER BY fit_key"""


def reasons(conn: Connection, run: str, rows: pd.DataFrame, price_text: PriceText = american) -> list[str]:
    """`why` for each of a run's rows of `decision_log`."""
    agents = rules_of(conn, rows)
    asked = rows.assign(model_probability=rows["model_probability"].where(rows["decision"] == "pick"))
    found = drivers_of(conn, run, asked, agents)
    return [why(*each, price_text) for each in zip(agents, rows.itertuples(), found, strict=True)]


def rules_of(conn: Connection, rows: pd.DataFrame) -> list[Agent]:
    """Each row's agent, as it was when it decided."""
    query = "SELECT agent, version, definition FROM agent_versions WHERE agent = ANY(%s::text[])"
    stored = conn.execute(query, [rows["agent"].unique().tolist()])
    agents = {(name, version): Agent.as_stored(definition) for name, version, definition in stored}
    return [agents.get(key) or Agent.as_stored({}) for key in zip(rows["agent"], rows["agent_version"], strict=True)]


def drivers_of(conn: Connection, run: str, rows: pd.DataFrame, agents: list[Agent]) -> list[list[Driver]]:
    """For each row, the largest effect first; none where the shared model played no part.

    The weather comes last, for an agent whose rules choose games by it.
    """
    bets: list[Any] = list(rows.itertuples())
    shared = np.array([agent.forecaster == HOUSE for agent in agents], bool)
    shared &= rows["model_probability"].notna().to_numpy()
    used = shared & np.array([uses_its_model(agent, row) for agent, row in zip(agents, bets, strict=True)], bool)
    outdoors = shared & np.array([chooses_by_weather(agent) for agent in agents], bool)
    turns = _turns(conn, run, rows.loc[used | outdoors, ["game_id", "decision_window"]].drop_duplicates())
    found: list[list[Driver]] = [[] for _ in bets]
    for its, row, is_used, is_outdoors in zip(found, bets, used, outdoors, strict=True):
        if turn := turns.get((row.game_id, row.decision_window)):
            its += _drivers(row, *turn) if is_used else []
            its += [weather(turn[1])] if is_outdoors else []
    return found


def _turns(conn: Connection, run: str, asked: pd.DataFrame) -> dict[tuple[str, str], tuple[Any, Setting, Any]]:
    if asked.empty:
        return {}
    # Imported here, as XGBoost is slow to load and most commands never need it.
    from models.forecasters.house.effects import PARTS, effects
    from models.forecasters.house.ensemble import Ensemble

    turns = {}
    stored = conn.cursor(row_factory=dict_row).execute(FORECASTS, [*asked.to_dict("list").values(), run, FEATURE_NAMES])
    for key, its in groupby(stored.fetchall(), itemgetter("fit_key")):
        games = list(its)
        [(model,)] = conn.execute("SELECT model FROM fits WHERE fit_key = %s", [key], binary=True)
        ensemble = Ensemble.from_bytes(model)
        found = effects(ensemble, pd.DataFrame([game["inputs"] for game in games], columns=FEATURE_NAMES))
        average = dict(zip(FEATURE_NAMES, ensemble.centre.tolist(), strict=True))
        for place, game in enumerate(games):
            setting = Setting(
                dict(zip(FEATURE_NAMES, game["inputs"], strict=True)),
                average,
                {side: game[side] for side in SIDES},
                {side: game[f"{side}_starter"] for side in SIDES},
                PARKS[game["park"]].name if game["park"] in PARKS else "",
            )
            by_part = {name: dict(zip(PARTS, values[place].tolist(), strict=True)) for name, values in found.items()}
            turns[game["game_id"], game["decision_window"]] = game, setting, by_part
    return turns


def _drivers(row: Any, game: Any, setting: Setting, effects: dict[str, dict[str, float]]) -> list[Driver]:
    measure = measure_of(row.market)
    forecast = "win" if measure == "win" else "total"
    if MARKETS[row.market].subject:
        whose = [side for side in SIDES if row.subject in (game[side], game[f"{side}_id"], game[f"{side}_mlb_id"])]
        if not whose:
            return []
        forecast = f"{whose[0]}_{measure}"
    sign = -1 if row.side == "away" else 1
    moved = net_of_each_other(effects[forecast]) if measure == "win" else effects[forecast]
    found = [
        driver(part, sign * effect, measure, row.side, setting) for part, effect in moved.items() if abs(effect) > 0
    ]
    return sorted(found, key=lambda it: -abs(it.effect))
