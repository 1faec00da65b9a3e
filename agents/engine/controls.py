"""Three agents with no skill, to show what luck and the vig do alone."""

import hashlib

import numpy as np

from agents.definition import Agent
from agents.engine.board import Board, Prices
from models.arrays import Mask

CONTROLS = tuple(
    Agent.model_validate(
        {"name": name, "nickname": nickname, "style": style, "control": name}
        | {"stake": 1, "stake_cap": 1, "daily_cap": 1, "trust": 0, "needs_starters": False}
    )
    for name, nickname, style in [
        ("random", "Coin Flip", "A control: $1 a game on a side drawn from the game's id."),
        ("favourite", "Always Chalk", "A control: $1 a game on the favourite."),
        ("home", "Always Home", "A control: $1 a game on the home club."),
    ]
)


def coin(game_id: str) -> bool:
    """The same toss in every run and process, whatever else is on the board."""
    return bool(hashlib.sha256(game_id.encode()).digest()[0] & 1)


def backs_away(agent: Agent, board: Board, prices: Prices) -> Mask:
    """For each turn. In a dead heat the home club counts as the favourite."""
    if agent.control == "random":
        return np.array([coin(game_id) for game_id in board.column("game_id")], bool)
    return (prices.price[1] < prices.price[0]) & (agent.control == "favourite")
