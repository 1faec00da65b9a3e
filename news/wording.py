"""Outside text, made plain enough to store and to compare."""

import html
import re
import unicodedata
from functools import lru_cache

UNSTORABLE = re.compile(r"[\x00\ud800-\udfff]")
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
TAG = re.compile(r"</?[a-zA-Z!][^<>]*>")
ACCENTS = re.compile(r"[\u0300-\u036f]")
TYPOGRAPHY = str.maketrans("’‘`“”–—‑", "'''\"\"---")


def storable(text: str) -> str:
    """With a mark in place of what Postgres refuses."""
    return UNSTORABLE.sub("\ufffd", text)


def one_line(text: str, limit: int) -> str:
    """Without control characters or runs of spaces, cut to the limit."""
    return " ".join(storable(CONTROLS.sub(" ", text)).split())[:limit].rstrip()


def without_markup(text: str) -> str:
    return html.unescape(TAG.sub(" ", text))


def unaccented(text: str) -> str:
    """Díaz as Diaz, and curly quotes as straight ones. Capitals stay: they mark names."""
    plain = ACCENTS.sub("", unicodedata.normalize("NFKD", text)).translate(TYPOGRAPHY)
    # Scrapers leave a space where a link ended: "the Rangers ' closer".
    return re.sub(r" ('s?|[,.])(?= |$)", r"\1", plain)


@lru_cache(maxsize=1024)
def words(text: str) -> list[str]:
    return re.findall(r"\w+", unaccented(text).lower())
