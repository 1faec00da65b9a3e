"""Memories in words, and their embeddings. Agents that took or passed on the same side share one."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np
import pandas as pd
import psycopg

from agents.conditions import holds, names_in
from agents.engine.columns import SIDE_NAMES, STYLE_COLUMNS, game_columns
from features.clubs import CLUBS
from memory.bets import logged_columns
from memory.frames import add_new_rows, read_frame
from memory.lessons.segments import SEGMENTS, describe, segments_of
from memory.recall.situations import TRAITS, TRAITS_SQL
from news.embedder import Embedder
from news.retrieval.vectors import as_vector

KEY = ["game_id", "decision_window", "market", "side", "subject"]

OF_THE_GAMES = "(game_id = ANY(%(games)s::text[]) OR %(games)s::text[] IS NULL)"
IS_REMEMBERED = """d.run = %(run)s AND d.settled_at <= %(moment)s AND NOT d.back_calculated
    AND (d.agent = %(agent)s OR %(agent)s::text IS NULL)"""
SETTLED = f"""
    SELECT d.agent, d.game_id, d.decision_window, d.market, coalesce(d.side, '') AS side, d.line, d.price, d.edge,
           d.sized_cents > 0 AS is_bet, d.decided_at, coalesce(d.subject, '') AS subject, d.subject_name
    FROM ledger d WHERE {IS_REMEMBERED} AND {OF_THE_GAMES}"""
GAMES = f"""
    SELECT s.game_id, s.decision_window, g.home, g.away, news.reason AS news, {TRAITS_SQL}
    FROM situations s JOIN games g USING (game_id)
    LEFT JOIN (SELECT DISTINCT ON (game_id) game_id, reason FROM signals
               WHERE run = %(run)s AND action IN ('reduce', 'veto') AND judged_at <= %(moment)s AND {OF_THE_GAMES}
               ORDER BY game_id, judged_at DESC) news USING (game_id)
    WHERE s.run = %(run)s AND s.decision_window IN ('morning', 'late') AND {OF_THE_GAMES}"""
UNEMBEDDED_LIVE = """
    SELECT game_id FROM decisions d
    WHERE run = 'live' AND settled_at BETWEEN coalesce(%(since)s::timestamptz, '-infinity') AND %(moment)s
        AND NOT back_calculated
        AND EXISTS (SELECT FROM situations s
                    WHERE (s.run, s.decision_window, s.game_id) = (d.run, d.decision_window, d.game_id))
        AND NOT EXISTS (SELECT FROM bet_embeddings e WHERE embedding_model = %(model)s
            AND (e.run, e.game_id, e.decision_window, e.market, e.side, e.subject)
              = (d.run, d.game_id, d.decision_window, d.market, coalesce(d.side, ''), coalesce(d.subject, '')))
    ORDER BY settled_at DESC LIMIT %(most)s"""


def read_memories(
    conn: psycopg.Connection[Any], run: str, moment: datetime, agent: str | None, games: Sequence[str] | None = None
) -> pd.DataFrame:
    """The decisions that the run had settled by the moment, skips too, each with its game's traits and news."""
    asked = {"run": run, "moment": moment, "agent": agent, "games": games}
    return read_frame(conn, SETTLED, asked).merge(read_frame(conn, GAMES, asked))


def games_that_may_fit(conn: psycopg.Connection[Any], run: str, condition: Sequence[str]) -> set[str]:
    """Those whose traits let a bet on some side meet the condition. What it asks of the bet itself is not tried."""
    games = read_frame(conn, f"SELECT game_id, {TRAITS_SQL} FROM situations WHERE run = %s", [run])
    every_side = np.arange(-1, len(SIDE_NAMES))[:, None]  # -1 had no price
    columns = game_columns({name: games[name].to_numpy(np.float32) for name in TRAITS}, every_side)
    fits = np.ones((len(every_side), len(games)), bool)
    for part in condition:
        if set(names_in(part)) <= set(columns):
            fits &= holds(part, columns.get)
    return set(games.loc[fits.any(axis=0), "game_id"].tolist())


def latest_games(
    conn: psycopg.Connection[Any], run: str, moment: datetime, agent: str | None, most: int | None
) -> list[str]:
    """The last games of which there are such decisions."""
    query = f"SELECT DISTINCT game_id FROM decisions d WHERE {IS_REMEMBERED} ORDER BY game_id DESC LIMIT %(most)s"
    asked = {"run": run, "moment": moment, "agent": agent, "most": most}
    return [game_id for (game_id,) in conn.execute(query, asked, prepare=False)]


def unembedded_live_games(
    conn: psycopg.Connection[Any], model: str, since: datetime | None, moment: datetime, most: int
) -> list[str]:
    """The game of each live decision settled between the two moments that has no embedding, the latest first."""
    asked = {"model": model, "since": since, "moment": moment, "most": most}
    return [game_id for (game_id,) in conn.execute(UNEMBEDDED_LIVE, asked, prepare=False)]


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
    query = f"""SELECT {", ".join(KEY)}, 1 AS done FROM bet_embeddings
                WHERE run = %s AND embedding_model = %s AND game_id = ANY(%s::text[])"""
    done = read_frame(conn, query, [run, model, memories["game_id"].unique().tolist()])
    distinct = memories.drop_duplicates(KEY).merge(done, how="left")
    return distinct[distinct["done"].isna()].sort_values("decided_at", ascending=False, kind="stable")


def embed(conn: psycopg.Connection[Any], run: str, embedder: Embedder, memories: pd.DataFrame) -> None:
    """Store their embeddings. Another model's are dropped, as the two can't be compared."""
    vectors = [as_vector(row) for row in embedder.embed(memory_texts(memories))]
    with conn.transaction():
        conn.execute("DELETE FROM bet_embeddings WHERE run = %s AND embedding_model <> %s", [run, embedder.name])
        add_new_rows(
            conn, "bet_embeddings", memories[KEY].assign(run=run, embedding_model=embedder.name, embedding=vectors)
        )


def likeness(
    conn: psycopg.Connection[Any], run: str, vector: str | None, games: Sequence[str] | None, most: int | None = None
) -> pd.DataFrame:
    """KEY and `likeness`, the cosine between the vector and the run's embeddings, by an exact scan.

    The nearest come first, and of equals the latest game. With no vector there are no rows.
    """
    query = f"""SELECT {", ".join(KEY)}, 1 - (embedding <=> %(vector)s::vector) AS likeness FROM bet_embeddings
                WHERE run = %(run)s AND %(vector)s::vector IS NOT NULL AND {OF_THE_GAMES}
                ORDER BY likeness DESC, game_id COLLATE "C" DESC LIMIT %(most)s"""
    return read_frame(conn, query, {"vector": vector, "run": run, "games": games, "most": most})


def has_embeddings(conn: psycopg.Connection[Any], run: str, model: str) -> bool:
    query = "SELECT EXISTS (SELECT FROM bet_embeddings WHERE run = %s AND embedding_model = %s)"
    return conn.execute(query, [run, model]).fetchall()[0][0]
