import numpy as np
import pandas as pd
import pytest
from rich.console import Console

from agents.engine.grading import grade_bets
from agents.engine.season import play
from agents.explain.records import decision_rows
from arena.errors import ArenaError
from arena.research.sweep.batches import on_cluster
from arena.research.sweep.contest import Split, Sweep, split_days, sweep
from arena.research.sweep.grid import read_grid
from arena.research.sweep.overfitting import overfit_probability
from arena.research.sweep.surface import draw_surface, named_axes, surface, telling_axes
from tests.agents.boards import DAY, agent, board_of, drawn_league, result, turn
from tests.shared import ROOT

WIDE = """
market = ["moneyline", "total"]
trust = [0.5, 1, "learned"]
min_edge = [0.0, 0.02, 0.05]
filter = ["", "roof_closed < 0.5"]
sizing = ["kelly", "progression", "share"]
"""


@pytest.fixture(scope="module")
def grid_of(tmp_path_factory):
    def read(text):
        path = tmp_path_factory.mktemp("grid") / "grid.toml"
        path.write_text(text)
        return read_grid(path)

    return read


@pytest.fixture(scope="module")
def league():
    return drawn_league(seed=2, days=7, games=5, first_days=(0, 365, 730))


@pytest.fixture(scope="module")
def swept(grid_of, league):
    return sweep(grid_of(WIDE), *league, jobs=1)


def test_every_combination_agrees_with_its_ordinary_backtest_to_the_cent(grid_of, league, swept):
    grid, (board, results) = grid_of(WIDE), league
    agents = [agent.model_copy(update={"name": str(number)}) for number, agent in enumerate(grid.agents)]
    rows = decision_rows(agents, board, play(agents, board, results)).query("decision == 'pick'")
    rows = rows.join(grade_bets(rows, results))
    by_fields = {tuple(row[grid.varied]): row for _, row in swept.rows.iterrows()}
    assert len(by_fields) == len(agents) == 108
    for player in agents:
        row = by_fields[tuple(getattr(player, field) for field in grid.varied)]
        own = rows[rows.agent == player.name]
        later = own[own.decided_at.dt.year == 2027]
        assert (row.picks, row.staked, row.profit) == (
            len(own),
            own.stake_cents.sum() / 100,
            own.profit_cents.sum() / 100,
        )
        assert (row.later_picks, row.later_profit) == (len(later), later.profit_cents.sum() / 100)


def test_the_winner_is_chosen_on_earlier_seasons_however_the_later_ones_went(grid_of):
    days = [0, 365, 366, 367]
    board = board_of(*(turn(days_on=day) for day in days))
    results = pd.DataFrame([result(f"g{i}", 0 if i else 9, 3, days_on=day) for i, day in enumerate(days)])
    swept = sweep(grid_of('min_edge = -1\nsides = ["away", "home"]'), board, results)
    assert (swept.winner.sides, swept.split.earlier, swept.split.later) == ("home", "2025", "2026")
    assert swept.rows[["sides", "earlier_profit", "later_profit", "later_rank"]].to_numpy().tolist() == [
        ["home", 10.0, -30.0, 2],
        ["away", -10.0, 24.0, 1],
    ]


def test_a_filter_may_read_another_markets_price(grid_of):
    games = [turn(market="run_line", line=-1.5, days_on=day) for day in (0, 1)]
    board = board_of(
        *(game | {"offers": game["offers"] + turn(days_on=day)["offers"]} for day, game in enumerate(games))
    )
    grid = grid_of('trust = 1\nmarket = "run_line"\nfilter = ["underdog", "favourite"]')
    swept = sweep(grid, board, pd.DataFrame([result()]))
    assert dict(swept.rows[["filter", "picks"]].to_numpy().tolist()) == {"underdog": 2, "favourite": 0}


def test_never_betting_does_not_win(grid_of):
    board = board_of(turn(), turn(days_on=1))
    swept = sweep(grid_of("trust = 1\nmin_edge = [0.2, 0.02]"), board, pd.DataFrame([result("g0", 0, 1)]))
    assert swept.rows[["min_edge", "earlier_profit"]].to_numpy().tolist() == [[0.02, -10], [0.2, 0]]


def test_the_split_can_be_moved_and_a_single_season_is_cut_in_half(league):
    board = league[0]
    assert [
        (split.day, split.earlier, split.later) for split in (split_days(board, None), split_days(board, 2026))
    ] == [
        (14, "2025-2026", "2027"),
        (7, "2025", "2026-2027"),
    ]
    assert split_days(board.part(board.seasons[0]), None).later == "2025 from 04 June"
    with pytest.raises(ArenaError, match="nothing to choose on in 2025-2027"):
        split_days(board, 2025)


@pytest.mark.parametrize("jobs", [2, 3], ids=["sharing agents", "sharing seasons"])
def test_several_processes_give_what_one_gives(grid_of, league, swept, jobs):
    assert sweep(grid_of(WIDE), *league, jobs=jobs).rows.equals(swept.rows)


def test_a_dask_cluster_of_two_workers_gives_the_same(grid_of, league, swept):
    distributed = pytest.importorskip("distributed")
    nothing_else = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **nothing_else) as cluster:
        with on_cluster(cluster.scheduler_address):
            assert sweep(grid_of(WIDE), *league).rows.equals(swept.rows)
        with distributed.Client(cluster) as client:
            assert sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values()) >= 2


def test_an_address_that_is_no_cluster_is_refused_in_a_line():
    pytest.importorskip("distributed")
    with pytest.raises(ArenaError, match="No Dask scheduler answers"), on_cluster("nonsense://127.0.0.1:9"):
        pass


def test_luck_is_overfitted_about_half_the_time_and_a_real_edge_is_not():
    draw = np.random.default_rng(0)
    luck = [overfit_probability(draw.integers(-1000, 1000, (8, 60))) for _ in range(40)]
    assert np.mean(luck) == pytest.approx(0.5, abs=0.08)
    skill = draw.integers(-1000, 1000, (12, 60))
    skill[:, 7] += 2000
    assert overfit_probability(skill) == 0


def test_overfitting_worked_by_hand():
    assert overfit_probability(np.array([[5, -5], [-5, 5]])) == 1
    # Chosen on the first block, the winner is the median of the second; chosen on the second, the worst of the first.
    assert overfit_probability(np.array([[3, 2, 1], [2, 1, 3]])) == 0.75
    assert overfit_probability(np.array([[5, 5], [1, 1]])) is None


def test_the_surface_is_a_mean_over_the_fields_that_matter_most():
    rows = pd.DataFrame(
        [
            (edge, trust, kelly, edge * 10 + (trust == "learned") / 100)
            for edge in (0.1, 0.02, -0.01)
            for trust in ("learned", 1.0)
            for kelly in (0.1, 0.5)
        ],
        columns=["min_edge", "trust", "kelly", "earlier_profit"],
    )
    axes = telling_axes(rows, ["kelly", "trust", "min_edge"])
    assert axes == ["min_edge", "trust"]
    means = surface(rows, axes, "earlier_profit")
    assert (means.index.tolist(), means.columns.tolist()) == (["-0.01", "0.02", "0.1"], ["1", "learned"])
    assert means.loc["0.02", "learned"] == pytest.approx(0.21)
    with pytest.raises(ArenaError, match="Did you mean 'min_edge'"):
        named_axes("trust,edge", ["trust", "min_edge"])


def test_the_surface_pools_each_cells_stakes_and_brackets_the_thin_ones():
    figures = [f"{period}_{of}" for period in ("earlier", "later") for of in ("picks", "staked", "profit")]
    rows = pd.DataFrame(
        [(0.01, 900, 9000, 90, 800, 8000, -400), (0.01, 100, 1000, 110, 200, 2000, 100), (0.08, 5, 50, 40, 0, 0, 0)],
        columns=["min_edge", *figures],
    )
    console = Console(width=200, record=True)
    console.print(draw_surface(Sweep(rows, agent(), Split(1, DAY, "2024", "2025"), None), ["min_edge"]))
    lines = [line.split() for line in console.export_text().splitlines()]
    assert ["0.01", "+2.0%", "0.01", "-3.0%"] in lines
    assert ["0.08", "(+80%)", "0.08"] in lines


def test_the_shipped_grid_has_about_ten_thousand_different_agents():
    grid = read_grid(ROOT / "docs/examples/sweep.toml")
    assert (len(set(grid.agents)), grid.remarks) == (10_080, [])


@pytest.mark.parametrize("heading", ["", "[agent]\n", "[[agent]]\n"])
def test_a_grid_may_stand_bare_or_under_a_rosters_heading(grid_of, heading):
    assert [agent.trust for agent in grid_of(f'{heading}trust = [0.3, "learned"]').agents] == [0.3, "learned"]


def test_a_grid_says_where_it_is_not_played_as_written(grid_of):
    grid = grid_of("min_price = [1.5, 2.5]\nmax_price = [2, 3]\nmemory = true")
    assert [(a.min_price, a.max_price, a.memory) for a in grid.agents] == [
        (1.5, 2, False),
        (1.5, 3, False),
        (2.5, 3, False),
    ]
    assert "Left out 1 that could never bet" in grid.remarks[0]
    assert "memory is off" in grid.remarks[1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no fields"),
        ("min_edeg = [0.01]", "Did you mean 'min_edge'"),
        ("trust = [0.5, 7]", "trust: 7 should be"),
        ("trust = []", "trust: the list is empty"),
        ("trust = [[0.5]]", "trust: it takes one value"),
        ("memory = [true, false]", "a sweep plays without it"),
        ("outside = true", "has no picks in past seasons"),
        ("min_price = [3, 4]\nmax_price = 2", "is over max_price"),
        ("[[agent]]\ntrust = 1\n[[agent]]\ntrust = 0", "this has 2"),
        ("trust = 1\n[agent]\nstake = 5", "'trust' is outside"),
        pytest.param("\n".join(f"{f} = {[0.5] * 50}" for f in ("trust", "kelly", "share")), "125,000", id="too many"),
    ],
)
def test_a_wrong_grid_names_the_file_and_the_cause(grid_of, text, message):
    with pytest.raises(ArenaError, match=r"grid\.toml") as refusal:
        grid_of(text)
    assert message in str(refusal.value)
