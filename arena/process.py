"""Setting up a command's process, before any large library is loaded. A notebook's process is its owner's to set."""

import ctypes
import gc
import os
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_ARENA_MAX = -1, -3, -8  # of glibc's malloc.h

_modules_frozen = 0


def tune_process() -> None:
    # Our matrices are small. On a busy machine BLAS threads wait on each other, and triple a backtest's time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # XGBoost's idle threads would spin for some milliseconds after each call.
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")
    # Arrow's own allocator reserves a gigabyte at once, which counts against a cap on memory.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # At the usual 700, the collector goes over the libraries' million objects again and again.
    gc.set_threshold(50_000)
    if set_option := getattr(ctypes.CDLL(None), "mallopt", None):
        # Or each large array's pages go back to the kernel, and are faulted in again for the next.
        set_option(M_MMAP_THRESHOLD, 32 << 20)
        set_option(M_TRIM_THRESHOLD, 128 << 20)
        # The end of a thread's own heap is never trimmed on request, and the service's jobs run in threads.
        set_option(M_ARENA_MAX, 1)


def freeze_libraries() -> None:
    """If modules were loaded since the last call, leave all that is alive now out of later collections."""
    global _modules_frozen
    if len(sys.modules) > _modules_frozen:
        _modules_frozen = len(sys.modules)
        gc.collect()
        gc.freeze()
