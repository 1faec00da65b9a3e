"""A pick as a person types it: clubs and pitchers by name, and the market left out where the side tells it."""

import re
from typing import Any

import pandas as pd
from pydantic import ValidationError

from arena.context import Arena
from arena.errors import ArenaError
from arena.ingest.pitchers import find_pitcher, named_starters
from arena.roster.entrants import current_roster
from arena.run.day.due import slate_games
from arena.run.day.hand_picks import HandPick, new_player, place_picks
from features.clubs import clubs_meant
from models.markets.declared import MARKETS

ME = "me"


def pick_as(arena: Arena, name: str, pick: HandPick) -> tuple[pd.DataFrame, str]:
    """The logged row, and a sentence on it. A new name is entered with its first pick, and takes the best prices."""
    known = next((agent for agent in current_roster(arena) if agent.name.casefold() == name.casefold()), None)
    player = known or new_player(arena, name, shopping=True, style="Picks by hand.")
    rows = place_picks(arena, player, [pick], is_new=not known)
    joined = "" if known else f"{name} has joined the live run, with $1,000 of paper money. "
    return rows, f"{joined}{'Logged' if rows['stake'].iloc[0] else 'Not bet'}: {rows['rationale'].iloc[0]}"


def checked_pick(**fields: Any) -> HandPick:
    try:
        return HandPick(**fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise ArenaError(f"The {first['loc'][0]} won't do: {first['msg'][0].lower()}{first['msg'][1:]}.") from None


def read_pick(arena: Arena, game: str, side: str, market: str | None, subject: str, **fields: Any) -> HandPick:
    found = _game(arena, game)
    clubs = {found.home: "home", found.away: "away"}
    if (side := side.strip().casefold()) not in ("home", "away", "over", "under"):
        side = clubs[_club(side, found, "home, away, over, under")]
    is_club = bool(clubs.keys() & set(clubs_meant(subject)))
    if market is None and side in ("over", "under"):
        market = "total" if not subject else "team_total" if is_club else "strikeouts"
    elif market is None:
        market = "moneyline" if fields.get("line") is None else "run_line"
    if (market := re.sub("[ -]", "_", market.casefold())) not in MARKETS:
        raise ArenaError(f"There is no market {market!r}. Choose from {', '.join(MARKETS)}.")
    if subject and MARKETS[market].subject == "club":
        subject = _club(subject, found, "")
    elif subject and MARKETS[market].subject == "pitcher":
        starters = named_starters(arena.conn, [found.game_id])[found.game_id]
        if not (pitcher := subject if subject in starters else find_pitcher(subject, starters)):
            named = " or ".join(sorted(starters.values())) or "one once he is announced"
            raise ArenaError(f"{subject!r} is not a starter in {found.game_id}. Name {named}.")
        subject = pitcher
    return checked_pick(game_id=found.game_id, side=side, market=market, subject=subject, **fields)


def _club(text: str, game: Any, others: str) -> str:
    meant = {game.home, game.away} & set(clubs_meant(text))
    if len(meant) != 1:
        choices = ", ".join(filter(None, [others, f"{game.away} or {game.home}"]))
        raise ArenaError(f"Can't tell what {text!r} means in {game.game_id}. Write {choices}.")
    return meant.pop()


def _game(arena: Arena, text: str) -> Any:
    """By its id, by one of its clubs, or by both."""
    games = slate_games(arena)
    if games.empty:
        raise ArenaError("No games are stored for today. Add --refresh to fetch them, or run `arena slate`.")
    fits = pd.Series(True, games.index)
    for part in re.split(r"(?i)@|\s(?:at|vs?\.?)\s", text):
        fits &= games["home"].isin(clubs_meant(part)) | games["away"].isin(clubs_meant(part))
    found = games[fits | (games["game_id"] == text.strip().upper())]
    if len(found) == 1:
        return next(found.itertuples())
    if len(found):
        raise ArenaError(f"{text!r} could be {' or '.join(found['game_id'])}. Give the one that you mean.")
    listed = ", ".join(f"{game.away}@{game.home}" for game in games[games["is_open"]].itertuples())
    raise ArenaError(f"{text!r} is not on today's slate. Still to start: {listed or 'no game'}.")
