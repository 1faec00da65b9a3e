"""Recall for people: the settled decisions nearest in meaning to some words.

An embedding hardly tells "road underdog" from "home favourite". So the kinds of bet that the words name are applied
as a filter first, and what passes is ranked by meaning.
"""

from datetime import datetime
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.conditions import all_hold
from arena.context import Arena
from arena.errors import ArenaError, refusing
from memory.bets import logged_columns
from memory.frames import read_frame
from memory.lessons.plain_words import segments_asked
from memory.lessons.segments import describe
from memory.log import LIVE
from memory.recall.embeddings import embed, has_embeddings, likeness, memory_texts, read_memories, unembedded
from news.embedder import EmbedderError, load_embedder, model_name

# A day adds about a hundred. Past this many, a job or a search leaves the older ones for next time.
MOST_AT_ONCE = 300
COLUMNS = (
    "game_id game_date agent decision reason market side price stake outcome profit clv likeness memory rationale "
    "subject"
).split()


class Recollections(NamedTuple):
    """`memories` has COLUMNS, a decision a row. `notes` say what was searched, and what could not be."""

    memories: pd.DataFrame
    notes: list[str]


def embed_live(arena: Arena) -> str:
    """Embed the live run's newly settled memories. With none, no model is loaded."""
    done = _embed_missing(arena, LIVE, read_memories(arena.conn, LIVE, arena.now(), None), MOST_AT_ONCE)
    return f"Embedded {done} memories." if done else ""


def recall(
    arena: Arena,
    words: str,
    run: str = LIVE,
    agent: str | None = None,
    moment: datetime | None = None,
    limit: int = 10,
    embed_all: bool = False,
    by_meaning: bool = True,
) -> Recollections:
    """One decision for each game and subject, from what the run had settled by the moment: now, unless it is given."""
    if not words.strip():
        raise ArenaError("Say what to recall, such as 'road underdogs with a tired bullpen'.")
    market, condition = segments_asked(words)
    memories = read_memories(arena.conn, run, moment or arena.now(), agent)
    if memories.empty:
        return Recollections(pd.DataFrame(columns=COLUMNS), ["Nothing was settled by then, so there are no memories."])
    kept = all_hold(condition, logged_columns(memories).get) if condition else np.ones(len(memories), bool)
    memories = memories[kept & ((memories["market"] == market) if market else True)]
    notes = [f"{len(memories):,} settled decisions are on {describe(condition)}."] if condition else []

    try:
        if not by_meaning:
            raise ArenaError("Only the owner searches by meaning; others can name kinds of bet, like 'home underdogs'.")
        memories = _with_likeness(arena, run, words, memories, embed_all)
    except ArenaError as error:
        if not condition:
            raise
        memories = memories.assign(likeness=np.nan)
        notes.append(f"{error} Meanwhile the latest come first.")
    else:
        if lacking := int(memories["likeness"].isna().sum()):
            notes.append(f"{lacking:,} are not embedded yet, and come last: `arena recall --embed` embeds them.")
    # Among equals: the latest game, then a bet before a skip, then the earliest, which is likeliest to have a close.
    order = {"likeness": False, "game_id": False, "is_bet": False, "decided_at": True, "agent": True}
    best = memories.sort_values(list(order), ascending=list(order.values()))
    best = best.drop_duplicates(["game_id", "subject"]).head(limit)
    logged = read_frame(
        arena.conn,
        """SELECT game_id, game_date, agent, decision, reason, stake, outcome, profit, clv, rationale,
                  coalesce(subject, '') AS subject, market
           FROM decision_log WHERE run = %s AND game_id = ANY(%s::text[])""",
        [run, best["game_id"].tolist()],
    )
    found = best.assign(memory=memory_texts(best)).merge(logged)
    found = found.assign(game_date=found["game_date"].dt.date, subject=found["subject"].mask(found["subject"] == ""))
    return Recollections(found[COLUMNS], notes)


def _with_likeness(arena: Arena, run: str, words: str, memories: pd.DataFrame, embed_all: bool) -> pd.DataFrame:
    if memories.empty:
        return memories.assign(likeness=np.nan)
    name = arena.settings.arena_embedding_model
    if embed_all or run == LIVE:
        _embed_missing(arena, run, memories, None if embed_all else MOST_AT_ONCE)
    if not has_embeddings(arena.conn, run, model_name(name)):
        raise ArenaError("A backtest is searched by meaning only on request: run `arena recall` with --embed.")
    with refusing(EmbedderError):
        return memories.merge(likeness(arena.conn, run, load_embedder(name), words), how="left")


def _embed_missing(arena: Arena, run: str, memories: pd.DataFrame, most: int | None) -> int:
    name = arena.settings.arena_embedding_model
    missing = unembedded(arena.conn, run, model_name(name), memories).iloc[:most]
    batches = range(0, len(missing), MOST_AT_ONCE)
    with refusing(EmbedderError):
        # Each batch is stored as it is done, so that an interrupted request resumes.
        for start in arena.reporter.track(batches, "Embedding memories") if len(batches) > 1 else batches:
            embed(arena.conn, run, load_embedder(name), missing.iloc[start : start + MOST_AT_ONCE])
    return len(missing)
