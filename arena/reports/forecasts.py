"""A forecaster against what happened, the closing market and the house: what `arena model eval` and the page show.

Both start from `games`: finished games by game_id, each with the house's forecast. Another forecaster's is beside it,
as `its_home_win_probability` and `its_expected_total`, with `self_reported`.
"""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import pandas as pd

from arena.db.connection import Connection
from arena.facts.imported_forecasts import imported_names, read_imported
from arena.facts.reader import read_quotes
from arena.reports.scorings import scored_on
from arena.reports.standings.runs import Period
from features.groups.environment import has_extra_innings_runner
from memory.frames import read_frame
from models.contribution import Contribution, contribution
from models.evaluation import MODEL, SUREST, Score, score_probabilities, shared_games
from models.forecaster import FORECASTS, HOUSE, built_in_names, is_imported, short_of_certain
from models.markets.close import CLOSING_MINUTES, closing_quotes
from models.markets.consensus import home_chances, median_books, with_opinions
from models.runs import chances
from models.stats import standard_errors_at_one_look

HOME_WINS, OVER_THE_CLOSE, OVER_A_USUAL_LINE = "home wins", "over the closing total", "over 8.5"
USUAL_LINE = 8.5
CLOSE = "close"
ERRORS_IN_A_MARGIN = standard_errors_at_one_look()  # every ± is half of a 95% interval
MOST_POINTS = 300
GAMES_A_BIN, MOST_BINS = 100, 10
LONGEST_WINDOW = 1000

# A game that had no forecast in the window is scored by its other one.
LOGGED = """
    SELECT DISTINCT ON (game_date, game_id) game_id, season, game_date, starts_at, scheduled_innings, is_postseason,
           is_shortened, home_runs, away_runs, home_win_probability, expected_total,
           min(predicted_at) FILTER (WHERE decision_window = 'morning') OVER (PARTITION BY game_id) AS morning_moment
    FROM forecast_log JOIN games USING (game_id)
    WHERE run = %(run)s AND forecaster = %(name)s AND game_date BETWEEN %(first_day)s AND %(last_day)s
      AND status = 'final'
    ORDER BY game_date, game_id, decision_window <> %(window)s
"""


@dataclass(frozen=True)
class Scorecard:
    """One question, on the games that everybody forecast. Where some have a close, only those are scored."""

    question: str
    forecaster: str
    forecast_games: int  # that are final, whether scored or not
    self_reported: int  # of the scored games
    outcomes: pd.Series
    forecasts: pd.DataFrame  # MODEL, and any of CLOSE and the forecaster
    days: pd.Series
    scores: dict[str, Score]  # by those columns' names, and the constant's
    contribution: Contribution | None  # None for the house with no close, as it has no rival then
    in_time: Contribution | None  # on the games that are not self-reported, where there are both kinds
    tried: int  # the user's forecasts that were scored on these seasons, which the verdicts allow for

    @property
    def own(self) -> str:
        """The forecaster's key in `scores`."""
        return MODEL if self.forecaster == HOUSE else self.forecaster

    def losses(self) -> pd.DataFrame:
        said = self.forecasts.clip(SUREST, 1 - SUREST)
        return -np.log(said.where(self.outcomes == 1, 1 - said, axis=0))

    def by_season(self) -> pd.DataFrame:
        return self.losses().groupby(self.days.dt.year).mean()

    @property
    def window(self) -> int:
        return min(LONGEST_WINDOW, max(len(self.outcomes) // 4, 1))

    def rolling(self) -> pd.DataFrame:
        """step, game_date, who and loss: the mean log loss over the last `window` games."""
        means = self.losses().rolling(self.window).mean().set_index(self.days).iloc[self.window - 1 :]
        every = -(-len(means) // MOST_POINTS)
        points = means.set_index(np.arange(len(means)), append=True).iloc[::every].rename_axis(["game_date", "step"])
        return points.rename_axis(columns="who").stack().rename("loss").reset_index()

    def calibration(self) -> pd.DataFrame:
        """who, forecast, happened and games for bins of equal size. Right forecasts would land from low to high."""
        count = int(np.clip(len(self.outcomes) // GAMES_A_BIN, 1, MOST_BINS))
        tables = []
        for who, said in self.forecasts.items():
            games = pd.DataFrame({"forecast": said, "happened": self.outcomes})
            bins = games.groupby((said.rank(method="first") - 1) * count // len(games))
            tables.append(bins.mean().assign(games=bins.size(), who=who))
        table = pd.concat(tables, ignore_index=True)
        margin = ERRORS_IN_A_MARGIN * np.sqrt(table.forecast * (1 - table.forecast) / table.games)
        return table.assign(low=table.forecast - margin, high=table.forecast + margin)


def run_scorecards(conn: Connection, period: Period, window: str = "morning", name: str = HOUSE) -> list[Scorecard]:
    """Of what a run logged. There are none until a forecast game is final."""
    games = logged_games(conn, period, window, name)
    return scorecards(conn, games, closing_prices(conn, games), name) if len(games) else []


def scorable_forecasters(conn: Connection, run: str) -> list[str]:
    """The house, those that the run used, and the imported ones."""
    used = conn.execute("SELECT DISTINCT forecaster FROM other_forecasts WHERE run = %s ORDER BY 1", [run])
    return list(dict.fromkeys([HOUSE, *imported_names(conn), *(name for (name,) in used)]))


def logged_games(conn: Connection, period: Period, window: str, name: str) -> pd.DataFrame:
    def logged(whose: str) -> pd.DataFrame:
        return read_frame(conn, LOGGED, vars(period) | {"window": window, "name": whose}).set_index("game_id")

    games = logged(HOUSE)
    if name == HOUSE:
        return games
    if is_imported(name):
        return beside(games, last_imported(conn, name, games) if name in imported_names(conn) else logged(name))
    return beside(games, logged(name))


def last_imported(conn: Connection, name: str, games: pd.DataFrame) -> pd.DataFrame:
    """A file knows no windows, so each game is scored by its last row."""
    rows = read_imported(conn, name, datetime.max.replace(tzinfo=UTC), games["season"].unique())
    return rows.drop_duplicates("game_id", keep="last").set_index("game_id").eval("self_reported = ~in_time")


def beside(games: pd.DataFrame, its: pd.DataFrame) -> pd.DataFrame:
    """The games with another forecaster's FORECASTS, which are by game_id."""
    its = short_of_certain(its.reindex(games.index, columns=[*FORECASTS, "self_reported"]))
    return games.join(its[FORECASTS].add_prefix("its_")).assign(self_reported=its["self_reported"].eq(True))


def closing_prices(conn: Connection, games: pd.DataFrame) -> pd.DataFrame:
    quotes = read_quotes(conn, games["starts_at"].max(), game_ids=games.index, last=CLOSING_MINUTES)
    return closing_quotes(quotes[quotes["subject"].isna()], games.reset_index())


def closing_lines(close: pd.DataFrame, market: str, games: pd.DataFrame) -> pd.DataFrame:
    """The median book's line, probability and implied total, on the games' index."""
    its = close[close["market"] == market]
    return median_books(with_opinions(its.assign(occasion=its["game_id"]))).set_index("game_id").reindex(games.index)


def scorecards(conn: Connection, games: pd.DataFrame, close: pd.DataFrame, name: str) -> list[Scorecard]:
    """Who wins, where the forecaster says. Another than the house is also scored on the total, where it gives one."""
    games = games.sort_values(["game_date", "game_id"])
    tried = 1 if name in built_in_names() else scored_on(conn, "forecasts", games["season"])
    its = games if name == HOUSE else games.dropna(subset="its_home_win_probability")
    winners = pd.DataFrame({MODEL: its["home_win_probability"], CLOSE: home_chances(close)}, its.index)
    if name != HOUSE:
        winners[name] = its["its_home_win_probability"]
    cards = [_scorecard(HOME_WINS, name, its, above(its["home_runs"] - its["away_runs"], 0), winners, tried)]
    # A game that was called early voids its total.
    if name != HOUSE and len(its := games[games["its_expected_total"].notna() & ~games["is_shortened"]]):
        totals = closing_lines(close, "total", its)
        question, line = (OVER_THE_CLOSE, totals["line"]) if totals["line"].any() else (OVER_A_USUAL_LINE, USUAL_LINE)
        theirs = its.assign(expected_total=its["its_expected_total"])
        overs = {MODEL: priced(its, "total", line), CLOSE: totals["probability"], name: priced(theirs, "total", line)}
        went_over = above(its["home_runs"] + its["away_runs"], line)
        cards.append(_scorecard(question, name, its, went_over, pd.DataFrame(overs), tried))
    return [card for card in cards if card]


def priced(games: pd.DataFrame, market: str, line: pd.Series | float) -> pd.Series:
    """The first side's probability by the games' forecasts."""
    win, total, innings = (games[name] for name in (*FORECASTS, "scheduled_innings"))
    first, _ = chances(win, total, innings, market, line, has_runner=has_extra_innings_runner(games))
    return pd.Series(first, games.index)


def above(runs: pd.Series, hurdle: pd.Series | float) -> pd.Series:
    """1 or 0; NaN for a push, or where there is no hurdle."""
    return ((np.sign(runs - hurdle) + 1) / 2).where(runs != hurdle)


def _scorecard(
    question: str, name: str, games: pd.DataFrame, outcomes: pd.Series, forecasts: pd.DataFrame, tried: int
) -> Scorecard | None:
    outcomes, forecasts = shared_games(outcomes, forecasts)
    if outcomes.empty:
        return None
    scored = games.loc[outcomes.index]
    own = MODEL if name == HOUSE else name
    rivals = {rival: forecasts[rival] for rival in (CLOSE, MODEL) if rival in forecasts and rival != own}
    is_late = scored.get("self_reported", pd.Series(False, scored.index))

    def added(said: pd.Series) -> Contribution | None:
        return contribution(outcomes, said, rivals, scored["game_date"], tried) if rivals else None

    return Scorecard(
        question=question,
        forecaster=name,
        forecast_games=len(games),
        self_reported=int(is_late.sum()),
        outcomes=outcomes,
        forecasts=forecasts,
        days=scored["game_date"],
        scores={score.forecaster: score for score in score_probabilities(question, outcomes, forecasts)},
        contribution=added(forecasts[own]),
        in_time=added(forecasts[own].mask(is_late)) if is_late.any() and not is_late.all() else None,
        tried=tried,
    )
