"""The simulated league's news: a few true absences among a great deal of noise."""

from datetime import timedelta

import numpy as np
import pandas as pd

from arena.demo.players import Players
from features.clubs import CLUBS
from news.sources.articles import Article

NOISE_A_DAY = 0.7  # for each club
NOISE = [
    ("Enjoying his time in the city", "{name} said that the fans have made him feel at home."),
    ("Visits a local school", "{name} spent the morning reading to children."),
    ("Gets his own bobblehead", "The first 10,000 fans will take home a small {name}."),
    ("Tinkering in practice", "{name} has been trying out a new grip before games."),
    ("Named clubhouse chess champion", "{name} beat the bullpen catcher in the final."),
    ("Feeling good", "{name} said that he has never felt stronger."),
    ("Reflects on his road to the majors", "{name} thanked his high school coach."),
    ("Shrugs off trade talk", "{name} said that he pays no attention to rumours."),
]
AILMENTS = ["a sore wrist", "back spasms", "a tight hamstring", "an illness", "a bruised foot"]


def make_articles(
    random: np.random.Generator, players: Players, clubs: list[str], games: pd.DataFrame, absences: pd.DataFrame
) -> list[Article]:
    """For these games. `absences` (game_id, club, place, is_starter) are the true items, which break that morning."""

    def article(club: int, place: int, seen_at: pd.Timestamp, headline: str, summary: str) -> Article:
        name, nickname = players.names[club, place], CLUBS[clubs[club]].nickname
        owner = f"{nickname}'" if nickname.endswith("s") else f"{nickname}'s"
        return Article(
            title=f"{owner} {name}: {headline}",
            # Not "simulated": to the judge, as to a fan, a simulated game is part of a rehab.
            summary=f"{summary.format(name=name)} (Made up for the demo.)",
            seen_at=seen_at.to_pydatetime(),
            published_at=None,
            source="simulated",
        )

    articles = []
    for absent in absences.merge(games[["game_id", "morning_at"]]).itertuples():
        day, ailment = absent.morning_at.day_name(), random.choice(AILMENTS)
        headline = f"Scratched from {day}'s {'start' if absent.is_starter else 'lineup'}"
        summary = f"{{name}} was scratched from {day}'s {'start' if absent.is_starter else 'lineup'} with {ailment}."
        seen_at = absent.morning_at - timedelta(minutes=20)
        articles.append(article(absent.club, absent.place, seen_at, headline, summary))
    for morning in games["morning_at"].unique():
        for _ in range(random.poisson(NOISE_A_DAY * len(clubs))):
            club, place = random.integers(players.ids.shape)
            seen_at = morning - timedelta(minutes=int(random.integers(10, 20 * 60)))
            articles.append(article(club, place, seen_at, *NOISE[random.integers(len(NOISE))]))
    return sorted(articles, key=lambda item: item.seen_at)
