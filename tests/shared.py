"""The real data and recorded services that may stand beside the checkout, read in place."""

import json
import subprocess
import sys
import urllib.request
from datetime import datetime
from pathlib import Path

from arena.settings import Settings

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"


def closed_environment():
    """Every service's address, moved to a closed loopback port."""
    services = [name for name, field in Settings.model_fields.items() if str(field.default).startswith("https://")]
    return {name.upper(): "http://127.0.0.1:9" for name in [*services, "arena_feeds", "anthropic_base_url"]}


class Replay:
    """The program that plays every outside service on loopback."""

    def __enter__(self):
        command = [sys.executable, SHARED / "tools/replay_services.py"]
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
        self.environment = dict(pair.split("=") for pair in self.process.stdout.readline().split()[1:])
        self.base = self.environment["ARENA_MLB_URL"].removesuffix("/mlb")
        # It loads its tables at the first request, which on a busy machine outlasts a source's patience.
        for path in ("mlb/api/v1/schedule?date=2025-05-30", "espn/scoreboard", "feed"):
            urllib.request.urlopen(f"{self.base}/{path}").close()
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()

    def set(self, **state):
        urllib.request.urlopen(f"{self.base}/_set", json.dumps(state, default=str).encode()).close()

    def calls(self):
        with urllib.request.urlopen(f"{self.base}/_calls") as reply:
            return json.load(reply)

    def point(self, arena, moment):
        """Aim the arena's sources here, and move both clocks to the moment."""
        moment = datetime.fromisoformat(moment) if isinstance(moment, str) else moment
        for name, address in self.environment.items():
            setattr(arena.settings, name.lower(), address)
        arena.settings.arena_now = moment
        self.set(now=moment)
