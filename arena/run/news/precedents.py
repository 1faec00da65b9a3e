"""The slice of memory in Claude's prompt for a game: a few like games and a few like stories, and how they went."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import pandas as pd

from agents.engine.columns import game_traits
from arena.context import Arena
from arena.facts.reader import read_quotes
from memory.recall.precedents import Precedent, games_like, read_precedent, stories_like
from memory.recall.situations import situation_vectors
from models.markets.offers import offers
from news.embedder import EmbedderError, load_embedder

LIKE_GAMES, LIKE_STORIES, ITEMS_ASKED = 2, 3, 4
HEADLINE_LENGTH = 90


def prompt_slice(arena: Arena, turn: Any, bundle_texts: Sequence[str]) -> str:
    """A line for each precedent, from the live games settled by the turn's moment; empty while there are none.

    `turn` is a row of turns as `itertuples` gives it, with its features where they are at hand. Headlines in the
    slice are outsiders' words, to be quoted as such.
    """
    moment = turn.moment.to_pydatetime()
    games = games_like(arena.conn, _situation(arena, turn), turn.window, moment, LIKE_GAMES + LIKE_STORIES)
    stories = _stories(arena, bundle_texts, moment) if games else {}
    leads = {game_id: f'Like news, "{title[:HEADLINE_LENGTH]}"' for game_id, title in stories.items()}
    leads |= dict.fromkeys([game_id for game_id in games if game_id not in stories][:LIKE_GAMES], "Like game")
    return "\n".join(f"{lead}: {_told(read_precedent(arena.conn, game_id, moment))}" for game_id, lead in leads.items())


def _situation(arena: Arena, turn: Any) -> list[float]:
    # A moment that is missing has no zone until it is given one.
    turns = pd.DataFrame([turn._asdict()]).assign(
        starter_changed_at=pd.to_datetime([turn.starter_changed_at], utc=True)
    )
    priced = offers(turns, read_quotes(arena.conn, turn.moment, game_ids=[turn.game_id]), arena.settings.arena_book)
    first = priced[priced["is_first"] & ~priced["shopping"]].set_index("market").reindex(["moneyline", "total"])
    traits = game_traits(turns, [first.loc["moneyline", "market_probability"]], [first.loc["total", "line"]])
    return situation_vectors(traits)[0].tolist()


def _stories(arena: Arena, texts: Sequence[str], moment: datetime) -> dict[str, str]:
    if not texts:
        return {}
    try:
        embedder = load_embedder(arena.settings.arena_embedding_model)
    except EmbedderError:
        # The news job has named this failure already, and like games are worth having without like stories.
        return {}
    return stories_like(arena.conn, embedder.name, embedder.embed(texts[:ITEMS_ASKED]), moment, LIKE_STORIES)


def _told(past: Precedent) -> str:
    signal = f"{past.action}, hurting {past.hurts}" if past.hurts else past.action or "none"
    picks = ", ".join(f"{count} on {side}" for side, count in sorted(past.picks.items())) or "none bet"
    parts = [f"{past.game_date} {past.away} at {past.home}", f"signal {signal}", f"agents: {picks}"]
    if past.home_at_bet is not None and past.home_at_close is not None:
        parts.append(f"home's market chance {past.home_at_bet:.1%} to {past.home_at_close:.1%} at the close")
    return "; ".join([*parts, f"final {past.away} {past.away_runs}, {past.home} {past.home_runs}."])
