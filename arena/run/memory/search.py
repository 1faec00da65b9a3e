"""Recall for people: the settled decisions nearest in meaning to some words.

An embedding hardly tells "road underdog" from "home favourite". So the kinds of bet that the words name are applied
as a filter first, and what passes is ranked by meaning.
"""

from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np
import pandas as pd

from agents.conditions import all_hold
from arena.context import Arena
from arena.errors import ArenaError, refusing
from arena.run.memory.live import last_visit, note_visit
from memory.bets import logged_columns
from memory.frames import read_frame
from memory.lessons.plain_words import segments_asked
from memory.lessons.segments import describe
from memory.log import LIVE
from memory.recall.embeddings import (
    embed,
    games_that_may_fit,
    has_embeddings,
    latest_games,
    likeness,
    memory_texts,
    read_memories,
    unembedded,
    unembedded_live_games,
)
from news.embedder import EmbedderError, load_embedder, model_name
from news.retrieval.vectors import as_vector

# A day adds about a hundred. Past this many, a job or a search leaves the older ones for next time.
MOST_AT_ONCE = 300
EMBEDDER = "embedder"  # its visit to the lab is noted when it leaves nothing unembedded
OVERLAP = timedelta(days=1)  # a settlement is stamped before it is committed
GAMES_READ = (300, 3000, None)  # the latest and the nearest so many, and more only if they leave the answer in doubt
# Among equals: the latest game, then a bet before a skip, then the earliest, which is likeliest to have a close.
ORDER = {"likeness": False, "game_id": False, "is_bet": False, "decided_at": True, "agent": True}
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
    games = _unembedded_games(arena)
    done = games and _embed_missing(arena, LIVE, read_memories(arena.conn, LIVE, arena.now(), None, games))
    if done and not _unembedded_games(arena):
        note_visit(arena.conn, EMBEDDER, arena.now())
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
    until = moment or arena.now()
    if not latest_games(arena.conn, run, until, agent, 1):
        return Recollections(pd.DataFrame(columns=COLUMNS), ["Nothing was settled by then, so there are no memories."])

    def matching(games: list[str] | None) -> pd.DataFrame:
        memories = read_memories(arena.conn, run, until, agent, games)
        kept = all_hold(condition, logged_columns(memories).get) if condition else np.ones(len(memories), bool)
        return memories[kept & ((memories["market"] == market) if market else True)]

    vector, trouble = None, None
    try:
        if not by_meaning:
            raise ArenaError("Only the owner searches by meaning; others can name kinds of bet, like 'home underdogs'.")
        if embed_all:
            _embed_missing(arena, run, matching(None), None)
        elif run == LIVE and (games := _unembedded_games(arena)):
            _embed_missing(arena, run, matching(games))
        vector = _vector_of(arena, run, words)
    except ArenaError as error:
        if not condition:
            raise
        trouble = f"{error} Meanwhile the latest come first."

    nearest = likeness(arena.conn, run, vector, None, max(filter(None, GAMES_READ), default=0))
    fitting = None
    for most in GAMES_READ:
        # The nearest may all be of another kind of bet. So before more is read, the games' traits rule most out.
        if condition and most != GAMES_READ[0] and fitting is None:
            fitting = games_that_may_fit(arena.conn, run, condition)
        latest, near = latest_games(arena.conn, run, until, agent, most), nearest.iloc[:most]
        is_whole = most is None or len(latest) < most or (fitting is not None and len(fitting) < most)
        games_read = fitting if is_whole else {it for it in (*latest, *near["game_id"]) if not fitting or it in fitting}
        chosen = None if games_read is None else sorted(games_read)
        memories = matching(chosen).merge(likeness(arena.conn, run, vector, chosen), how="left")
        best = memories.sort_values(list(ORDER), ascending=list(ORDER.values()))
        best = best.drop_duplicates(["game_id", "subject"]).head(limit)
        # A game that was not read ranks below the last of `near`; or, with all embeddings read, it is older.
        if len(near) == most:
            last = near.iloc[-1]
            is_tied = (best["likeness"] == last["likeness"]) & (best["game_id"] >= last["game_id"])
            is_sure = (best["likeness"] > last["likeness"]) | is_tied
        else:
            is_sure = best["likeness"].notna() | best["game_id"].isin(latest)
        if is_whole or is_sure.sum() == limit:
            break
    some = "" if is_whole else "At least "
    notes = [f"{some}{len(memories):,} settled decisions are on {describe(condition)}."] if condition else []
    if trouble:
        notes.append(trouble)
    elif lacking := int(memories["likeness"].isna().sum()):
        notes.append(f"{some}{lacking:,} are not embedded yet, and come last: `arena recall --embed` embeds them.")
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


def _vector_of(arena: Arena, run: str, words: str) -> str | None:
    name = arena.settings.arena_embedding_model
    if not has_embeddings(arena.conn, run, model_name(name)):
        if run == LIVE:  # none of its memories matched
            return None
        raise ArenaError("A backtest is searched by meaning only on request: run `arena recall` with --embed.")
    with refusing(EmbedderError):
        return as_vector(load_embedder(name).embed([words])[0])


def _unembedded_games(arena: Arena) -> list[str]:
    """The latest live games with a memory that has no embedding. None was settled before the last time that all had."""
    model = model_name(arena.settings.arena_embedding_model)
    if not has_embeddings(arena.conn, LIVE, model):
        arena.conn.execute("DELETE FROM lab_visits WHERE proposer = %s", [EMBEDDER])
    complete_at = last_visit(arena.conn, EMBEDDER)
    since = complete_at and min(complete_at, arena.now()) - OVERLAP
    return sorted(set(unembedded_live_games(arena.conn, model, since, arena.now(), 20 * MOST_AT_ONCE)))


def _embed_missing(arena: Arena, run: str, memories: pd.DataFrame, most: int | None = MOST_AT_ONCE) -> int:
    name = arena.settings.arena_embedding_model
    missing = unembedded(arena.conn, run, model_name(name), memories).iloc[:most]
    batches = range(0, len(missing), MOST_AT_ONCE)
    with refusing(EmbedderError):
        # Each batch is stored as it is done, so that an interrupted request resumes.
        for start in arena.reporter.track(batches, "Embedding memories") if len(batches) > 1 else batches:
            embed(arena.conn, run, load_embedder(name), missing.iloc[start : start + MOST_AT_ONCE])
    return len(missing)
