"""What a run's agents saw, for other agents to play afterwards."""

import numpy as np
import pandas as pd

from agents.engine.board import Board
from arena.context import Arena
from arena.db.connection import Connection
from arena.facts.reader import read_games
from arena.run.snapshot import Snapshot
from features.catalogue import FEATURE_NAMES
from features.parks import PARKS
from memory.log import LIVE
from models.arrays import among


def keep_board(conn: Connection, run: str, board: Board) -> None:
    conn.execute("INSERT INTO run_boards VALUES (%s, %b)", [run, board.to_bytes()])


def run_board(arena: Arena, run: str, live_season: int | None = None) -> Board | None:
    """None where the run has played no game yet. Of the live run, one season may be asked for."""
    board = _live_board(arena, live_season) if run == LIVE else _kept_board(arena, run)
    if board is None:
        return None
    # A board that an earlier release stored lacks the newer features. Whether a park has a roof can still be told.
    features = board.features.reindex(columns=list(FEATURE_NAMES))
    if features["open_air"].isna().any():
        games = read_games(arena.conn, arena.now(), game_ids=board.turns["game_id"].unique().tolist())
        roofed = games.loc[games["park"].isin([key for key, park in PARKS.items() if park.roof != "open"]), "game_id"]
        features["open_air"] = (~among(board.turns["game_id"], roofed)).astype("float32")
    return Board.build(board.turns, board.offers, features)


def _kept_board(arena: Arena, run: str) -> Board | None:
    kept = arena.conn.execute("SELECT board FROM run_boards WHERE run = %s", [run], binary=True).fetchone()
    return Board.from_bytes(kept[0]) if kept else None


def _live_board(arena: Arena, season: int | None) -> Board | None:
    """The stored snapshots as one board. A game that has not begun is left out: it can still be decided in time."""
    decision_rounds = arena.conn.execute(
        """SELECT inputs FROM decision_rounds s
           WHERE is_roster_turn AND coalesce(extract(year FROM game_date) = %s::int, true)
               AND EXISTS (SELECT FROM decisions d WHERE d.run = 'live' AND d.game_id = ANY(s.game_ids))
           ORDER BY decision_round""",
        [season],
        binary=True,
    )
    boards = {number: Snapshot.from_bytes(inputs).board.of_games() for number, (inputs,) in enumerate(decision_rounds)}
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
    # An earlier release offered the live run an archive's opens, which nobody could have had.
    offers = offers[offers["turn"].isin(np.flatnonzero(~turns["is_open"]))]
    return Board.build(turns, offers.drop(columns="board"), features)
