"""A Python forecaster is loaded, fitted and asked in a process of its own, so that it can stop only its own agents.

The arena holds a Forecaster whose functions send their arguments down a pipe. What the forecaster reads of the past is
asked for back up it. The process is kept for further questions, and so stays with the code that it loaded.
"""

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from functools import partial
from multiprocessing.connection import Connection
from typing import Any

import pandas as pd

from models.forecaster import NO_ANSWER, Forecaster, Past
from models.own.python import from_python
from models.processes import SECONDS_TO_LEAVE, Lost, Process, name_and_pipe

SECONDS_ON_A_LIVE_DAY = 180  # to load, for a fit, or for an answer
GAVE, FAILED = "gave", "failed"  # any other reply is the name of a part of the past


class _Apart:
    """After a hang or a crash, every question gets that error at once."""

    def __init__(self, name: str, seconds: float | None) -> None:
        self.process, self.seconds, self.lock, self.lost = Process(__name__, name), seconds, threading.Lock(), ""
        try:
            declared, can_fit, can_price = self.ask(None)
        except ValueError as error:
            self.process.end(0)
            self.lost = f"can't load the forecaster {name}: {error}" if self.lost else str(error)
            return
        self.forecaster: Forecaster = replace(
            declared,
            predict=lambda fitted, turns, past: self.ask(("predict", fitted, turns), past),
            fit=(lambda examples: self.ask(("fit", examples))) if can_fit else None,
            price=(lambda *frames: self.ask(("price", *frames))) if can_price else None,
        )

    def ask(self, question: object, past: Past | None = None) -> Any:
        with self.lock:
            if self.lost:
                raise ValueError(self.lost)
            try:
                kind, said = self.process.answer(self.seconds, question)
                while kind not in (GAVE, FAILED):
                    kind, said = self.process.answer(self.seconds, getattr(past, kind)(*said))
            except Lost as error:
                self.lost = f"it {error}"
                raise ValueError(self.lost) from None
            except BaseException:  # its reply would be taken for the next question's
                self.lost = "it was stopped"
                self.process.end(0)
                raise
        if kind == FAILED:
            raise ValueError(said)
        return said


@dataclass
class _Loaded:
    seconds: float | None = None
    by_name: dict[str, _Apart] = field(default_factory=dict)

    def end(self) -> None:
        for apart in self.by_name.values():
            apart.process.end(SECONDS_TO_LEAVE)


_for_good = _Loaded()
_loaded = ContextVar("loaded forecasters", default=_for_good)
atexit.register(_for_good.end)


def in_its_process(name: str) -> Forecaster:
    """The same one for as long as its process lasts. Under a time limit, one that was lost is not waited for again."""
    if name.startswith("__main__:"):  # there is no file by which to tell that it has changed
        raise ValueError(f"{name} is in no module. In a notebook, give the function or the estimator itself")
    loaded = _loaded.get()
    apart = loaded.by_name.get(name)
    if not apart or (apart.lost and not loaded.seconds):
        apart = loaded.by_name[name] = _Apart(name, loaded.seconds)
    if apart.lost:
        raise ValueError(apart.lost)
    return apart.forecaster


@contextmanager
def loaded_afresh(live: bool = False) -> Iterator[None]:
    """Inside, a forecaster is its code as it is now, and its process ends afterwards. `live` sets the time limit."""
    if _loaded.get().seconds:
        yield
        return
    token = _loaded.set(loaded := _Loaded(SECONDS_ON_A_LIVE_DAY if live else None))
    try:
        yield
    finally:
        _loaded.reset(token)
        loaded.end()


def _answer_questions(name: str, pipe: Connection) -> None:
    """The forecaster's own process."""
    threading.Thread(target=_end_with, args=[os.getppid()], daemon=True).start()
    try:
        own = from_python(name)
    except ValueError as error:
        pipe.send((FAILED, str(error)))
        return

    def read(part: str, *arguments: object) -> Any:
        pipe.send((part, arguments))
        return pipe.recv()

    def predict(fitted: bytes, turns: pd.DataFrame) -> pd.DataFrame:
        said = own.predict(fitted, turns, Past._make(partial(read, part) for part in Past._fields))
        return said.filter(list(NO_ANSWER))

    functions: dict[str, Any] = {"predict": predict, "fit": own.fit, "price": own.price}
    blanks: dict[str, Any] = dict.fromkeys(functions)
    pipe.send((GAVE, (Forecaster(**vars(own) | blanks), bool(own.fit), bool(own.price))))
    while True:
        function, *arguments = pipe.recv()
        try:
            pipe.send((GAVE, functions[function](*arguments)))
        except BaseException as error:
            pipe.send((FAILED, f"{type(error).__name__}: {error}".removeprefix("ValueError: ")))


def _end_with(arena: int) -> None:
    """So that one which hangs does not outlive an arena that was killed."""
    while os.getppid() == arena:
        threading.Event().wait(1)
    os._exit(1)


if __name__ == "__main__":
    with suppress(EOFError, OSError):  # the arena has no more questions, or this is a forked child
        _answer_questions(*name_and_pipe())
