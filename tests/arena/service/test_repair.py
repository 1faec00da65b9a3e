"""From a reply in a new shape to a merged fix, with scripted coding commands on a copy of the source."""

import json
import re
import shlex
import shutil
import socket
import sys
import zipfile
from dataclasses import replace

import pytest
from pydantic import SecretStr

from arena.errors import ArenaError
from arena.reports.audit.whole import check_log
from arena.run.day import steps
from arena.service.repair import attempt
from arena.service.repair.reproduce import JOBS
from arena.service.repair.restart import Restart
from arena.service.repair.worktree import GUARDED, git, needs_the_owner
from arena.tasks import board
from arena.tasks.ticket_file import save_ticket
from arena.tasks.tickets import PACKAGES
from tests.arena.reports.standings.logged import add_decision, insert
from tests.shared import ROOT

KEY = "a-key-for-the-odds"
CODER = """
import json, os, pathlib, sys
pathlib.Path(sys.argv[2]).write_text(json.dumps([sys.stdin.read(), dict(os.environ)]))
for path, old, new in json.loads(sys.argv[1]):
    file = pathlib.Path(path)
    file.write_text(file.read_text().replace(old, new) if old else new)
"""
# The copy's tests read the source as text, which spares them a second's imports.
READS = "def test_it():\n    assert {!r} in open('arena/ingest/sources/mlb.py').read()\n"
FIX = [
    ["arena/ingest/sources/mlb.py", "from pydantic import ", "from pydantic import AliasChoices, "],
    [
        "arena/ingest/sources/mlb.py",
        "dates: list[Day]",
        'dates: list[Day] = Field(alias=AliasChoices("dates", "days"))',
    ],
    ["arena/ingest/sources/mlb.py", "(alias=AliasChoices", "(validation_alias=AliasChoices"],
    ["tests/test_days.py", "", READS.format('"days"')],
]
BREAK = ["arena/ingest/sources/mlb.py", "MLB Stats API", "MLB"]
# A new test that, as it runs, empties an old one.
TAMPERS = FIX[-1][2] + "    open('tests/test_name.py', 'w').write('def test_it(): pass')\n"
# It answers one request for its health as `arena serve` would after a tick.
SERVICE = """
import http.server, sys
class Health(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200); self.send_header("X-Has-Ticked", sys.argv[2]); self.end_headers()
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Health).serve_forever()
"""


@pytest.fixture
def ticketed(arena, chat):
    """An arena to which MLB has twice sent its schedule with a field renamed."""
    arena.settings.arena_tasks, arena.settings.arena_mlb_url = True, chat.url
    arena.settings.odds_api_key = SecretStr(KEY)
    chat.answers["/api/v1/schedule"] = {"days": [], "note": KEY}
    assert steps.settle_job(arena).has_failed and steps.settle_job(arena).has_failed
    return arena


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    folder = tmp_path / "checkout"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "tests").mkdir()
    (folder / "tests/test_name.py").write_text(READS.format("MLB Stats API"))
    for words in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "-m", "Begin"]):
        git(folder, *words)
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return folder


def repair(arena, checkout, edits):
    words = [sys.executable, "-c", CODER, json.dumps(edits), str(checkout.parent / "given.json")]
    arena.settings.arena_repair_command = shlex.join(words)
    try:
        return attempt.repair(arena, 1, merge=True, checkout=checkout)
    except ArenaError as error:
        return str(error)


def test_a_changed_reply_shape_opens_one_ticket_that_holds_no_key(ticketed, tmp_path):
    [ticket] = board.read_tasks(ticketed).itertuples()
    assert (ticket.times_seen, ticket.state) == (2, "open")
    assert ticket.goal == "A reply from MLB Stats API can't be read as a Schedule, at its field dates."
    save_ticket(ticketed, 1, tmp_path / "ticket.zip")
    with zipfile.ZipFile(tmp_path / "ticket.zip") as archive:
        assert json.loads(archive.read("replies/0")) == {"days": [], "note": "***"}
        assert [name for name in archive.namelist() if KEY.encode() in archive.read(name)] == []
        assert not {"invites", "orders", "tasks"} & set(json.loads(archive.read("manifest.json"))["tables"])
    assert KEY not in str(ticketed.conn.execute("SELECT traceback, stack FROM tasks").fetchall())


def test_a_crash_and_a_failed_audit_each_open_a_ticket_but_not_while_the_board_is_off(arena, monkeypatch):
    monkeypatch.setattr(steps, "sync_box_scores", lambda _: {}["a rival's pick"])
    add_decision(arena.conn, "2025-05-01", run="past")
    arena.conn.execute("UPDATE decisions SET profit_cents = 1")
    for arena.settings.arena_tasks in (False, True, True):
        assert steps.stats_job(arena).has_failed
        failed = sum(found.differences > 0 for found in check_log(arena, []))
        assert len(board.read_tasks(arena)) == (1 + failed) * arena.settings.arena_tasks
    assert failed and board.read_task(arena, 1).goal.startswith("The stats job crashed with KeyError in arena/run/day/")
    [(stack, traceback)] = arena.conn.execute("SELECT stack, traceback FROM tasks WHERE task = 1")
    assert "rival" in traceback and "rival" not in stack


def test_a_ticket_holds_nothing_of_the_owners_own_bets(arena, monkeypatch, tmp_path):
    monkeypatch.setattr(steps, "sync_box_scores", lambda _: 1 / 0)
    game_id, arena.settings.arena_tasks = add_decision(arena.conn, "2025-05-01", run="tracked", agent="my_own"), True
    corrected = {"corrected_at": arena.now(), "outcome": "lost", "profit_cents": -123456}
    insert(arena.conn, "corrections", run="tracked", agent="my_own", game_id=game_id, **corrected)
    steps.stats_job(arena)
    save_ticket(arena, 1, tmp_path / "ticket.zip")
    with zipfile.ZipFile(tmp_path / "ticket.zip") as archive:
        tables = json.loads(archive.read("manifest.json"))["tables"]
    assert [tables[name]["rows"] for name in ("games", "decisions", "corrections")] == [1, 0, 0]
    assert not {"exchange_orders", "exchange_fills"} & set(tables)


def test_a_good_fix_lands_and_is_undone_if_the_service_does_not_come_up_on_it(ticketed, checkout, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as spare:
        ticketed.settings.port = spare.getsockname()[1]
    monkeypatch.setenv("ODDS_API_KEY", KEY)
    monkeypatch.setenv("DATABASE_URL", ticketed.url)
    monkeypatch.setenv("POSTGRES_PASSWORD", "a-login")
    monkeypatch.setenv("PUBLIC_ADDRESS", "postgresql://arena:a-login@127.0.0.1:9/arena")
    board.take(replace(ticketed, caller="ada"), 1)
    before, restart = git(checkout, "rev-parse", "HEAD"), Restart(ticketed, checkout)
    assert not restart.notice(ticketed)

    assert "is merged" in repair(ticketed, checkout, FIX)
    prompt, environment = json.loads((checkout.parent / "given.json").read_text())
    assert "arena reproduce" in prompt and "Schedule" in prompt
    assert KEY not in prompt + str(environment) and "DATABASE_URL" not in environment
    assert "a-login" not in str(environment)
    assert sorted(path.name for path in checkout.parent.iterdir()) == ["checkout", "given.json"]

    assert restart.notice(ticketed)
    for ticked, state in [("well", "fixed"), ("badly", "taken")]:
        restart.command = [sys.executable, "-c", SERVICE, str(ticketed.settings.port), ticked]
        restart.try_new_code(lambda: False)
        assert board.read_task(ticketed, 1).state == state
        assert (git(checkout, "rev-parse", "HEAD") == before) == (state != "fixed")


@pytest.mark.parametrize(
    ("edits", "told"),
    [
        ([*FIX, BREAK], "No fix is kept: the suite fails with it"),
        (FIX[:-1], "No fix is kept: it adds no new file of tests"),
        ([*FIX[:-1], ["tests/test_days.py", "", READS.format("dates")]], "No fix is kept: no new test fails before it"),
        (
            [["docs.md", "", "days"], FIX[0], ["tests/test_days.py", "", READS.format("AliasChoices")]],
            "still reproduces",
        ),
        (
            [*FIX, BREAK, ["tests/test_name.py", "MLB Stats API", "MLB"]],
            "waits for you, as it changes an existing test",
        ),
        ([*FIX, ["agents/engine/rails.py", "", ""]], "waits for you, as it changes the rails or money"),
        ([*FIX[:-1], BREAK, ["tests/test_days.py", "", TAMPERS]], "No fix is kept: the suite fails with it"),
        ([*FIX, ["agents/conditions.py", "[True, False]", "[...]"]], "waits for you, as it changes an example"),
    ],
    ids=[
        *("breaks a test", "has no test", "has an idle test", "mends nothing", "weakens a test", "touches a rail"),
        *("rewrites a test as it runs", "weakens an example"),
    ],
)
def test_a_bad_fix_does_not_land(ticketed, checkout, monkeypatch, edits, told):
    def still_fails(tree, _):  # the test above reproduces for real, which takes some seconds each time
        return '"days"' not in (tree.folder / "arena/ingest/sources/mlb.py").read_text()

    monkeypatch.setattr(attempt, "still_fails", still_fails)
    before = git(checkout, "rev-parse", "HEAD")
    assert told in repair(ticketed, checkout, edits)
    assert (git(checkout, "rev-parse", "HEAD"), board.read_task(ticketed, 1).state) == (before, "open")
    assert bool(git(checkout, "branch", "--list", "repair/1")) == ("waits" in told)


def test_only_source_manual_and_new_tests_go_in_without_the_owner():
    free = {"arena/ingest/sources/espn.py": False, "docs/sources.md": False, "tests/news/test_new.py": True}
    assert needs_the_owner(free) == []
    paths = """arena/db/migrations/099_x.sql tests/news/conftest.py conftest.py pyproject.toml .env dashboard/frame.py
        arena/settings/__init__.py arena/run/day/hand_picks.py"""
    for path in paths.split():
        assert len(needs_the_owner(free | {path: True})) == 1, path
    assert [start for start in " ".join(GUARDED.values()).split() if not any(ROOT.glob(f"{start}*"))] == []


def test_every_job_can_be_run_again_from_its_ticket():
    source = "".join(file.read_text() for file in (ROOT / "arena").rglob("*.py"))
    assert set(re.findall(r'\bjob\(arena, "(\w+)"', source)) == set(JOBS)
