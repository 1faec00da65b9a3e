"""Storing who is who: MLB's id, Retrosheet's id, a name and a birthday."""

import pandas as pd

from arena.db.connection import Connection
from memory.frames import copy_frame

# In order. The first three leave each Retrosheet id with one row: MLB's where that is known.
MERGE = [
    # Known only by Retrosheet's id here, but already joined to MLB's: it is that player.
    """UPDATE arriving_players a SET player = p.player FROM players p
       WHERE a.player = a.retrosheet_id AND p.retrosheet_id = a.retrosheet_id""",
    # Stored under Retrosheet's id, and now joined to MLB's: the old row hands over what it knew, and his props.
    """WITH old AS (
           DELETE FROM players p USING arriving_players a
           WHERE p.player = a.retrosheet_id AND a.player <> a.retrosheet_id RETURNING p.*, a.player AS new_id),
       props AS (
           UPDATE quotes q SET subject = old.new_id FROM old WHERE q.subject = old.player AND NOT EXISTS (
               SELECT FROM quotes n WHERE (n.game_id, n.market, n.book, n.known_at, n.subject, n.line)
                                        = (q.game_id, q.market, q.book, q.known_at, old.new_id, q.line)))
       UPDATE arriving_players a SET born = coalesce(a.born, old.born) FROM old WHERE a.retrosheet_id = old.player""",
    # The register has moved a Retrosheet id to another player.
    """UPDATE players p SET retrosheet_id = NULL FROM arriving_players a
       WHERE p.retrosheet_id = a.retrosheet_id AND p.player <> a.player""",
    """INSERT INTO players AS p (player, retrosheet_id, name, born)
       SELECT DISTINCT ON (player) player, retrosheet_id, name, born FROM arriving_players ORDER BY player, born
       ON CONFLICT (player) DO UPDATE
       SET retrosheet_id = coalesce(excluded.retrosheet_id, p.retrosheet_id),
           name = CASE WHEN excluded.retrosheet_id IS NULL THEN excluded.name ELSE p.name END,
           born = coalesce(excluded.born, p.born)
       WHERE excluded.retrosheet_id IS NOT NULL AND excluded.retrosheet_id IS DISTINCT FROM p.retrosheet_id
          OR excluded.retrosheet_id IS NULL AND excluded.name <> p.name
          OR excluded.born IS NOT NULL AND excluded.born IS DISTINCT FROM p.born""",
]


def store_players(conn: Connection, players: pd.DataFrame) -> int:
    """Merge `player` and `name`, with `retrosheet_id` and `born` where given. Returns how many rows changed.

    No stored value gives way to a missing one. A name that comes with no Retrosheet id is MLB's own, which is the
    one that news uses, so it replaces the stored name; a name from the register or Retrosheet only fills a gap.
    """
    if players.empty:
        return 0
    arriving = players.reindex(columns=["player", "retrosheet_id", "name", "born"]).dropna(subset=["player", "name"])
    arriving = arriving.astype({"player": "str", "retrosheet_id": "str"}).assign(born=pd.to_datetime(arriving["born"]))
    arriving = arriving[arriving["retrosheet_id"].isna() | ~arriving["retrosheet_id"].duplicated()]
    with conn.transaction():
        conn.execute("SELECT pg_advisory_xact_lock(hashtext('players'))")
        conn.execute("CREATE TEMP TABLE arriving_players (LIKE players)")
        copy_frame(conn, "arriving_players", arriving)
        changed = [conn.execute(step).rowcount for step in MERGE][-1]
        conn.execute("DROP TABLE arriving_players")
    return changed
