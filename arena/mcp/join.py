"""Tools for an outside agent. A tool's docstring is what the client's model is told about it."""

from datetime import timedelta
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from agents.custom import Pick
from agents.definition import Agent, Market
from agents.engine.selection import MAX_NOTE_LENGTH
from agents.explain.describe import rules_in_words
from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.reader import read_quotes
from arena.ingest.rehearsal import check_clock
from arena.ingest.sources.prices import sync_prices
from arena.ingest.sources.schedule import sync_schedule
from arena.mcp.answers import Answer, answer
from arena.mcp.observe import Name
from arena.reports.slate import games_as_known
from arena.roster.entrants import checked_agent, enter, find_agent
from arena.run.day.decision_round import decide_round
from arena.run.day.due import slate_games
from arena.run.day.jobs import the_day
from memory.frames import read_frame
from memory.log import LIVE
from models.markets.declared import MARKETS
from models.markets.looks import LATE_WINDOW
from models.markets.offers import STALE_AFTER, offers

REFRESH_EVERY = timedelta(minutes=10)
NO_GAMES = "No games are stored for today. The arena's owner fetches them with `arena slate` or `arena serve`."

KNOWN = "game_id home_win_probability expected_total news_action news_hurts news_reason home_starter away_starter"
KNOWN += " home_strikeouts away_strikeouts"
PRICED_BY = ["season", "is_postseason"]
LOGGED = """
    SELECT game_id, decision, reason, rationale, side, line, book, price, edge, news_action, stake_before_news, stake,
           subject
    FROM decision_log WHERE run = 'live' AND agent = %s AND game_id = ANY(%s::text[]) ORDER BY game_id, subject"""


class Submission(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    game_id: Name
    side: Literal["home", "away", "over", "under"]
    rationale: str = Field(min_length=1, max_length=MAX_NOTE_LENGTH, description="Why, for people to read.")
    subject: Name = Field(default="", description="For a bet on a pitcher or a club: the price's `subject` in `slate`.")
    stake: float | None = Field(default=None, ge=1, le=1e9, description="Dollars; $10 if left out.")
    probability: float | None = Field(default=None, gt=0, lt=1, description="Your chance for this side, pushes aside.")


def slate(arena: Arena) -> Answer:
    """Today's games: the starters, the shared model's forecast, the news, and the stored prices that a pick would get.

    Prices are decimal odds, and probabilities are the side's. A pick at a price that `is_stale` is refused for good,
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
    with the_day(arena):
        check_clock(arena)
        quotes = read_quotes(arena.conn, arena.now(), game_ids=slate_games(arena)["game_id"])
        if (quotes["known_at"] > arena.now() - REFRESH_EVERY).any():
            return Answer(notes=["The stored prices are under ten minutes old."])
        # As for a close, the free source comes first, so a client does not spend the owner's credits.
        return Answer(notes=[sync_schedule(arena, arena.today(), arena.today()), sync_prices(arena, "close")])


def join(arena: Arena, name: Name, market: Market = "moneyline", nickname: Name = "", style: Name = "") -> Answer:
    """Register as an outside agent, once, with $1,000 of paper money and one market. `style` is a line about you."""
    fields = {"name": name, "market": market, "nickname": nickname, "style": style}
    agent = checked_agent(fields | {"outside": True, "needs_starters": False}, "join")
    with the_day(arena):
        if arena.conn.execute("SELECT FROM ledger WHERE run = 'live' AND agent = %s LIMIT 1", [name]).rowcount:
            raise ArenaError(
                f"{name} has a record already. If it is yours, just submit picks; else choose another name."
            )
        enter(arena, agent)
    return Answer(notes=[f"{agent.name} has joined.", *rules_in_words(agent)])


def submit_picks(
    arena: Arena, agent: Name, picks: Annotated[list[Submission], Field(min_length=1, max_length=30)]
) -> Answer:
    """Bet on some of today's games before first pitch, at the arena's stored price. A pick can't be withdrawn.

    Each game, or each pitcher or club in a market that has them, is decided once. The arena's rails may refuse a
    pick, which logs it as a skip under the rail's name, and the news may trim or veto it. Games left alone become
    skips. If any pick is malformed, none is logged.
    """
    with the_day(arena):
        player = find_agent(arena, agent)
        games, offered = _on_offer(arena)
        _check(arena, player, picks, games, offered)
        picked = [pick.game_id for pick in picks]
        for window, game_ids in games[games["game_id"].isin(picked)].groupby("window")["game_id"]:
            chosen: dict[Any, Pick] = {
                (pick.game_id, pick.subject) if pick.subject else pick.game_id: Pick(
                    pick.side, pick.rationale, pick.stake, pick.probability
                )
                for pick in picks
                if pick.game_id in set(game_ids)
            }
            decide_round(arena, game_ids.tolist(), window, (player, chosen))
    return answer(read_frame(arena.conn, LOGGED, [player.name, picked]))


def _bets(rows: pd.DataFrame) -> set[tuple[str, str]]:
    return set(zip(rows["game_id"], rows["subject"].fillna(""), strict=True))


def _check(arena: Arena, agent: Agent, picks: list[Submission], games: pd.DataFrame, offered: pd.DataFrame) -> None:
    if not agent.outside:
        raise ArenaError(f"{agent.name} makes its own picks. Use `join` to register an agent of yours.")
    bets, market = [(pick.game_id, pick.subject) for pick in picks], MARKETS[agent.market]
    decided = _bets(read_frame(arena.conn, LOGGED, [agent.name, [pick.game_id for pick in picks]]))
    offered = offered[offered["market"] == agent.market]
    priced, contradicted = _bets(offered), _bets(offered[offered["is_contradicted"]])
    waiting = set(games.loc[games["is_waiting"] & (games["window"] == "morning"), "game_id"])
    for pick, bet in zip(picks, bets, strict=True):
        troubles = {
            "is decided already, and a decision can't be changed": bet in decided,
            "is not on today's slate": pick.game_id not in set(games["game_id"]),
            "is picked twice": bets.count(bet) > 1,
            f"has no side {pick.side!r} in the {agent.market} market": pick.side not in market.sides,
            f"needs a `subject`: the {market.subject} that the bet is about": market.subject and not pick.subject,
            f"takes no `subject` in the {agent.market} market": pick.subject and not market.subject,
            f"has no {agent.market} price yet": bet not in priced,
            "has a price that contradicts the rest, so try it again later": bet in contradicted,
            "waits for its clubs' last results, which count from 10:00 UTC": pick.game_id in waiting,
        }
        if trouble := next((trouble for trouble, holds in troubles.items() if holds), None):
            named = " ".join(filter(None, bet))
            raise ArenaError(f"{named} {trouble}. Nothing was logged; look at `slate` and send the rest again.")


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
