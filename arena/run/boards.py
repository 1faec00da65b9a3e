"""What a run's agents saw, for other agents to play afterwards."""

import pandas as pd

from agents.engine.board import Board
from arena.context import Arena
from arena.db.connection import Connection
from arena.run.snapshot import Snapshot
from features.catalogue import FEATURE_NAMES
from memory.log import LIVE


def keep_board(conn: Connection, run: str, board: Board) -> None:
    conn.execute("INSERT INTO run_boards VALUES (%s, %b)", [run, board.to_bytes()])


def run_board(arena: Arena, run: str) -> Board | None:
    """None where the run has played no game yet."""
    if run == LIVE:
        return _live_board(arena)
    kept = arena.conn.execute("SELECT board FROM run_boards WHERE run = %s", [run], binary=True).fetchone()
    return Board.from_bytes(kept[0]) if kept else None


def _live_board(arena: Arena) -> Board | None:
    """The stored snapshots as one board. A game that has not begun is left out: it can still be decided in time."""
    decision_rounds = arena.conn.execute(
        """SELECT inputs FROM decision_rounds s
           WHERE NOT is_outside
               AND EXISTS (SELECT FROM decisions d WHERE d.run = 'live' AND d.game_id = ANY(s.game_ids))
           ORDER BY decision_round""",
        binary=True,
    )
    boards = {number: Snapshot.from_bytes(inputs).board for number, (inputs,) in enumerate(decision_rounds)}
    if not boards:
        return None
    turns = pd.concat({number: board.turns for number, board in boards.items()})
    turns = turns.drop_duplicates(["game_id", "window"], keep="last").sort_values(["game_date", "moment", "game_id"])
    turns = turns[turns["starts_at"] <= arena.now()]
    if turns.empty:
        return None
    features = pd.concat({number: board.features for number, board in boards.items()}).loc[turns.index]
    offers = pd.concat([board.offers.assign(board=number) for number, board in boards.items()], ignore_index=True)
    offers["turn"] = turns.index.get_indexer(pd.MultiIndex.from_frame(offers[["board", "turn"]]))
    return Board.build(
        turns.reset_index(drop=True),
        offers[offers["turn"] >= 0].drop(columns="board").reset_index(drop=True),
        features.reindex(columns=list(FEATURE_NAMES)).reset_index(drop=True),
    )
