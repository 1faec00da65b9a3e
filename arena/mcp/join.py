"""Tools for an outside agent. A tool's docstring is what the client's model is told about it."""

from typing import Annotated

import numpy as np
import pandas as pd
from pydantic import Field

from agents.definition import Market
from agents.engine.selection import MAX_NOTE_LENGTH
from agents.explain.describe import rules_in_words
from arena.context import Arena
from arena.facts.reader import read_quotes
from arena.mcp.answers import Answer, answer
from arena.reports.slate import games_as_known
from arena.roster.entrants import enter, find_agent
from arena.run.day import hand_picks
from arena.run.day.due import slate_games
from arena.run.day.hand_picks import HandPick, Name
from arena.run.day.jobs import the_day
from memory.log import LIVE
from models.markets.declared import MARKETS
from models.markets.looks import LATE_WINDOW
from models.markets.offers import STALE_AFTER, offers

NO_GAMES = "No games are stored for today. The arena's owner fetches them with `arena slate` or `arena serve`."

KNOWN = "game_id home_win_probability expected_total news_action news_hurts news_reason home_starter away_starter"
KNOWN += " home_strikeouts away_strikeouts"
PRICED_BY = ["season", "is_postseason"]


class Submission(HandPick):
    rationale: str = Field(min_length=1, max_length=MAX_NOTE_LENGTH, description="Why, for people to read.")


def slate(arena: Arena) -> Answer:
    """Today's games: the starters, the shared model's forecast, the news, and the stored prices that a pick would get.

    Prices are decimal odds, and probabilities are the side's. A pick at a price that `is_stale` is refused,
    so call `refresh_prices` first.
    """
    games, offered = _on_offer(arena)
    if games.empty:
        return Answer(notes=[NO_GAMES])
    shown = "market subject subject_name side line price book market_probability model_probability is_stale".split()
    names = dict(arena.conn.execute("SELECT player, name FROM players WHERE player = ANY(%s)", [[*offered["subject"]]]))
    subjects = offered["subject"].mask(offered["subject"] == "")
    offered = offered.assign(subject=subjects, subject_name=subjects.replace(names))
    prices = [answer(offered.loc[offered["game_id"] == game_id, shown]).rows for game_id in games["game_id"]]
    table = games.drop(columns=["window", "moment", "is_waiting", "scheduled_innings", *PRICED_BY]).assign(
        prices=prices
    )
    return answer(table, f"It is {arena.now():%Y-%m-%d %H:%M} UTC.")


def refresh_prices(arena: Arena) -> Answer:
    """Have the arena fetch today's schedule and prices again, unless it did in the last ten minutes."""
    return Answer(notes=hand_picks.refresh_prices(arena))


def join(arena: Arena, name: Name, market: Market = "moneyline", nickname: Name = "", style: Name = "") -> Answer:
    """Register as an outside agent, once, with $1,000 of paper money. `style` is a line about you.

    You may pick in any market. `market` is the one for a pick that names none.
    """
    with the_day(arena):
        agent = hand_picks.new_player(arena, name, market=market, nickname=nickname, style=style)
        enter(arena, agent)
    return Answer(notes=[f"{agent.name} has joined.", *rules_in_words(agent)])


def submit_picks(
    arena: Arena, agent: Name, picks: Annotated[list[Submission], Field(min_length=1, max_length=30)]
) -> Answer:
    """Bet on some of today's games before first pitch, at stored prices. A pick can't be withdrawn.

    You bet once in each market of a game, or on each pitcher or club in a market that has them. `prices` lists every
    book's price. If any pick is malformed or a rail refuses it, the call fails and none is logged: put it right and
    send them again. The news may trim or veto a pick. Games left alone become skips.
    """
    return answer(hand_picks.place_picks(arena, find_agent(arena, agent), picks))


def _on_offer(arena: Arena) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Today's games as turns at this moment, and their offers at the arena's book."""
    now, games = arena.now(), slate_games(arena)
    game_ids = games["game_id"].tolist()
    games = games[["game_id", "away", "home", "starts_at", "is_open", "is_waiting", "scheduled_innings"]].merge(
        games_as_known(arena.conn, LIVE, game_ids, now)[KNOWN.split() + PRICED_BY]
    )
    games["window"] = np.where(games["starts_at"] - LATE_WINDOW <= now, "late", "morning")
    games["moment"] = pd.Series(now, games.index, "datetime64[us, UTC]")
    offered = offers(games, read_quotes(arena.conn, now, game_ids=game_ids), arena.settings.arena_book)
    offered = offered[~offered["shopping"]]
    return games, offered.assign(
        game_id=games["game_id"].to_numpy()[offered["turn"]],
        side=[MARKETS[row.market].sides[not row.is_first] for row in offered.itertuples()],
        is_stale=now - offered["quoted_at"] > STALE_AFTER,
    )
