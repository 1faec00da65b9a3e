"""Articles in pgvector. Each vector carries its model's name, and is only compared with that model's."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime
from typing import Any

import psycopg
from psycopg.rows import dict_row

from features.clubs import CLUBS
from news.embedder import Embedder, load_embedder, model_name
from news.wording import words

QUESTION = "{club} player scratched from the lineup, exits with an injury or is placed on the injured list; postponed"
# Each batch is stored as it is done, so that an interrupted import resumes.
BATCH = 256


def as_vector(row: Iterable[float]) -> str:
    """The text that `%s::vector` reads."""
    return f"[{','.join(f'{value:.7g}' for value in row)}]"


def embed_pending(
    conn: psycopg.Connection[Any], name: str | None, track: Callable[[Sequence[Any]], Iterable[Any]] = iter
) -> int:
    """Embed each article that lacks this model's vector, and return how many. With none, no model is loaded."""
    # The news is in the first sentence, and the time taken grows with the length.
    pending = conn.execute(
        """SELECT article, title || '. ' || left(summary, 160) FROM articles
           WHERE sport <> 'other' AND embedding_model IS DISTINCT FROM %s ORDER BY known_at DESC, article""",
        [model_name(name)],
    ).fetchall()
    if not pending:
        return 0
    embedder = load_embedder(name)
    _embed_questions(conn, embedder)
    batches = [pending[at : at + BATCH] for at in range(0, len(pending), BATCH)]
    for batch in track(batches) if len(batches) > 1 else batches:
        vectors = [as_vector(row) for row in embedder.embed([text for _, text in batch])]
        with conn.transaction():
            conn.execute("SELECT pg_advisory_xact_lock(hashtext('articles'))")
            conn.execute(
                """UPDATE articles a SET embedding_model = %s, embedding = v.embedding::vector
                   FROM unnest(%s::int[], %s::text[]) v (article, embedding) WHERE a.article = v.article""",
                [embedder.name, [article for article, _ in batch], vectors],
            )
    return len(pending)


def _embed_questions(conn: psycopg.Connection[Any], embedder: Embedder) -> None:
    if conn.execute("SELECT 1 FROM club_questions WHERE embedding_model = %s", [embedder.name]).fetchone():
        return
    vectors = embedder.embed([QUESTION.format(club=club.name) for club in CLUBS.values()])
    conn.execute(
        """INSERT INTO club_questions SELECT club, %s, embedding::vector
           FROM unnest(%s::text[], %s::text[]) v (club, embedding)
           ON CONFLICT (club) DO UPDATE
           SET embedding_model = excluded.embedding_model, embedding = excluded.embedding""",
        [embedder.name, list(CLUBS), [as_vector(row) for row in vectors]],
    )


def similarities(
    conn: psycopg.Connection[Any], name: str | None, pairs: Sequence[tuple[int, str]]
) -> dict[tuple[int, str], float]:
    """For each (article, club), how near the article is to the club's question. One with no vector is left out."""
    rows = conn.execute(
        """SELECT article, q.club, 1 - (a.embedding <=> q.embedding)
           FROM unnest(%s::int[], %s::text[]) wanted (article, club)
           JOIN articles a USING (article) JOIN club_questions q ON q.club = wanted.club
           WHERE a.embedding_model = %s AND q.embedding_model = a.embedding_model""",
        [[article for article, _ in pairs], [club for _, club in pairs], model_name(name)],
    )
    return {(article, club): similarity for article, club, similarity in rows}


def nearest(
    conn: psycopg.Connection[Any], embedder: Embedder | None, text: str, moment: datetime, limit: int
) -> list[dict[str, Any]]:
    """The stories known at the moment that are nearest to the text in meaning and in words; without an embedder,
    those that have its words."""
    query = """
        WITH latest AS (
            SELECT DISTINCT ON (story) * FROM articles WHERE known_at <= %(moment)s
            ORDER BY story, known_at DESC, article DESC
        ), scored AS (
            SELECT *,
                   CASE WHEN embedding_model = %(model)s THEN 1 - (embedding <=> %(vector)s::vector) END AS similarity,
                   (SELECT coalesce(avg((folded ~ ('\\m' || word))::int), 0)::float8
                    FROM unnest(%(words)s::text[]) word) AS word_share
            FROM latest, LATERAL (SELECT lower(regexp_replace(normalize(title || ' ' || left(summary, 300), NFKD),
                                                              '[\\u0300-\\u036f]', '', 'g')) AS folded OFFSET 0) f
            WHERE sport <> 'other'
        )
        SELECT first_seen_at, published_at, title, summary, source, url, similarity FROM scored
        WHERE similarity IS NOT NULL OR word_share > 0
        ORDER BY coalesce(similarity, 0) + 0.3 * word_share DESC, published_at DESC LIMIT %(limit)s"""
    asked = {
        "moment": moment,
        "limit": limit,
        "words": [word for word in words(text) if len(word) > 1][:12],
        "model": embedder and embedder.name,
        "vector": embedder and as_vector(embedder.embed([text])[0]),
    }
    return conn.cursor(row_factory=dict_row).execute(query, asked).fetchall()
