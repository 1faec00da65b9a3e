"""A Python strategy runs in a process of its own, so that whatever it does costs only its own agent's turn.

Games go down a pipe one at a time, and answers come back as plain data.
"""

import signal
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

from agents.custom import Answer, Failure, Game, NoSuchStrategy, Pick, as_data, from_data, load_strategy
from models.processes import SECONDS_TO_LEAVE, Lost, Process, name_and_pipe

SECONDS_TO_IMPORT, SECONDS_A_GAME = 30, 30
# After so many hangs or crashes in a row it is asked no more: a season of time limits would take a day.
MOST_LOST_IN_A_ROW = 3
MAX_TEXT = 10_000


def ask(strategy: str, games: Iterable[Game]) -> list[Answer | None]:
    """Its answer to each game, in order. After a hang or a crash, a new process takes the next game."""
    answers: list[Answer | None] = []
    waiting, lost = iter(games), 0
    game = next(waiting, None)
    while game:
        with _started(strategy) as process:
            if unable := _imported(process)[0]:
                return [*answers, unable, *(unable for _ in waiting)]
            try:
                while game:
                    answers.append(from_data(process.answer(SECONDS_A_GAME, game)))
                    game, lost = next(waiting, None), 0
            except Lost as error:
                answers.append(Failure(f"It {error}."))
                lost += 1
                if lost == MOST_LOST_IN_A_ROW:
                    unasked = Failure(f"It was not asked, after it hung or crashed on {lost} games in a row.")
                    return [*answers, *(unasked for _ in waiting)]
                game = next(waiting, None)
    return answers


def why_missing(strategy: str) -> str | None:
    """Why the name leads nowhere. None if the code is there, even if it fails."""
    with _started(strategy) as process:
        return _imported(process)[1]


@contextmanager
def _started(strategy: str) -> Iterator[Process]:
    process = Process(__name__, strategy)
    try:
        yield process
        process.end(SECONDS_TO_LEAVE)
    finally:
        process.end(0)


def _imported(process: Process) -> tuple[Answer | None, str | None]:
    """The failure of its import, if any, and why its name leads nowhere, if it does."""
    try:
        failure, missing = process.answer(SECONDS_TO_IMPORT)
    except Lost as error:
        return Failure(f"Its import {error}."), None
    return from_data(failure), missing


def _answer_games(name: str, pipe: Connection) -> None:
    """The strategy's own process. Its alarm ends one that hangs after the arena itself was killed."""
    signal.alarm(2 * SECONDS_TO_IMPORT)
    try:
        strategy = load_strategy(name)
    except BaseException as error:
        pipe.send((as_data(_failure(error)), str(error) if isinstance(error, NoSuchStrategy) else None))
        return
    pipe.send((None, None))
    while True:
        signal.alarm(0)
        game = pipe.recv()
        signal.alarm(2 * SECONDS_A_GAME)
        answer: Answer | None
        try:
            answer = strategy(game)
            if isinstance(answer, Pick):
                answer = Pick(answer.side[:MAX_TEXT], answer.rationale[:MAX_TEXT], answer.stake, answer.probability)
            elif answer is not None:
                answer = Failure(f"it returned {type(answer).__name__}, not a Pick or None")
        except BaseException as error:
            answer = _failure(error)
        pipe.send(as_data(answer))


def _failure(error: BaseException) -> Failure:
    where = traceback.extract_tb(error.__traceback__)[-1]
    what = "".join(traceback.format_exception_only(error))
    return Failure(f"{what.strip()[:MAX_TEXT]} ({Path(where.filename).name}, line {where.lineno})")


if __name__ == "__main__":
    with suppress(EOFError, OSError):  # the arena has no more games, or this is a forked child
        _answer_games(*name_and_pipe())
