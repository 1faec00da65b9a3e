"""What a judge is handed for a turn: what the model knows, who is who, and the bundle. All as of the turn's moment."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import pandas as pd

from arena.context import DAY_STARTS, Arena
from features.facts import CALLED_OFF, Facts
from models.arrays import among
from news.judges.matchup import Matchup, Side
from news.players.roles import Roles
from news.players.rosters import Rosters
from news.retrieval.bundles import ArticleIndex, could_read_news
from news.sources.articles import Item


@dataclass(frozen=True)
class Case:
    turn: Any  # its row of `turns`, as a named tuple
    matchup: Matchup
    bundle: list[Item]
    rosters: Rosters
    could_read_news: bool


def cases_for(arena: Arena, turns: pd.DataFrame, facts: Facts) -> Iterator[Case]:
    """A case for each turn, in order of moment."""
    if turns.empty:
        return
    first, last = turns["moment"].min(), turns["moment"].max()
    articles = ArticleIndex(arena.conn, arena.settings.arena_embedding_model, first, last)
    roles = None if articles.is_empty else Roles(facts)  # who is who matters only for reading an article
    matchups = _Matchups(facts, turns)
    for moment, together in turns.groupby("moment"):
        rosters = articles.rosters_at(moment, roles.players_at(moment) if roles else [])
        could_read = could_read_news(arena.conn, moment)
        for turn in together.itertuples():
            matchup = matchups.matchup(turn)
            yield Case(turn, matchup, articles.bundle(matchup, moment, rosters), rosters, could_read)


class _Matchups:
    """Starters, lineups and schedules, laid out by game and by club."""

    def __init__(self, facts: Facts, turns: pd.DataFrame) -> None:
        self._names = dict(zip(facts.players["player"].tolist(), facts.players["name"].tolist(), strict=True))
        self._announced: dict[tuple[str, str, bool], list[tuple[datetime, Any]]] = defaultdict(list)
        for column, table in (("player", facts.starters), ("players", facts.lineups)):
            rows = table[among(table["game_id"], turns["game_id"])].sort_values("known_at")
            for game_id, is_home, value, known_at in rows[["game_id", "is_home", column, "known_at"]].to_numpy():
                self._announced[column, game_id, is_home].append((known_at, value))
        near = facts.games["starts_at"].between(
            turns["starts_at"].min() - pd.Timedelta(days=7), turns["starts_at"].max()
        )
        games = facts.games[near].sort_values("starts_at")
        self._dates = dict(zip(games["game_id"], games["game_date"].dt.date, strict=True))
        self._schedules: dict[str, list[Any]] = defaultdict(list)
        for game in games.itertuples():
            self._schedules[game.home].append(game)
            self._schedules[game.away].append(game)

    def matchup(self, turn: Any) -> Matchup:
        day = self._dates.get(turn.game_id) or (turn.starts_at - DAY_STARTS).date()
        has_forecast = pd.notna(turn.home_win_probability)
        return Matchup(
            self._side(turn, day, turn.home, True),
            self._side(turn, day, turn.away, False),
            day,
            turn.starts_at,
            turn.home_win_probability if has_forecast else None,
            turn.expected_total if has_forecast else None,
        )

    def _side(self, turn: Any, day: Any, club: str, is_home: bool) -> Side:
        def names(column: str) -> list[str]:
            known = [value for at, value in self._announced[column, turn.game_id, is_home] if at <= turn.moment]
            players = known[-1].split() if known and pd.notna(known[-1]) else []
            return [self._names.get(player) or player for player in players]

        earlier = [game for game in self._schedules[club] if game.game_date.date() < day]
        played = [game for game in earlier if game.status not in CALLED_OFF]
        return Side(
            club,
            starter=next(iter(names("player")), None),
            lineup=tuple(names("players")),
            last_played_at=played[-1].starts_at if played else None,
            last_was_postponed=bool(earlier) and earlier[-1].status == "postponed",
        )
