"""Memories in words, and their embeddings. Agents that took or passed on the same side share one."""

from datetime import datetime
from typing import Any

import pandas as pd
import psycopg

from agents.conditions import holds, names_in
from agents.engine.columns import STYLE_COLUMNS
from features.clubs import CLUBS
from memory.bets import logged_columns
from memory.frames import add_new_rows, read_frame
from memory.lessons.segments import SEGMENTS, describe, segments_of
from memory.recall.situations import TRAITS_SQL
from news.embedder import Embedder
from news.retrieval.vectors import as_vector

KEY = ["game_id", "decision_window", "market", "side", "subject"]

SETTLED = """
    SELECT d.agent, d.game_id, d.decision_window, d.market, coalesce(d.side, '') AS side, d.line, d.price, d.edge,
           d.sized_cents > 0 AS is_bet, d.decided_at, coalesce(d.subject, '') AS subject, d.subject_name
    FROM ledger d
    WHERE d.run = %(run)s AND d.settled_at <= %(moment)s AND NOT d.back_calculated
      AND (d.agent = %(agent)s OR %(agent)s::text IS NULL)"""
GAMES = f"""
    SELECT s.game_id, s.decision_window, g.home, g.away, news.reason AS news, {TRAITS_SQL}
    FROM situations s JOIN games g USING (game_id)
    LEFT JOIN (SELECT DISTINCT ON (game_id) game_id, reason FROM signals
               WHERE run = %(run)s AND action IN ('reduce', 'veto') AND judged_at <= %(moment)s
               ORDER BY game_id, judged_at DESC) news USING (game_id)
    WHERE s.run = %(run)s"""


def read_memories(conn: psycopg.Connection[Any], run: str, moment: datetime, agent: str | None) -> pd.DataFrame:
    """The decisions that the run had settled by the moment, skips too, each with its game's traits and news."""
    asked = {"run": run, "moment": moment, "agent": agent}
    return read_frame(conn, SETTLED, asked).merge(read_frame(conn, GAMES, asked))


def memory_texts(memories: pd.DataFrame) -> list[str]:
    """Each memory in words: the kind of bet, the game and its news. The result is left out, as nobody asks by it."""
    columns = logged_columns(memories)
    fits = {part: holds(part, columns.get) for part in SEGMENTS if names_in(part)[0] not in STYLE_COLUMNS}
    texts = []
    told = memories[["market", "side", "subject", "subject_name", "home", "away", "news"]]
    for row, memory in enumerate(told.itertuples(index=False)):
        met = [
            part for segment in segments_of(memory.market) if (part := segment.condition) in fits and fits[part][row]
        ]
        home, away = (CLUBS[club].name if club in CLUBS else club for club in (memory.home, memory.away))
        backed = {"home": f" on the {home}", "away": f" on the {away}", "": ", with no price"}.get(memory.side, "")
        segment, market = describe(met), memory.market.replace("_", " ")
        if isinstance(memory.subject_name, str):
            market += f" of {CLUBS[memory.subject].name if memory.subject in CLUBS else memory.subject_name}"
        news = f" News: {memory.news}" if isinstance(memory.news, str) else ""
        texts.append(f"{away} at {home}, {market}{backed}.{news} {segment[0].upper()}{segment[1:]}.")
    return texts


def unembedded(conn: psycopg.Connection[Any], run: str, model: str, memories: pd.DataFrame) -> pd.DataFrame:
    """One of these memories for each meaning that the model has not embedded, the latest first."""
    query = f"SELECT {', '.join(KEY)}, 1 AS done FROM bet_embeddings WHERE run = %s AND embedding_model = %s"
    distinct = memories.drop_duplicates(KEY).merge(read_frame(conn, query, [run, model]), how="left")
    return distinct[distinct["done"].isna()].sort_values("decided_at", ascending=False, kind="stable")


def embed(conn: psycopg.Connection[Any], run: str, embedder: Embedder, memories: pd.DataFrame) -> None:
    """Store their embeddings. Another model's are dropped, as the two can't be compared."""
    vectors = [as_vector(row) for row in embedder.embed(memory_texts(memories))]
    with conn.transaction():
        conn.execute("DELETE FROM bet_embeddings WHERE run = %s AND embedding_model <> %s", [run, embedder.name])
        add_new_rows(
            conn, "bet_embeddings", memories[KEY].assign(run=run, embedding_model=embedder.name, embedding=vectors)
        )


def likeness(conn: psycopg.Connection[Any], run: str, embedder: Embedder, text: str) -> pd.DataFrame:
    """KEY and `likeness`, the cosine between the text and each of the run's embeddings: an exact scan."""
    query = f"""SELECT {", ".join(KEY)}, 1 - (embedding <=> %s::vector) AS likeness
                FROM bet_embeddings WHERE run = %s AND embedding_model = %s"""
    return read_frame(conn, query, [as_vector(embedder.embed([text])[0]), run, embedder.name])


def has_embeddings(conn: psycopg.Connection[Any], run: str, model: str) -> bool:
    query = "SELECT EXISTS (SELECT FROM bet_embeddings WHERE run = %s AND embedding_model = %s)"
    return conn.execute(query, [run, model]).fetchall()[0][0]
