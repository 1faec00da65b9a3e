"""A simulated league whose true strengths are known. The same seed and size always give the same league."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from arena.demo.ballgames import Cards, Ints, box_scores, play_games
from arena.demo.bookmakers import make_quotes
from arena.demo.headlines import make_articles
from arena.demo.players import BENCH, BULLPEN, REGULARS, ROTATION, SPOT_STARTER, Players, make_players
from arena.facts.games import make_game_id
from arena.facts.line_scores import ClubLine
from features.clubs import CLUBS
from features.parks import PARKS, home_park
from news.sources.articles import Article

HOME_EDGE = 0.04
RAINOUTS, SCRATCHED_STARTERS, SCRATCHED_BATTERS = 0.01, 0.015, 0.06
# How the games' rules turn talents into a forecast, measured on 200,000 of them. A test holds them to it.
LOG_ODDS_A_TALENT, USUAL_TOTAL, TOTAL_A_TALENT = 1.6, 8.63, 0.95


@dataclass(frozen=True)
class League:
    """Frames are shaped as their tables. `games` also has the truth: true_home_win and true_total."""

    players: pd.DataFrame
    games: pd.DataFrame
    pitching: pd.DataFrame
    batting: pd.DataFrame
    line_scores: list[ClubLine]
    starters: pd.DataFrame
    weather: pd.DataFrame
    quotes: pd.DataFrame
    articles: list[Article]


def simulate_league(
    seed: int = 0, seasons: Sequence[int] = (2023, 2024, 2025), days: int = 60, clubs: int = 12, news_days: int = 0
) -> League:
    """An even number of clubs play every day from 1 April, all at the same hour, in series of three.

    The first season has no prices, as it is only there to learn from. The last `news_days` have news.
    """
    random = np.random.default_rng(seed)
    names = list(CLUBS)[:clubs]
    players = make_players(random, clubs, seasons[0], len(seasons))
    games, sides = _schedule(random, names, seasons, days)
    weather = _weather(random, games)
    park = random.normal(0, 0.06, clubs)[sides[:, 1]]
    setting = park + 0.005 * (weather["temperature_c"] - 21) + 0.002 * weather["wind_out_kph"]
    expected = _expected_cards(random, games, sides, seasons, setting.to_numpy())
    cards, absences = _scratches(random, expected, games)

    plays = play_games(random, players, cards)
    runs = plays.groupby(["game", "side"])["runs"].sum().unstack()
    is_played = random.random(len(games)) >= RAINOUTS
    results = pd.DataFrame(
        {"home_runs": runs[1], "away_runs": runs[0], "innings": plays.groupby("game")["inning"].max()}
    )
    games = games.assign(status=np.where(is_played, "final", "postponed"))
    games = games.join(results.assign(ended_on=games["game_date"])[is_played])
    games["true_home_win"], games["true_total"] = _truth(players, cards)
    games["morning_home_win"], games["morning_total"] = _truth(players, expected)
    pitching, batting = box_scores(plays[is_played[plays["game"]]], players, games["game_id"])
    lines = plays.groupby(["game", "side", "inning"])["runs"].sum().groupby(["game", "side"]).agg(list)

    with_news = games[games["game_date"].isin(games["game_date"].drop_duplicates().nlargest(news_days))]
    return League(
        players=players.table(),
        games=games,
        pitching=pitching,
        batting=batting,
        line_scores=[
            ClubLine(games["game_id"][game], names[sides[game, side]], line) for (game, side), line in lines.items()
        ],
        starters=_starters(players, games, expected, cards),
        weather=weather,
        quotes=make_quotes(random, games[games["season"] > seasons[0]]),
        articles=make_articles(random, players, names, with_news, absences),
    )


def _schedule(
    random: np.random.Generator, clubs: list[str], seasons: Sequence[int], days: int
) -> tuple[pd.DataFrame, Ints]:
    dates = [day for season in seasons for day in pd.date_range(f"{season}-04-01", periods=days, unit="us")]
    series = [random.permutation(len(clubs)).reshape(-1, 2) for _ in dates[::3]]
    sides = np.concatenate([series[number // 3] for number in range(len(dates))])
    games = pd.DataFrame(np.array(clubs)[sides], columns=["away", "home"])
    games["game_date"] = pd.DatetimeIndex(dates).repeat(len(clubs) // 2)
    midnight, is_night = games["game_date"].dt.tz_localize("UTC"), games["game_date"].dt.day_name() != "Sunday"
    starts_at = (midnight + pd.Timedelta("23:40:00")).where(is_night, midnight + pd.Timedelta("19:10:00"))
    return games.assign(
        game_id=[make_game_id(game.game_date, game.away, game.home, 1) for game in games.itertuples()],
        season=games["game_date"].dt.year,
        game_number=1,
        starts_at=starts_at,
        morning_at=midnight + pd.Timedelta(hours=15),
        late_at=starts_at - pd.Timedelta(minutes=15),
        result_known_at=midnight + pd.Timedelta(days=1, hours=10),
        park=games["home"].map({club: home_park(club, seasons[-1]) for club in clubs}),
        is_night=is_night,
        scheduled_innings=9,
    ), sides


def _weather(random: np.random.Generator, games: pd.DataFrame) -> pd.DataFrame:
    indoors = games["park"].map(lambda park: PARKS[park].roof != "open")
    summer = np.sin((games["game_date"].dt.day_of_year - 110) * 2 * np.pi / 365)
    wind = random.gamma(3, 4, len(games)) * ~indoors
    return games[["game_id"]].assign(
        temperature_c=(18 + 9 * summer + random.normal(0, 4, len(games))).mask(indoors, 22).round(),
        wind_kph=wind.round(),
        wind_out_kph=(wind * np.cos(random.uniform(0, np.pi, len(games)))).round(),
        roof_closed=indoors,
        known_at=games["morning_at"],
        stamp="fetched",
    )


def _expected_cards(
    random: np.random.Generator, games: pd.DataFrame, sides: Ints, seasons: Sequence[int], setting: np.ndarray
) -> Cards:
    """As they stand in the morning: the regulars, and the next man in the rotation."""
    starter = ROTATION.start + (games["game_date"].dt.day_of_year.to_numpy()[:, None] + sides) % len(ROTATION)
    relievers = random.permuted(np.tile(BULLPEN, (*sides.shape, 1)), axis=2)
    return Cards(
        season=np.searchsorted(seasons, games["season"]),
        club=sides,
        lineup=np.tile(REGULARS, (*sides.shape, 1)),
        pitchers=np.concatenate([starter[..., None], relievers], axis=2),
        depth=random.choice([4, 5, 6, 7], sides.shape, p=[0.15, 0.3, 0.35, 0.2]),
        setting=setting[:, None] + np.array([-HOME_EDGE, HOME_EDGE]),
    )


def _scratches(random: np.random.Generator, expected: Cards, games: pd.DataFrame) -> tuple[Cards, pd.DataFrame]:
    """The cards as they were handed in, and who was missing from them."""
    lineup, pitchers = expected.lineup.copy(), expected.pitchers.copy()
    batter_game, batter_side = np.nonzero(random.random(expected.club.shape) < SCRATCHED_BATTERS)
    slot = random.choice(REGULARS, len(batter_game))
    lineup[batter_game, batter_side, slot] = random.choice(BENCH, len(slot))
    starter_game, starter_side = np.nonzero(random.random(expected.club.shape) < SCRATCHED_STARTERS)
    pitchers[starter_game, starter_side, 0] = SPOT_STARTER

    def absent(game: Ints, side: Ints, place: Ints, is_starter: bool) -> pd.DataFrame:
        return games[["game_id"]].iloc[game].assign(club=expected.club[game, side], place=place, is_starter=is_starter)

    absences = [
        absent(batter_game, batter_side, slot, False),
        absent(starter_game, starter_side, expected.pitchers[starter_game, starter_side, 0], True),
    ]
    return replace(expected, lineup=lineup, pitchers=pitchers), pd.concat(absences)


def _starters(players: Players, games: pd.DataFrame, expected: Cards, actual: Cards) -> pd.DataFrame:
    """A club lists its new starter hours after the news has broken."""
    listed_at, changed_at = games["morning_at"] - pd.Timedelta(hours=3), games["starts_at"] - pd.Timedelta(hours=2)
    announcements = [
        games[["game_id"]].assign(
            is_home=bool(side), player=players.ids[cards.club[:, side], cards.pitchers[:, side, 0]], known_at=known_at
        )
        for cards, known_at in [(expected, listed_at), (actual, changed_at)]
        for side in (0, 1)
    ]
    return pd.concat(announcements).drop_duplicates(["game_id", "is_home", "player"]).assign(stamp="fetched")


def _truth(players: Players, cards: Cards) -> tuple[np.ndarray, np.ndarray]:
    """The home club's chance and the expected total, to one who knows every talent and who will start."""
    talent = players.talent[cards.season[:, None], cards.club]
    batting = np.take_along_axis(talent, cards.lineup, axis=2).mean(axis=2)
    starter = np.take_along_axis(talent, cards.pitchers[..., :1], axis=2)[..., 0]
    pitching = 0.63 * starter + 0.37 * talent[..., BULLPEN].mean(axis=2)
    away, home = (batting + pitching[:, ::-1] + cards.setting).T
    total = USUAL_TOTAL * (np.exp(TOTAL_A_TALENT * away) + np.exp(TOTAL_A_TALENT * home)) / 2
    return expit(LOG_ODDS_A_TALENT * (home - away)), total
