import json
from datetime import UTC, datetime

from arena.demo.league import simulate_league
from arena.demo.store import store_league

AFTERWARDS = datetime(2025, 12, 1, tzinfo=UTC)


def test_the_winners_logged_backtest_agrees_with_the_sweep_to_the_cent(cli, conn, tmp_path):
    store_league(conn, simulate_league(seed=0, seasons=(2024, 2025)), AFTERWARDS)
    grid, winner = tmp_path / "grid.toml", tmp_path / "winner.toml"
    grid.write_text('trust = [0.6, 1.0]\nmin_edge = [0.0, 0.02]\nsizing = ["kelly", "progression"]\n')

    swept = cli("sweep", grid, "--seasons", 2025, "--json", "--winner", winner, ARENA_NOW=AFTERWARDS)
    assert swept.returncode == 0, swept.stderr
    rows = json.loads(swept.stdout)
    assert [row["rank"] for row in rows] == list(range(1, 9))
    assert rows[0]["earlier_profit"] == max(row["earlier_profit"] for row in rows)
    assert f"Probability of overfitting: {rows[0]['overfit_probability']:.0%}" in swept.stderr

    played = cli("backtest", "--seasons", 2025, "--agents", winner, ARENA_NOW=AFTERWARDS)
    assert played.returncode == 0, played.stderr
    logged = (
        "SELECT count(*), sum(stake)::float, sum(profit)::float FROM decision_log WHERE agent = 'winner' AND stake > 0"
    )
    assert conn.execute(logged).fetchone() == (rows[0]["picks"], rows[0]["staked"], rows[0]["profit"])
    assert rows[0]["picks"] > 20
    # The eight combinations, of which the winner is one, and the three controls.
    assert conn.execute("SELECT DISTINCT tried FROM standings").fetchall() == [(8 + 3,)]

    what_if = cli("sweep", grid, "--seasons", 2025, "--at", "open", ARENA_NOW=AFTERWARDS).stdout
    assert "gets no verdict" in what_if and "[[agent]]" not in what_if

    grid.write_text("trust = 0\nmin_edge = [0.2, 0.22]\n")
    idle = cli("sweep", grid, "--seasons", 2025, "--jobs", 1, "--winner", tmp_path / "none.toml", ARENA_NOW=AFTERWARDS)
    assert (idle.returncode, (tmp_path / "none.toml").exists()) == (1, False)
    assert "there is no winner" in idle.stdout and "[[agent]]" not in idle.stdout


def test_a_sweep_never_overwrites_a_file(cli, tmp_path):
    grid = tmp_path / "grid.toml"
    grid.write_text("trust = [0.5, 1]")
    refused = cli("sweep", grid, "--seasons", 2025, "--winner", grid)
    assert (refused.returncode, grid.read_text()) == (1, "trust = [0.5, 1]")
    assert "Name a new file" in refused.stderr


def test_a_what_if_writes_no_winner(cli, tmp_path):
    refused = cli("sweep", tmp_path / "grid.toml", "--seasons", 2025, "--at", "open", "--winner", tmp_path / "w.toml")
    assert refused.returncode == 1 and "no winner to enter" in refused.stderr
