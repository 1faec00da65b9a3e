"""Answers on the task board. A reviewer's approval only lets one be scored, once, on the seasons held back."""

import hashlib
import tempfile
import tomllib
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from pydantic import BaseModel

from agents.definition import Agent
from agents.engine.season import play
from agents.roster import RosterError, parse_agent
from arena.context import Arena
from arena.db.locks import alone, is_held
from arena.errors import ArenaError, refusing
from arena.facts.reader import read_games, read_many_quotes
from arena.ingest.files.forecasts import read_forecasts
from arena.plain_text import printable
from arena.research.system import System, at_flat_stakes, evidence, grounds, load_system_games, system_bets
from arena.research.tried import count_trials
from arena.roster.filters import tables_named
from arena.run.backtest import load_board
from arena.seasons import name_seasons
from arena.tasks import board
from memory.frames import read_frame
from models.contribution import contribution
from models.forecaster import HOUSE, is_imported, is_python
from models.markets.close import closing_quotes
from models.markets.consensus import home_chances
from models.markets.packed import of_markets

Kind = Literal["system", "agent", "forecasts", "fix"]

MOST_CHARACTERS, LONGEST_REVIEW = 2_000_000, 1000
# Each one makes every later verdict on those seasons stricter, the owner's backtests' included.
ANSWERS_A_TOKEN = 5
SCORING = "scoring an answer"


class ForecastFile(BaseModel):
    """What stands for one among the things tried."""

    digest: str


@dataclass(frozen=True)
class Score:
    is_found: bool
    sentence: str


def submit(arena: Arena, number: int, kind: Kind, body: str) -> None:
    """It counts as an attempt from now on, approved or not."""
    body = printable(body)
    if not 0 < len(body.strip()) <= MOST_CHARACTERS:
        raise ArenaError(f"An answer holds 1 to {MOST_CHARACTERS:,} characters.")
    with arena.conn.transaction():
        task = board.own_task(arena, number)
        if (kind == "fix") != (task.kind == "ticket"):
            wanted = "a fix" if task.kind == "ticket" else "a system, an agent or forecasts"
            raise ArenaError(f"Task {number} is a {task.kind}, which is answered with {wanted}.")
        given = arena.conn.execute("SELECT FROM task_answers WHERE (task, author) = (%s, %s)", [number, arena.caller])
        if given.rowcount >= ANSWERS_A_TOKEN:
            raise ArenaError(f"You have answered task {number} {ANSWERS_A_TOKEN} times, the most. Hand it back.")
        if kind == "forecasts":
            _forecasts(arena, task, body)
            count_trials(arena.conn, [ForecastFile(digest=hashlib.sha256(body.encode()).hexdigest())], task.held_back)
        elif kind != "fix":
            count_trials(arena.conn, [_rules(task, kind, body)], task.held_back)
        insert = "INSERT INTO task_answers (task, author, kind, body, submitted_at) VALUES (%s, %s, %s, %s, %s)"
        arena.conn.execute(insert, [number, task.taker, kind, body, arena.now()])
        arena.conn.execute("UPDATE tasks SET taken_until = NULL WHERE task = %s", [number])


def read_answers(arena: Arena, number: int) -> pd.DataFrame:
    query = """SELECT answer, author, kind, submitted_at, reviewer, is_approved, review, body FROM task_answers
               WHERE task = %s ORDER BY answer"""
    return read_frame(arena.conn, query, [number])


def review(arena: Arena, number: int, approve: bool, reason: str = "") -> str:
    """A rejected answer opens the task again. An approved one is scored, and that closes a question either way."""
    if approve and arena.caller and is_held(arena, SCORING):
        raise ArenaError("The arena is scoring an answer, and scores one at a time. Try again in a few minutes.")
    with alone(arena, SCORING) if approve else nullcontext():
        return _review(arena, number, approve, reason)


def _review(arena: Arena, number: int, approve: bool, reason: str) -> str:
    me, task = board.actor(arena), board.read_task(arena, number)
    waiting = "SELECT answer, author, kind, body FROM task_answers WHERE task = %s AND is_approved IS NULL"
    found = arena.conn.execute(waiting, [number]).fetchone()
    if not found or task.state != "in review":
        raise ArenaError(f"Task {number} has no answer to review: {board.standing(task)}.")
    answer, author, kind, body = found
    if author == me:
        raise ArenaError("Nobody reviews their own work. It waits for another reviewer.")
    score = _score(arena, task, kind, body) if approve and kind != "fix" else None
    with arena.conn.transaction():
        decided = arena.conn.execute(
            """UPDATE task_answers SET reviewer = %s, is_approved = %s, review = %s
               WHERE answer = %s AND is_approved IS NULL""",
            [me, approve, printable(reason)[:LONGEST_REVIEW], answer],
        )
        if not decided.rowcount:
            raise ArenaError("Somebody else has just reviewed that answer.")
        if score:
            board.close(arena, number, "found" if score.is_found else "not found", score.sentence)
    return f"Task {number}: {board.standing(board.read_task(arena, number))}. {score.sentence if score else ''}".strip()


def _score(arena: Arena, task: Any, kind: Kind, body: str) -> Score:
    [(tried,)] = arena.conn.execute("SELECT tried_on(%s::smallint[])", [task.held_back])
    if kind == "forecasts":
        return _score_forecasts(arena, task, _forecasts(arena, task, body), tried)
    rules = _rules(task, kind, body)
    if isinstance(rules, System):
        bets, _ = system_bets(load_system_games(arena, task.held_back), rules)
    else:
        bets = _flat_bets(arena, rules, task.held_back)
    judged_on, low, high = evidence(bets, tried)
    made = f"The {kind} made {len(bets):,} bets in {name_seasons(task.held_back)}."
    return Score(low > 0, f"{made} {grounds(judged_on, low, high, tried)}")


def _rules(task: Any, kind: Kind, body: str) -> System | Agent:
    """From TOML. No code is run for an answer."""
    try:
        fields = tomllib.loads(body)
    except (ValueError, RecursionError) as error:
        raise ArenaError(f"The {kind} is not TOML: {error}.") from None
    tables = fields.get("agent", [fields])
    if not isinstance(tables, list) or len(tables) != 1 or not isinstance(tables[0], dict):
        raise ArenaError(f"An answer holds one {kind}.")
    fields = {"market": task.market} | tables[0]
    if fields["market"] != task.market:
        raise ArenaError(f"Task {task.task} is about the {task.market} market, so its answer must bet that.")
    rules: System | Agent
    if kind == "system":
        rules = System.read(fields.pop("condition", ""), fields.pop("side", ""), **fields)
    else:
        rules = _agent(fields)
    if tables_named(rules.agents()[0] if isinstance(rules, System) else rules):
        raise ArenaError("An answer can't use an imported table, as the arena can't tell when its rows were known.")
    return rules


def _agent(fields: dict[str, Any]) -> Agent:
    forecaster = str(fields.get("forecaster", HOUSE))
    if fields.get("strategy") or fields.get("outside") or is_python(forecaster) or is_imported(forecaster):
        raise ArenaError("An answer can't be Python or an outside agent, and its forecaster must be a built-in one.")
    with refusing(RosterError):
        return parse_agent({"name": "answer"} | fields, "The answer", find_code=False)


def _flat_bets(arena: Arena, agent: Agent, seasons: list[int]) -> pd.DataFrame:
    """The agent's picks, staked as a system's are, since a verdict judges the picks and not their sizes."""
    history = load_board(arena, seasons, agents=[agent])
    played = play([agent], history.board, history.results)
    bets = at_flat_stakes(history.board, played.offer[0, played.picked[0]], history.results, history.quotes)
    return bets[bets["outcome"].isin(["won", "lost", "push"])]


def _forecasts(arena: Arena, task: Any, body: str) -> pd.Series:
    if task.market != "moneyline":
        raise ArenaError("A forecast file answers only a question about the moneyline. Use a system or an agent.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "answer.csv"
        path.write_text(body, "utf-8")
        try:
            forecasts = read_forecasts(arena.conn, path, task.held_back).forecasts["home_win_probability"].dropna()
        except ArenaError as error:
            raise ArenaError(str(error).replace(f"{folder}/", "")) from None
    if forecasts.empty:
        raise ArenaError(f"The file forecasts no game of {name_seasons(task.held_back)}, on which it would be scored.")
    return forecasts


def _score_forecasts(arena: Arena, task: Any, forecasts: pd.Series, tried: int) -> Score:
    games = read_games(arena.conn, arena.now(), seasons=task.held_back)
    quotes = read_many_quotes(arena.conn, arena.now(), seasons=task.held_back)
    close = home_chances(closing_quotes(of_markets(quotes, ["moneyline"]), games))
    games = games[games["game_id"].isin(close.index) & ((games["home_runs"] - games["away_runs"]).abs() > 0)]
    # A game that the file leaves out counts as agreeing with the close, so choosing games gains it nothing by itself.
    market = games["game_id"].map(close)
    own = games["game_id"].map(forecasts).fillna(market)
    if games.empty:
        raise ArenaError(f"No game of {name_seasons(task.held_back)} has a closing price to score it against.")
    added = contribution(games["home_runs"] > games["away_runs"], own, {"close": market}, games["game_date"], tried)
    if added.verdict == "too good to be true":
        return Score(False, "The forecasts are too good to be true: they seem to know the results.")
    margin = added.allowed * added.weight_error
    return Score(
        added.verdict == "adds",
        f"On {added.games:,} games of {name_seasons(task.held_back)}, the forecasts earn a weight of"
        f" {added.weight:.2f} ±{margin:.2f} beside the close, allowing for luck and for {tried:,} attempts."
        " They are self-reported: the file came after the games, so the arena can't tell what its author knew.",
    )
