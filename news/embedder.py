"""Texts as unit vectors: all-MiniLM-L6-v2 on ONNX Runtime, or any model through the sentence-transformers extra."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
MAX_TOKENS = 256
BATCH = 8
# The hub's client tries again and again, and has no limit on a whole download. A slate can't wait for that.
DOWNLOAD_SECONDS = 40
# A hub that hangs delays a slate once, and not once for each game.
REST_SECONDS = 600

Vectors = NDArray[np.float32]

_failures: dict[str, tuple[float, str]] = {}


class EmbedderError(ValueError):
    """The embedding model can't be had."""


class _OutOfReach(EmbedderError):
    """Its library is here, and its files are not."""


@dataclass(frozen=True)
class Embedder:
    """Vectors of two embedders can be compared only if their names are the same."""

    name: str
    encode: Callable[[list[str]], Vectors]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """A row of length 1 for each text."""
        return self.encode(list(texts)) if len(texts) else np.empty((0, 0), np.float32)


def model_name(name: str | None) -> str:
    """The name that `load_embedder(name)` will have, without loading it."""
    return name or DEFAULT_MODEL


def load_embedder(name: str | None = None) -> Embedder:
    """The named model, downloaded the first time and loaded once in a process."""
    name = model_name(name)
    if name in _failures and time.monotonic() < _failures[name][0]:
        raise EmbedderError(_failures[name][1])
    try:
        return _load(name)
    except EmbedderError as error:
        _failures[name] = time.monotonic() + REST_SECONDS, str(error)
        raise


def download_model(name: str | None = None) -> None:
    """Bring the model into the hub's cache, however long that takes."""
    name = model_name(name)
    _open(name, may_download=True)
    _failures.pop(name, None)


def unload_embedders() -> None:
    """Free the models' memory; the next use loads one again."""
    _load.cache_clear()


@cache
def _load(name: str) -> Embedder:
    with suppress(_OutOfReach):
        return _open(name, may_download=False)
    # Only a process of its own can be stopped in mid-download. Xet's transfer would not hear its alarm.
    command = [sys.executable, "-P", "-m", "news.embedder", name, str(DOWNLOAD_SECONDS)]
    with suppress(subprocess.TimeoutExpired):
        environment = os.environ | {"HF_HUB_DISABLE_XET": "1"}
        subprocess.run(command, env=environment, capture_output=True, timeout=DOWNLOAD_SECONDS + 10)
    try:
        return _open(name, may_download=False)
    except _OutOfReach as error:
        raise EmbedderError(
            f"The embedding model {name} is out of reach: it could not be downloaded within {DOWNLOAD_SECONDS} s. "
            "`arena news embed` waits for it, or says what is wrong."
        ) from error


def _open(name: str, *, may_download: bool) -> Embedder:
    # Both libraries read these when they are first imported.
    os.environ["ORT_DISABLE_TELEMETRY"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    try:
        is_default = name == DEFAULT_MODEL
        return Embedder(name, _onnx_model(may_download) if is_default else _sentence_transformer(name, may_download))
    except EmbedderError:
        raise
    except Exception as error:  # the hub's, the tokenizer's and the runtimes' errors share no base class
        raise _OutOfReach(
            f"The embedding model {name} is out of reach ({type(error).__name__}). "
            "Check the connection to huggingface.co, and ARENA_EMBEDDING_MODEL."
        ) from error


def _onnx_model(may_download: bool) -> Callable[[list[str]], Vectors]:
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    def file(path: str) -> str:
        return hf_hub_download(DEFAULT_MODEL, path, token=False, local_files_only=not may_download)

    tokenizer = Tokenizer.from_file(file("tokenizer.json"))
    tokenizer.enable_truncation(MAX_TOKENS)
    tokenizer.enable_padding()
    options = onnxruntime.SessionOptions()
    # A service embeds a few texts an hour: it should neither spin between them nor keep its largest batch's memory.
    options.enable_cpu_mem_arena = False
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(file("onnx/model.onnx"), options, providers=["CPUExecutionProvider"])

    def encode_batch(texts: list[str]) -> Vectors:
        encoded = tokenizer.encode_batch(texts)
        ids, mask = np.array([e.ids for e in encoded]), np.array([e.attention_mask for e in encoded])
        tokens = session.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})[0]
        pooled = (tokens * mask[:, :, None]).sum(axis=1)
        return (pooled / np.linalg.norm(pooled, axis=1, keepdims=True)).astype(np.float32)

    def encode(texts: list[str]) -> Vectors:
        # A batch is padded to its longest text, so like lengths go together.
        order = np.argsort([len(text) for text in texts], kind="stable")
        batches = [encode_batch([texts[i] for i in order[at : at + BATCH]]) for at in range(0, len(texts), BATCH)]
        return np.concatenate(batches)[np.argsort(order)]

    return encode


def _sentence_transformer(name: str, may_download: bool) -> Callable[[list[str]], Vectors]:
    try:
        from sentence_transformers import SentenceTransformer
    except ImportError:
        raise EmbedderError(
            f"The embedding model {name} needs the sentence-transformers extra. "
            "Run `make install EXTRAS=sentence-transformers`, or unset ARENA_EMBEDDING_MODEL."
        ) from None
    model = SentenceTransformer(name, local_files_only=not may_download)
    return lambda texts: np.asarray(model.encode(texts, normalize_embeddings=True, show_progress_bar=False), np.float32)


if __name__ == "__main__":
    # Interrupted, the hub's client removes its half of a file. Killed, it would leave one behind at every try.
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.alarm(int(sys.argv[2]))
    download_model(sys.argv[1])
