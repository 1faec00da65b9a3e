"""A forecaster's scorecards, with the further questions that `arena model eval` puts to the house."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date

import pandas as pd

from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.imported_forecasts import check_forecaster, imported_seasons
from arena.facts.reader import read_many_quotes
from arena.forecasts.inputs import finished_games
from arena.forecasts.walk_forward import season_forecasts
from arena.reports import forecast_words as words
from arena.reports.forecasts import (
    CLOSE,
    HOME_WINS,
    OVER_A_USUAL_LINE,
    OVER_THE_CLOSE,
    USUAL_LINE,
    Scorecard,
    above,
    beside,
    closing_lines,
    closing_prices,
    last_imported,
    logged_games,
    priced,
    scorable_forecasters,
    scorecards,
)
from arena.reports.standings.runs import Period, find_run
from arena.research.tried import count_scoring
from arena.seasons import name_seasons
from models.evaluation import MODEL, Score, reliability, score_probabilities, score_runs
from models.forecaster import FORECASTS, HOUSE, built_in_names, is_imported
from models.markets.consensus import home_chances
from models.markets.offers import standing_quotes
from models.markets.packed import of_markets
from models.refits import MIN_TRAINING_GAMES

ITS = [f"its_{column}" for column in FORECASTS]
ADDED = ("weight", "weight_error", "gain", "gain_error", "verdict")


@dataclass(frozen=True, repr=False)
class Evaluation:
    cards: list[Scorecard]
    scores: list[Score]
    bands: pd.DataFrame  # the forecaster's reliability table for each question of a probability

    def rows(self) -> list[dict[str, object]]:
        """The scores. The forecaster's own also hold its contribution."""
        added = {(card.question, card.own): card.contribution for card in self.cards}
        return [
            asdict(score) | {name: getattr(added.get((score.question, score.forecaster)), name, None) for name in ADDED}
            for score in self.scores
        ]

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.rows())

    def __repr__(self) -> str:
        paragraphs = []
        for card in self.cards:
            lines = [f"{card.question.capitalize()}: {words.games_in_words(card)}", words.calibration_in_words(card)]
            lines += [f"  {label}: {figure}" for label, figure in words.blend_figures(card).items()]
            paragraphs.append("\n".join([*lines, *words.caveats(card), words.verdict_in_words(card)]))
        return "\n\n".join(paragraphs)


def chosen_games(
    arena: Arena, name: str, window: str, seasons: Sequence[int], run: str | None, first_day: date, last_day: date
) -> pd.DataFrame:
    """A run's games as it logged them, or some seasons' afresh. It says which it takes where neither is given."""
    if not run:
        check_forecaster(arena.conn, name)
    if not run and not seasons and is_imported(name):
        seasons = imported_seasons(arena.conn, name)
    if run or not seasons:
        found = find_run(arena.conn, run)
        if not found:
            raise ArenaError("There is no run with decisions to score. Give --seasons, such as 2016-2019.")
        if not run:
            arena.reporter.say(f"Scoring the games of the run {found.name}. --seasons or --run chooses others.")
        if name in scorable_forecasters(arena.conn, found.name):
            games = logged_games(arena.conn, Period(found.name, first_day, last_day), window, name)
            return games[games["season"].isin(seasons)] if seasons else games
        seasons = seasons or found.seasons
        first_day, last_day = max(first_day, found.first_day), min(last_day, found.last_day)
    games = forecast_games(arena, seasons, window, name)
    return games[games["game_date"].dt.date.between(first_day, last_day)]


def forecast_games(arena: Arena, seasons: Sequence[int], window: str, name: str = HOUSE) -> pd.DataFrame:
    """The seasons' finished games with their walk-forward forecasts, as `scorecards` takes them."""
    check_forecaster(arena.conn, name)
    games = finished_games(arena, seasons).set_index("game_id")
    played = sorted(games["season"].unique().tolist())
    house = walk_forward_forecasts(arena, played, HOUSE)
    games["morning_moment"] = house.loc[house["window"] == "morning", "moment"]
    games = games.join(house.loc[house["window"] == window, FORECASTS]).dropna(subset="home_win_probability")
    if games.empty:
        raise ArenaError(
            f"The model has no forecast in {name_seasons(played)}: it needs {MIN_TRAINING_GAMES} earlier games to "
            f"learn from. Run `arena fetch --seasons {played[0] - 3}-{played[0] - 1}`."
        )
    if name == HOUSE:
        return games
    if is_imported(name):
        return beside(games, last_imported(arena.conn, name, games))
    its = walk_forward_forecasts(arena, played, name)
    return beside(games, its[its["window"] == window])


def walk_forward_forecasts(arena: Arena, seasons: Sequence[int], name: str) -> pd.DataFrame:
    """Both windows' turns of the seasons, by game_id."""
    columns = ["game_id", "window", "moment", "trained_through", *FORECASTS]
    try:
        each = [season_forecasts(arena, year, name)[columns] for year in arena.reporter.track(seasons, "Forecasting")]
    except Exception as error:
        if name == HOUSE or isinstance(error, ArenaError):
            raise
        trouble = f"The forecaster {name} failed: {type(error).__name__}: {error}"
        raise ArenaError(arena.settings.without_keys(trouble)) from error
    return pd.concat(each).set_index("game_id")


def evaluate(arena: Arena, games: pd.DataFrame, name: str = HOUSE) -> Evaluation:
    """`games` are those of `forecast_games` or `logged_games`."""
    close = closing_prices(arena.conn, games) if len(games) else None
    if name not in built_in_names() and len(its := games.dropna(subset=ITS, how="all")):
        count_scoring(arena.conn, "forecasts", its[ITS], its["season"])
    if close is None or not (cards := scorecards(arena.conn, games, close, name)):
        raise ArenaError(f"{name} forecasts no finished game of those that were chosen. Choose seasons that it covers.")
    scores = [score for card in cards for score in _with_the_open(arena, games, card)]
    bands = [reliability(card.outcomes, card.forecasts[card.own]).assign(question=card.question) for card in cards]
    home_won = above(games["home_runs"] - games["away_runs"], 0)
    if cards[0].question != HOME_WINS or len(cards[0].outcomes) < home_won.count():
        said = pd.DataFrame({MODEL: games["home_win_probability"]})
        scores += score_probabilities(f"{HOME_WINS}, priced or not", home_won, said)

    # A game that was called early voids its total and run line.
    full = games[~games["is_shortened"]]
    total, margin = full["home_runs"] + full["away_runs"], full["home_runs"] - full["away_runs"]
    totals, run_lines = (closing_lines(close, market, full) for market in ("total", "run_line"))
    questions = {
        OVER_A_USUAL_LINE: (total, "total", USUAL_LINE, None),
        OVER_THE_CLOSE: (total, "total", totals["line"], totals["probability"]),
        "home covers −1.5": (margin, "run_line", -1.5, None),
        "home covers +1.5": (margin, "run_line", 1.5, None),
        "home covers the closing run line": (margin, "run_line", run_lines["line"], run_lines["probability"]),
    }
    for question, (runs, market, line, closed_at) in questions.items():
        if question not in [card.question for card in cards]:
            outcomes = above(runs, line if market == "total" else -line)
            said = pd.DataFrame({MODEL: priced(full, market, line), CLOSE: closed_at})
            scores += score_probabilities(question, outcomes, said)
            if name == HOUSE:
                bands.append(reliability(outcomes, said[MODEL]).assign(question=question))
    # A total's line is near the median, which is below the mean. Its prices imply a mean, which is the fair rival.
    means = {MODEL: full["expected_total"], "closing line": totals["line"], "close's mean": totals["total"]}
    if name != HOUSE:
        means[name] = full["its_expected_total"]
    scores += score_runs("total runs", total, pd.DataFrame(means))
    return Evaluation(cards, scores, pd.concat(bands, ignore_index=True))


def _with_the_open(arena: Arena, games: pd.DataFrame, card: Scorecard) -> list[Score]:
    """The open is scored on those of the card's games that have one, so that it takes no game from the others."""
    model, *others = card.scores.values()
    if card.question != HOME_WINS:
        return [model, *others]
    turns = games.loc[card.outcomes.index].dropna(subset="morning_moment").reset_index()
    turns = turns[["game_id", "starts_at", "scheduled_innings"]].assign(
        window="morning", moment=turns["morning_moment"]
    )
    quotes = read_many_quotes(arena.conn, arena.now(), game_ids=turns["game_id"], with_opens=True)
    opening = home_chances(standing_quotes(turns, of_markets(quotes, ["moneyline"])).query("is_good"))
    scores = score_probabilities(HOME_WINS, card.outcomes, card.forecasts[[MODEL]].assign(open=opening))
    return [model, *(score for score in scores if score.forecaster == "open"), *others]
