import sys

import numpy as np
import pytest

from news.embedder import DEFAULT_MODEL, EmbedderError, load_embedder
from news.retrieval.vectors import embed_pending, nearest, similarities
from news.sources.stories import store_articles
from tests.news.notes import NOON, article

TEXTS = ["Cubs closer has a sore elbow and may need surgery", "Ticket prices rise", "Reliever injures his arm"]
TORCH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"


def test_like_meanings_are_near_and_a_vector_does_not_depend_on_its_batch():
    embedder = load_embedder(None)
    vectors = embedder.embed(TEXTS)
    assert vectors.shape == (3, 384) and np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert vectors[0] @ vectors[2] > vectors[0] @ vectors[1] + 0.2
    assert np.allclose(embedder.embed(TEXTS[1:2])[0], vectors[1], atol=1e-5)


def test_with_nothing_to_embed_no_model_is_loaded(conn):
    assert embed_pending(conn, "nobody/no-such-model") == 0


def test_a_change_of_model_embeds_again_and_meanwhile_never_mixes_vectors(conn):
    store_articles(conn, map(article, TEXTS))
    assert (embed_pending(conn, None), embed_pending(conn, None)) == (3, 0)
    conn.execute("UPDATE articles SET embedding_model = 'older', embedding = '[1,0]' WHERE article = 1")
    assert set(similarities(conn, None, [(1, "CHC"), (2, "CHC")])) == {(2, "CHC")}
    assert TEXTS[0] not in [row["title"] for row in nearest(conn, load_embedder(None), "hurt pitcher", NOON, 5)]
    assert embed_pending(conn, None) == 1
    kinds = conn.execute("SELECT DISTINCT embedding_model, vector_dims(embedding) FROM articles").fetchall()
    assert kinds == [(DEFAULT_MODEL, 384)]


def test_another_model_without_the_extra_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    with pytest.raises(EmbedderError, match="make install EXTRAS=sentence-transformers"):
        load_embedder("sentence-transformers/all-mpnet-base-v2")


def test_the_extra_gives_the_same_vectors_and_takes_over_the_articles(conn):
    pytest.importorskip("sentence_transformers", reason="needs the sentence-transformers extra")
    agreement = (load_embedder(TORCH_MODEL).embed(TEXTS) * load_embedder(None).embed(TEXTS)).sum(axis=1)
    assert agreement.min() > 0.9999
    store_articles(conn, map(article, TEXTS))
    assert (embed_pending(conn, None), embed_pending(conn, TORCH_MODEL)) == (3, 3)
    assert (len(similarities(conn, TORCH_MODEL, [(1, "CHC")])), len(similarities(conn, None, [(1, "CHC")]))) == (1, 0)
