from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from features.facts import Facts
from news.players.roles import Roles
from news.players.rosters import Player, Role, Rosters

OPENING = datetime(2025, 4, 1, tzinfo=UTC)
NEXT_SPRING = datetime(2026, 4, 20, tzinfo=UTC)
A_DAY_LATER = NEXT_SPRING + timedelta(days=1)


@pytest.fixture(scope="module")
def roles():
    """Sixty Cubs wins. Every other one is close, and the closer ends those; the backup starts every third day."""
    games, batting, pitching = [], [], []
    for day in range(60):
        known_at, is_close = OPENING + timedelta(days=day + 1), day % 2
        games.append(
            (
                str(day),
                pd.Timestamp(2025, 4, 1) + timedelta(days=day),
                1,
                "CHC",
                "CIN",
                2 if is_close else 9,
                1,
                known_at,
            )
        )
        batting += [(str(day), True, "daily", 1), (str(day), True, "backup", 1 if day % 3 == 0 else 2)]
        batting += [(str(day), day < 50, "traded", 1)] + [(str(day), True, "rookie", 1)] * (day > 55)
        pitching += [(str(day), True, "starter", 1, 24, 0), (str(day), True, "closer" if is_close else "mop", 2, 3, 0)]
    ids = ["daily", "backup", "traded", "rookie", "starter", "closer", "mop"]
    columns = "game_id game_date game_number home away home_runs away_runs result_known_at".split()
    rosters = pd.DataFrame(
        {"club": ["SEA", "CHC"], "players": ["closer", "backup starter"], "known_at": [NEXT_SPRING, A_DAY_LATER]}
    )
    return Roles(
        Facts(
            pd.DataFrame(games, columns=columns),
            pd.DataFrame({"player": ids, "name": [f"Al {name.title()}" for name in ids]}),
            pd.DataFrame(pitching, columns=["game_id", "is_home", "player", "sequence", "outs", "saves"]),
            pd.DataFrame(batting, columns=["game_id", "is_home", "player", "sequence"]),
            *[pd.DataFrame(columns=["known_at"])] * 4,
            rosters,
        )
    )


def test_roles_come_from_last_seasons_lines_and_follow_a_player_to_his_new_club(roles):
    assert {player.player: (player.club, player.role) for player in roles.players_at(NEXT_SPRING)} == {
        "daily": ("CHC", Role.REGULAR),
        "backup": ("CHC", Role.FRINGE),
        "traded": ("CIN", Role.REGULAR),
        "rookie": ("CHC", None),
        "starter": ("CHC", Role.STARTER),
        "closer": ("SEA", Role.LATE_RELIEVER),
        "mop": ("CHC", Role.FRINGE),
    }


def test_a_player_whose_club_came_through_the_winter_without_him_is_no_longer_its(roles):
    players = {player.player: (player.club, player.role) for player in roles.players_at(A_DAY_LATER)}
    assert (players["daily"], players["starter"]) == ((None, Role.REGULAR), ("CHC", Role.STARTER))
    assert players["traded"] == ("CIN", Role.REGULAR)


def test_an_earlier_moment_knows_nothing_of_later_games(roles):
    clubs = {player.player: player.club for player in roles.players_at(OPENING + timedelta(days=30))}
    assert (clubs["traded"], clubs["closer"], "rookie" in clubs) == ("CHC", "CHC", False)


def test_an_article_moves_a_player_only_if_it_is_later_than_his_last_box_score(roles):
    rosters = Rosters(roles.players_at(NEXT_SPRING))
    rosters.place("Al Daily", "NYM", NEXT_SPRING)
    rosters.place("Al Traded", "CHC", OPENING)
    assert [(p.club, p.role) for p in rosters.named("Daily") + rosters.named("Traded")] == [
        ("NYM", Role.REGULAR),
        ("CIN", Role.REGULAR),
    ]


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ("Edwin Diaz", "Edwin Díaz"),
        ("Díaz", "Edwin Diaz"),
        ("JT Realmuto", "J. T. Realmuto"),
        ("Ronald Acuna Jr.", "Ronald Acuña"),
        ("De La Cruz", "Elly De La Cruz"),
        ("Mike Soroka", "Michael Soroka"),
        ("O’Hoppe", "Logan O'Hoppe"),
    ],
)
def test_a_name_is_found_however_it_is_spelled(written, name):
    assert [player.name for player in Rosters([Player(name, "CHC")]).named(written, "CHC")] == [name]


def test_a_surname_alone_brings_in_a_newcomer_and_moves_only_a_player_unseen_since_last_season():
    rosters = Rosters([Player("Al Old", "CHC", placed_at=OPENING), Player("Al Busy", "CHC", placed_at=NEXT_SPRING)])
    for surname in ("Old", "Busy", "Fresh"):
        rosters.place(surname, "SEA", NEXT_SPRING)
    assert [player.club for name in ("Old", "Busy", "Fresh") for player in rosters.named(name)] == ["SEA", "CHC", "SEA"]


def test_namesakes_are_told_apart_by_club():
    rosters = Rosters([Player("Max Muncy", "LAD", Role.REGULAR), Player("Max Muncy", "ATH", Role.FRINGE)])
    rosters.place("Max Muncy", "ATH", NEXT_SPRING)
    assert [player.role for player in rosters.named("Max Muncy", "LAD")] == [Role.REGULAR]
