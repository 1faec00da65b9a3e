"""Every benchmark from an empty database, or those named, each in a process of its own."""

import subprocess
import sys
import time

from benchmarks.harness import forget_kept

# The pipeline leaves the backtest that others copy. Those up to `pages` are timed, and want an idle machine.
NAMES = """pipeline model sweep memory history long_log many_quotes pages market midday run_distribution innings
    strikeouts challengers rivals verdict lessons news two_sources rehearsal crashes outages service_memory
    contradictions fair_price""".split()

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(NAMES):
        sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from {', '.join(NAMES)}.")
    if not sys.argv[1:]:
        forget_kept()
    failed = []
    for name in sys.argv[1:] or NAMES:
        print(f"\n== {name}", flush=True)
        began = time.monotonic()
        if subprocess.run([sys.executable, "-u", "-m", f"benchmarks.{name}"]).returncode:
            failed.append(name)
        print(f"== {name} took {time.monotonic() - began:.0f} s", flush=True)
    sys.exit(f"Failed: {', '.join(failed)}." if failed else 0)
