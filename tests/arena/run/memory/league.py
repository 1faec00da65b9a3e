"""A light simulated league for the lab: boards drawn directly, and played through the real offers, engine and closes.

The model has no skill, so every kind of bet loses just the vig against the close and no lesson is true. A planted
blind spot makes one kind of side worse than the opening price and the model know; the close knows. To tempt a careless
gate, the vig changes from season to season and each day's lines drift together.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from agents.conditions import all_hold
from agents.definition import Agent
from agents.engine.bankroll import Bankrolls
from agents.engine.board import Board
from agents.engine.columns import AWAY, HOME, game_columns, game_traits
from agents.engine.placing import decide
from agents.engine.season import play
from agents.explain.records import decision_rows
from arena.run.memory.live import review_live
from arena.run.memory.steps import live_advice, record_backtest, record_live, record_situations
from arena.run.settlement import outcomes
from features.clubs import CLUBS
from memory.adviser import BacktestAdviser
from memory.frames import copy_frame
from memory.lessons.review import LessonBook
from memory.log import add_decisions, add_outcomes
from models.markets.offers import offers

ROAD, UNDERDOG = "at_home = 0", "win_chance < 0.5"
TIRED_BULLPEN = "own_bullpen_tired >= 0.28"
GAMES_A_DAY = 15
# Means and spreads as in 2012-19.
CLUB_FEATURES = {
    "rating": (0, 0.47),
    "recent_run_margin": (0, 0.54),
    "streak": (0, 2.5),
    "starter_runs": (0.45, 0.48),
    "starter_rest_days": (6, 1.5),
    "bullpen_runs": (0.06, 0.19),
    "bullpen_tired_share": (0.147, 0.153),
    "lineup_runs": (-0.09, 0.31),
    "travel_km": (400, 700),
}
SHARED_FEATURES = {"temperature_c": (23, 6), "wind_out_kph": (2, 9), "park_runs": (0, 0.29)}
NO_NEWS_OR_VIEW = {
    **{"has_started": False, "contributions": "[]", "starters_announced": True, "last_game_missing": False},
    **{"news_action": "silent", "news_hurts": None, "news_multiplier": 1.0, "news_reason": ""},
    **{"trust_moneyline": 0.5, "trust_run_line": 0.5, "trust_total": 0.5},
    **{"close_mean": np.nan, "close_spread": np.nan, "belief_has_skill": False},
}


def learner(name, **fields):
    return Agent.model_validate({"name": name, "memory": True, "trust": 1.0, "stake": 4.0} | fields)


# They make about seven, five and three bets a day.
LEARNERS = [
    learner("bold", min_edge=0.01),
    learner("steady", min_edge=0.03),
    learner("picky", trust=0.7, min_edge=0.02),
]


@dataclass(frozen=True)
class League:
    board: Board
    results: pd.DataFrame
    quotes: pd.DataFrame

    def play(self, agents=LEARNERS):
        """The adviser after the last day, and the decisions."""
        adviser = BacktestAdviser(agents, self.board, self.quotes, self.results, LessonBook())
        return adviser, play(agents, self.board, self.results, adviser)

    def with_other_closes_from(self, day):
        """The same league until that day. From then on every close, and every score, goes the other way."""
        later = self.results.loc[self.results["game_date"] >= day, "game_id"]
        quotes, results = self.quotes.copy(), self.results.copy()
        closes, games = quotes["game_id"].isin(later) & (quotes["stamp"] == "late"), results["game_id"].isin(later)
        quotes.loc[closes, ["first_price", "second_price"]] = quotes.loc[closes, ["second_price", "first_price"]].values
        results.loc[games, ["home_runs", "away_runs"]] = results.loc[games, ["away_runs", "home_runs"]].values
        return replace(self, quotes=quotes, results=results)

    def store_facts(self, conn):
        games = self.results.drop(columns="result_known_at")
        copy_frame(conn, "games", games.assign(**{day: games[day].dt.date for day in ("game_date", "ended_on")}))
        copy_frame(conn, "quotes", self.quotes)

    def log_backtest(self, arena, run, agents=LEARNERS):
        """As `arena backtest` does, but for the forecasts. The facts must be stored."""
        adviser, decisions = self.play(agents)
        rows = decision_rows(agents, self.board, decisions, adviser.advice)
        rows = rows.join(outcomes(arena, rows, self.results, self.quotes))
        rows["settled_at"] = rows["game_id"].map(self.results.set_index("game_id")["result_known_at"])
        with arena.conn.transaction():
            arena.conn.execute("INSERT INTO runs (run) VALUES (%s)", [run])
            add_decisions(arena.conn, run, rows, {agent.name: 1 for agent in agents})
            record_situations(arena.conn, run, self.board, rows["turn"].unique())
            record_backtest(arena.conn, run, adviser, rows)
        return adviser

    def play_live(self, arena, days, agents=LEARNERS):
        """Each day's settling, lab and decision round, but for the forecasts. The facts must be stored."""
        bets = self.board.offer_bets().assign(stake_cents=0, decided_at=self.board.turns["moment"].iloc[0])
        graded = bets[["game_id", "side"]].join(outcomes(arena, bets, self.results, self.quotes))
        graded, rows = graded.drop_duplicates(["game_id", "side"]), None
        for turns in days:
            board = self.board.part(turns)
            arena.settings.arena_now = board.turns["moment"].iloc[0].to_pydatetime()
            if rows is not None:
                add_outcomes(arena.conn, rows[["agent", "game_id", "side"]].merge(graded), arena.now())
            review_live(arena)
            advice, undecided = live_advice(arena, agents, board), np.ones((len(agents), len(board.turns)), bool)
            rows = decision_rows(
                agents, board, decide(agents, board, Bankrolls.fresh(len(agents)), undecided, advice), advice
            )
            with arena.conn.transaction():
                add_decisions(arena.conn, "live", rows, {agent.name: 1 for agent in agents})
                record_live(arena, agents, board, advice, rows)


def draw_league(seed, seasons=3, days=162, blind_spot=(), cost=0.03, windows=("morning",)):
    """`blind_spot` is some clauses, and `cost` about how much CLV a bet on such a side loses beyond the vig."""
    rng = np.random.default_rng(seed)
    games = _schedule(rng, seasons, days)
    count, day = len(games), np.arange(len(games)) // GAMES_A_DAY
    spreads = {f"{side}_{name}": spread for side in ("home", "away") for name, spread in CLUB_FEATURES.items()}
    features = pd.DataFrame({name: rng.normal(*spread, count) for name, spread in (spreads | SHARED_FEATURES).items()})
    features = features.assign(night_game=games["is_night"]).astype("float32")

    edge = (features["home_rating"] - features["away_rating"]) + (
        features["away_starter_runs"] - features["home_starter_runs"]
    )
    opening = np.clip(0.54 + 0.07 * edge.to_numpy(float) + rng.normal(0, 0.04, count), 0.25, 0.75)
    forecast = {
        "home_win_probability": opening + rng.normal(0, 0.035, count),
        "expected_total": rng.normal(8.7, 0.8, count),
    }
    truth = opening + rng.normal(0, 0.023, count) + rng.normal(0, 0.005, day[-1] + 1)[day]
    if blind_spot:
        traits = game_traits(games.assign(**forecast).join(features), opening, np.full(count, np.nan))
        home, away = (all_hold(blind_spot, game_columns(traits, np.full(count, side)).get) for side in (HOME, AWAY))
        truth += cost * (away * (1 - opening) - home * opening)
    home_won = rng.random(count) < truth
    games = games.assign(home_runs=np.where(home_won, 5, 3), away_runs=4)

    moments = {
        "morning": games["starts_at"] - pd.Timedelta(hours=8),
        "late": games["starts_at"] - pd.Timedelta(minutes=15),
    }
    vig = 1 + rng.uniform(0.02, 0.045, seasons)[day // days]
    quotes = pd.concat(
        games[["game_id"]].assign(
            **{"book": "draftkings", "market": "moneyline", "line": np.nan, "stamp": stamp, "source": "simulated"},
            **{"first_price": 1 / (chance * vig), "second_price": 1 / ((1 - chance) * vig)},
            **{"known_at": moments[window], "quoted_at": moments[window]},
        )
        for window, stamp, chance in (("morning", "fetched", opening), ("late", "late", truth))
    ).reset_index(drop=True)
    kept = ["game_id", "season", "game_date", "home", "away", "scheduled_innings", "starts_at"]
    turns = pd.concat(games[kept].assign(window=window, moment=moments[window], **forecast) for window in windows)
    turns = turns.sort_values(["moment", "game_id"]).assign(**NO_NEWS_OR_VIEW)
    features, turns = features.loc[turns.index], turns.reset_index(drop=True)
    turns["starter_changed_at"] = pd.Series(pd.NaT, turns.index, "datetime64[us, UTC]")
    return League(Board.build(turns, offers(turns, quotes, "draftkings"), features), games, quotes)


def _schedule(rng, seasons, days):
    dates = np.concatenate([pd.date_range(f"{2021 + n}-04-01", periods=days, unit="us") for n in range(seasons)])
    clubs = rng.permuted(np.tile(list(CLUBS), (len(dates), 1)), axis=1).reshape(-1, 2)
    games = pd.DataFrame({"game_date": np.repeat(dates, GAMES_A_DAY), "home": clubs[:, 0], "away": clubs[:, 1]})
    midnight = games["game_date"].dt.tz_localize("UTC")
    return games.assign(
        game_id=games["game_date"].dt.strftime("%Y-%m-%d") + "-" + games["away"] + "-" + games["home"] + "-1",
        season=games["game_date"].dt.year,
        starts_at=midnight + pd.Timedelta(hours=23),
        result_known_at=midnight + pd.Timedelta(hours=34),
        ended_on=games["game_date"],
        is_night=rng.random(len(games)) < 0.67,
        **{"game_number": 1, "scheduled_innings": 9, "innings": 9, "status": "final", "is_shortened": False},
    )
