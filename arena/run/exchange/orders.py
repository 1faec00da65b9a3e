"""Orders as they are stored, and whether the exchange is open. A limit is given back only to the token that set it."""

import secrets
from dataclasses import dataclass, field, fields
from datetime import date, datetime

import pandas as pd
from psycopg.rows import class_row

from arena.context import Arena
from arena.db.connection import Connection
from arena.errors import ArenaError
from memory.frames import read_frame
from memory.log import EXCHANGE

CLOSED = "The exchange is closed. The arena's owner opens it with `arena exchange open`."
# Nothing has to run at first pitch: an order is open only for as long as this says so.
STATUS = """CASE WHEN ended IS NOT NULL THEN ended
                 WHEN invite IN (SELECT invite FROM invites WHERE revoked_at < lapses_at) THEN 'withdrawn'
                 WHEN least(lapses_at, starts_at) <= %(now)s
                     OR (status <> 'scheduled' AND status_seen_at <= %(now)s) THEN 'lapsed'
                 ELSE 'open' END"""
LISTED = f"""
    SELECT order_id, agent, game_id, market, subject, side, line, stake_cents * 0.01 AS stake,
           coalesce(cents, 0) * 0.01 AS matched, pot / nullif(cents, 0) AS price, {STATUS} AS status, posted_at,
           CASE WHEN invite IN (SELECT invite FROM invites WHERE agent = %(caller)s AND revoked_at IS NULL)
                THEN limit_price END AS limit_price
    FROM exchange_orders o JOIN games USING (game_id), LATERAL (
        SELECT sum(d.stake_cents) AS cents, sum(d.stake_cents * price) AS pot
        FROM exchange_fills f JOIN decisions d USING (bet_number)
        WHERE f.order_id = o.order_id AND (d.run, d.game_id, d.agent) = ('exchange', o.game_id, o.agent)
            AND d.subject IS NOT DISTINCT FROM o.subject) fills
    WHERE game_date = %(day)s AND coalesce(agent = %(caller)s, true) ORDER BY arrival"""


@dataclass
class Order:
    agent: str
    game_id: str
    market: str
    subject: str | None
    side: str
    line: float | None
    stake_cents: int
    limit_price: float = field(repr=False)
    market_probability: float
    posted_at: datetime
    lapses_at: datetime
    invite: int | None = None
    used_cents: int = 0
    ended: str | None = None
    order_id: str = field(default_factory=lambda: secrets.token_hex(8))

    @property
    def bet(self) -> tuple[str, str, str | None]:
        return self.game_id, self.market, self.subject


COLUMNS = [it.name for it in fields(Order)]


def is_open(conn: Connection) -> bool:
    return bool(conn.execute("SELECT FROM exchange_openings WHERE closed_at IS NULL").rowcount)


def hold_orders(conn: Connection) -> None:
    """Until the transaction ends, nobody else posts, matches or withdraws."""
    conn.execute("LOCK exchange_orders IN EXCLUSIVE MODE")


def open_exchange(arena: Arena) -> None:
    with arena.conn.transaction():
        hold_orders(arena.conn)
        if not is_open(arena.conn):
            arena.conn.execute("INSERT INTO runs (run) VALUES (%s) ON CONFLICT DO NOTHING", [EXCHANGE])
            arena.conn.execute("INSERT INTO exchange_openings VALUES (%s)", [arena.now()])


def close_exchange(arena: Arena) -> int:
    """Withdraws every open order, and says how many. Matched bets stand."""
    with arena.conn.transaction():
        hold_orders(arena.conn)
        arena.conn.execute("UPDATE exchange_openings SET closed_at = %s WHERE closed_at IS NULL", [arena.now()])
        return _withdraw(arena, "true")


def withdraw(arena: Arena, order_id: str) -> None:
    """What is left of one of the caller's orders."""
    if not _withdraw(arena, "order_id = %(order_id)s AND agent = %(caller)s", order_id):
        raise ArenaError("You have no open order with that id. `orders` lists yours.")


def _withdraw(arena: Arena, which: str, order_id: str = "") -> int:
    return arena.conn.execute(
        f"""UPDATE exchange_orders o SET ended = 'withdrawn' FROM games g
            WHERE g.game_id = o.game_id AND {STATUS} = 'open' AND {which}""",
        {"now": arena.now(), "caller": arena.caller, "order_id": order_id},
    ).rowcount


def open_orders(arena: Arena) -> list[Order]:
    """Oldest first."""
    query = f"""SELECT {", ".join(COLUMNS)} FROM exchange_orders JOIN games USING (game_id)
                WHERE game_date = %(day)s AND {STATUS} = 'open' ORDER BY arrival"""
    cursor = arena.conn.cursor(row_factory=class_row(Order))
    return cursor.execute(query, {"now": arena.now(), "day": arena.today()}).fetchall()


def store(conn: Connection, orders: list[Order]) -> None:
    conn.cursor().executemany(
        f"""INSERT INTO exchange_orders ({", ".join(COLUMNS)}) VALUES ({", ".join(f"%({it})s" for it in COLUMNS)})
            ON CONFLICT (order_id) DO UPDATE SET used_cents = excluded.used_cents, ended = excluded.ended""",
        [vars(order) for order in orders],
    )


def listed(arena: Arena, day: date | None = None) -> pd.DataFrame:
    """A day's orders: a token's own, or for the owner everybody's, without their limits."""
    rows = read_frame(arena.conn, LISTED, {"now": arena.now(), "day": day or arena.today(), "caller": arena.caller})
    return rows if arena.caller else rows.drop(columns="limit_price")
