"""A backtest: past seasons played through the same turns, engine and settlement as a live day."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from agents.definition import Agent
from agents.engine.board import Board
from agents.engine.reasons import UNDECIDED
from agents.engine.season import play
from agents.explain.records import decision_rows
from arena.context import Arena
from arena.db.season_sums import sum_seasons
from arena.errors import ArenaError
from arena.facts.imported_forecasts import read_imported
from arena.facts.lookback import lookback
from arena.facts.reader import read_facts, read_games, read_many_quotes, read_starters
from arena.forecasts.beliefs import log_beliefs
from arena.forecasts.cache import digest, quotes_digest
from arena.forecasts.code_digest import code_digest
from arena.forecasts.walk_forward import played_forecasts
from arena.ingest.downloads.loaded import without_box_scores
from arena.roster.entrants import current_roster
from arena.roster.filters import tables_named
from arena.run.boards import keep_board
from arena.run.forecasters import log_other_forecasts, with_forecasters
from arena.run.memory.steps import record_backtest, record_situations
from arena.run.news.signals import backtest_signals, store_backtest_signals
from arena.run.own_turns import playing, with_own_turns
from arena.run.replaying import drop_agents, note_played, played_before, rules_digests, turns_decided, unchanged
from arena.run.settlement import outcomes
from arena.run.turns import make_turns, stored_board
from arena.seasons import name_seasons
from features.catalogue import FEATURE_NAMES
from features.facts import OVER_AFTER
from features.mine import is_mine
from memory.adviser import BacktestAdviser
from memory.lessons.review import LessonBook, learns
from memory.log import EXCHANGE, LIVE, TRACKED, add_decisions, add_predictions, agent_versions
from models.arrays import among
from models.forecaster import forecaster_named
from models.markets.offers import forget_judged
from models.markets.packed import Quotes, listed

RUN_NAME = re.compile(r"\w[\w .-]{0,59}")
ROWS_AT_ONCE = 50_000


@dataclass(frozen=True)
class History:
    """Past seasons, ready for any agents to play. `forecasts` and `signals` are aligned with `board.of_games()`."""

    board: Board
    results: pd.DataFrame
    quotes: Quotes
    signals: pd.DataFrame
    forecasts: pd.DataFrame
    starters: Callable[[], pd.DataFrame]
    at_open: bool = False

    @property
    def seasons(self) -> list[int]:
        return sorted(self.board.turns["season"].unique().tolist())


def load_board(arena: Arena, seasons: Sequence[int], at_open: bool = False, agents: Sequence[Agent] = ()) -> History:
    """Those of the seasons that have games and prices. It says which it leaves out, and refuses if that is all.

    `at_open` is the what-if in which an archive's opening prices are on offer in the morning. The board has the
    forecasters of these agents, or else of the roster.
    """
    results = read_games(arena.conn, arena.now(), seasons=seasons)
    quotes = read_many_quotes(arena.conn, arena.now(), seasons=seasons, with_opens=at_open)
    playable = playable_seasons(arena, seasons, results, quotes)
    if at_open and not (listed(quotes)["stamp"] == "morning").any():
        arena.reporter.say(f"There are no opening prices for {name_seasons(playable)}, so `--at open` changes no bet.")
    if bare := name_seasons(without_box_scores(arena.conn, range(lookback(playable[0])[0], playable[-1] + 1))):
        arena.reporter.say(
            f"The games of {bare} lack box scores, so the model knows no starter or lineup from them."
            f" Run `arena fetch --seasons {bare}`."
        )
    forecasts = [played_forecasts(arena, season, quotes) for season in arena.reporter.track(playable, "Forecasting")]
    if blind := [
        year for year, made in zip(playable, forecasts, strict=True) if made["home_win_probability"].isna().all()
    ]:
        trouble = f"Too few games come before {name_seasons(blind)} to train the model."
        trouble += f" Run `arena fetch --seasons {blind[0] - 4}-{blind[0] - 1}`."
        if blind == playable:
            raise ArenaError(trouble)
        arena.reporter.say(trouble)
    joined = pd.concat(forecasts, ignore_index=True)
    turns = make_turns(arena, joined)
    signals = backtest_signals(arena, turns, lambda season: read_facts(arena.conn, lookback(season), arena.now()))

    def answers(name: str) -> pd.DataFrame:
        return pd.concat([played_forecasts(arena, season, quotes, name) for season in playable], ignore_index=True)

    board = stored_board(arena, turns, joined, signals, quotes)
    agents = agents or current_roster(arena)
    board = with_forecasters(arena, board, playing(agents, quotes), quotes, answers)
    starters = cache(lambda: read_starters(arena.conn, arena.now(), seasons=playable))
    has_own_turns = any(agent.has_own_turns for agent in agents)
    board = with_own_turns(board, agents, quotes, starters() if has_own_turns else pd.DataFrame(), arena.settings)
    forget_judged()
    return History(board, results, quotes, signals, joined, starters, at_open)


def replay(arena: Arena, history: History, agents: Sequence[Agent], with_skips: bool = True) -> pd.DataFrame:
    """Every agent's settled decisions, as the log would hold them, without logging them."""
    return _settled(arena, history, _played(history, agents, with_skips)[0])


def run_backtest(
    arena: Arena, seasons: Sequence[int], name: str, agents: Sequence[Agent], at_open: bool = False
) -> str:
    """Play the seasons into the log. An earlier run of that name is replaced all at once, or not at all."""
    if name.casefold() in (LIVE, TRACKED, EXCHANGE) or not RUN_NAME.fullmatch(name):
        raise ArenaError(
            f"Can't call a backtest {name!r}. Use up to 60 letters, digits, dots and dashes, and not 'live', "
            "'tracked' or 'exchange'."
        )
    agents = [agent for agent in agents if not agent.outside]
    history = load_board(arena, seasons, at_open, agents)
    agents = playing(agents, history.quotes)
    arena.reporter.say(f"Playing {name_seasons(history.seasons)}...")
    if lapsed := _priced_only_in_the_morning(history.board.of_games().turns):
        arena.reporter.say(f"{lapsed:,} games have no price near first pitch, so agents that bet late skip them.")
    versions = agent_versions(arena.conn, agents)
    conditions, rules = _conditions(history), rules_digests(agents, versions)
    with arena.conn.transaction(), ThreadPoolExecutor(1) as aside:
        arena.conn.execute("SELECT pg_advisory_xact_lock(hashtext('run ' || %s))", [name])
        before = played_before(arena.conn, name, conditions)
        played = unchanged(before, agents, rules)
        changed = [agent for agent in agents if agent.name not in played]
        keeps_lessons = any(learns(agent) and agent.name in played for agent in agents)
        # Playing needs no database, so Postgres works meanwhile.
        if before:
            begun = aside.submit(drop_agents, arena.conn, name, sorted(before.keys() - played.keys()), keeps_lessons)
        else:
            begun = aside.submit(_begin_run, arena, name, history)
        if changed or not before:
            rows, adviser = _played(history, changed)
            begun.result()
            rows = _settled(arena, history, rows)
            is_coded = rows["agent"].isin([agent.name for agent in changed if agent.strategy])
            rows.loc[is_coded, "rationale"] = rows.loc[is_coded, "rationale"].map(arena.settings.without_keys)
            _log(arena, name, rows, versions)
            record_backtest(arena.conn, name, adviser, rows)
            played |= note_played(arena.conn, name, conditions, {a.name: rules[a.name] for a in changed}, rows)
        begun.result()
        if not np.array_equal(turns := turns_decided(played), turns_decided(before)):
            record_situations(arena.conn, name, history.board, turns)
        arena.conn.execute(
            "UPDATE runs SET (created_at, self_reported_agents) = (clock_timestamp(), %s) WHERE run = %s",
            [_self_reported(arena, history, agents), name],
        )
    # Frees the replaced rows' space for the next, and tells the planner about the new ones.
    arena.conn.execute(f"VACUUM (ANALYZE {not before}, SKIP_LOCKED) decisions, predictions")
    sum_seasons(arena.conn)
    decisions, games = sum(len(it.turns) for it in played.values()), len(set(history.board.column("game_id")[turns]))
    return f"Logged {decisions:,} decisions on {games:,} games as the run {name!r}."


def delete_backtest(arena: Arena, name: str) -> None:
    if name == LIVE:
        raise ArenaError("The live run is only added to, and can't be deleted.")
    if not arena.conn.execute("DELETE FROM runs WHERE run = %s", [name]).rowcount:
        raise ArenaError(f"There is no run called {name!r}.")


def _priced_only_in_the_morning(turns: pd.DataFrame) -> int:
    priced = turns[turns["home_price_probability"].notna()]
    return int((~among(priced["game_id"], priced.loc[priced["window"] == "late", "game_id"])).sum())


def _conditions(history: History) -> str:
    """A digest of all that a run's rows are made from, but for its agents."""
    board = history.board
    # A turn's other features are those of a forecast.
    from_tables = board.features.drop(columns=list(FEATURE_NAMES))
    frames = board.turns, board.offers, from_tables, history.results, history.forecasts, history.starters()
    judged = history.signals["news_judgement"].dropna().to_dict()
    return digest(code_digest(__name__), history.at_open, quotes_digest(history.quotes, *frames), judged)


def _begin_run(arena: Arena, name: str, history: History) -> None:
    """Replace the run with all of it but the agents' decisions."""
    arena.conn.execute("DELETE FROM runs WHERE run = %s", [name])
    arena.conn.execute(
        "INSERT INTO runs (run, seasons, on_archives) VALUES (%s, %s, %s)", [name, history.seasons, history.at_open]
    )
    add_predictions(arena.conn, name, history.forecasts)
    board = history.board.of_games()
    log_other_forecasts(arena.conn, name, board)
    store_backtest_signals(arena.conn, name, board.turns, history.signals)
    log_beliefs(arena, name, board.turns, history.quotes)
    keep_board(arena.conn, name, board)


def _log(arena: Arena, name: str, rows: pd.DataFrame, versions: dict[str, int]) -> None:
    """A stretch of turns at a time, and in it agent by agent, so that replacing one agent touches few pages."""
    for first in range(0, len(rows), ROWS_AT_ONCE):
        some = rows.iloc[first : first + ROWS_AT_ONCE]
        add_decisions(arena.conn, name, some.sort_values("agent", kind="stable"), versions)


def _self_reported(arena: Arena, history: History, agents: Sequence[Agent]) -> list[str]:
    """The agents that are given forecasts which were imported after first pitch, or a column of a table."""
    forecasters = {agent.forecaster for agent in agents}
    late = [f for f in forecasters if not read_imported(arena.conn, f, arena.now(), history.seasons)["in_time"].all()]
    unseen = late + [name for name in forecasters if forecaster_named(name).tables]
    has_tables = any(map(is_mine, history.board.features.columns))  # a strategy is shown them all
    return [it.name for it in agents if it.forecaster in unseen or tables_named(it) or (it.strategy and has_tables)]


def _played(history: History, agents: Sequence[Agent], with_skips: bool = True) -> tuple[pd.DataFrame, BacktestAdviser]:
    # A backtest begins with no memory, and what it learns is its own.
    adviser = BacktestAdviser(agents, history.board, history.quotes, history.results, LessonBook())
    decisions = play(agents, history.board, history.results, adviser)
    if not with_skips:
        decisions.reason[~decisions.picked] = UNDECIDED
    return decision_rows(agents, history.board, decisions, adviser.advice), adviser


def _settled(arena: Arena, history: History, rows: pd.DataFrame) -> pd.DataFrame:
    games = history.results.set_index("game_id")
    over_at = games["result_known_at"].fillna(games["game_date"].dt.tz_localize("UTC") + OVER_AFTER)
    settled = outcomes(arena, rows, history.results, history.quotes)
    stays_open = rows["side"].notna() & settled["outcome"].isna()
    settled = settled.assign(settled_at=rows["game_id"].map(over_at))
    if stays_open.any():
        seasons = name_seasons(set(rows.loc[stays_open, "game_id"].map(games["season"])))
        arena.reporter.say(
            f"{stays_open.sum():,} decisions stay open, as their games lack runs by inning or a box score."
            f" Run `arena fetch --seasons {seasons}`."
        )
    return rows.join(settled[~stays_open])


def playable_seasons(arena: Arena, seasons: Sequence[int], results: pd.DataFrame, quotes: Quotes) -> list[int]:
    finished = results[results["result_known_at"] <= arena.now()]
    loaded = set(finished["season"].tolist())
    priced = set(finished.loc[among(finished["game_id"], listed(quotes)["game_id"]), "season"].tolist())
    troubles = []
    if absent := name_seasons(set(seasons) - loaded):
        troubles.append(f"No finished games are loaded for {absent}: run `arena fetch --seasons {absent}`.")
    if unpriced := name_seasons(loaded - priced):
        troubles.append(
            f"There are no prices for {unpriced}, so there is nothing to bet on: `arena import` an odds file,"
            " or `arena fetch` a season of the odds archive (2010-2021)."
        )
    if not priced:
        raise ArenaError(" ".join(troubles))
    for trouble in troubles:
        arena.reporter.say(f"Left out. {trouble}")
    return sorted(priced)
