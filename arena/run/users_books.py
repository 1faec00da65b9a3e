"""ARENA_BOOKS, held against the books whose prices are stored."""

from agents.spelling import likeliest
from arena.context import Arena
from arena.facts.reader import read_books
from models.markets.books import UNNAMED_BOOK, book_name


def unknown_books(arena: Arena) -> list[str]:
    """A sentence for each name that matches none. Before any book has a price, there is nothing to match."""
    known = {book_name(book) for book in read_books(arena.conn, arena.now())} if arena.settings.books else set()
    names = {name.lower(): name for name in sorted(known - {UNNAMED_BOOK}, key=str.lower)}
    return [
        f"ARENA_BOOKS names {name}, and no book of that name has had a price. "
        f"Did you mean {names[likeliest(name, names)]}? The books are {', '.join(names.values())}."
        for name in arena.settings.books
        if names and book_name(name) not in known
    ]
