"""People's own tables, from the file to an agent's bets, on a simulated league."""

import json
from datetime import UTC, datetime

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from typer.testing import CliRunner

from agents.definition import Agent
from arena import notebook
from arena.cli.app import app
from arena.errors import ArenaError
from arena.facts.my_tables import read_my_table, remove_table, store_table
from arena.facts.reader import read_facts, read_games
from arena.forecasts import my_columns
from arena.forecasts.fits import fit_for
from arena.forecasts.inputs import season_features
from arena.forecasts.my_columns import TURN, with_my_columns
from arena.forecasts.walk_forward import season_forecasts
from arena.ingest.files.mine.importer import read_table_to_import
from arena.reports.audit.decision_rounds import audit_days
from arena.reports.audit.lookahead import audit_lookahead
from arena.reports.audit.my_tables import check_table
from arena.reports.boards import board_state
from arena.research.ranges import usual_ranges
from arena.research.system import System, load_system_games, try_system
from arena.research.table_worth import score_inputs
from arena.research.trial import load_played_games
from arena.roster.entrants import enter
from arena.run.backtest import run_backtest
from arena.run.day.decision_round import decide_round
from features.groups.lineup import SLOT_SHARES
from features.my_tables import DAY, KEY, KNOWN_AT
from memory.frames import read_frame
from tests.league import at, log, play_morning

pytestmark = pytest.mark.starts_from("league_url")


@pytest.fixture
def bring(arena, tmp_path):
    def imported(rows, known="before", name="t", **options):
        path = tmp_path / "table.csv"
        path.write_text(rows if isinstance(rows, str) else rows.to_csv(index=False), encoding="utf-8")
        table, _ = read_table_to_import(arena, path, name, known, **options)
        check_table(arena, table)
        store_table(arena.conn, table, path.name, arena.now())
        return table

    return imported


def club_games(arena):
    games = read_games(arena.conn, arena.now(), seasons=[2025]).query("status == 'final'")
    sides = [games.assign(team=games[side], runs=games[f"{side}_runs"]) for side in ("home", "away")]
    return pd.concat(sides)[["game_date", "team", "runs"]]


def values(arena, window="morning"):
    turns = season_features(arena, 2025)[TURN]
    rows = with_my_columns(arena, turns[turns.window == window], ["t"])
    return rows.merge(read_frame(arena.conn, "SELECT * FROM game_log"))


def test_a_file_is_read_as_people_save_it(bring):
    saved = (
        "Projections\nsystem;Year;Team;K%;PA;Rookie;Notes\n"
        "a;2025;Cubs;21,5%;1.234;yes;x\nb;2025;CHN;0,2;600;no;y\n;;Total;;;;\n"
    )
    [row] = bring(saved).rows.drop(columns=KNOWN_AT).to_dict("records")
    assert (row[KEY], row[DAY].year) == ("CHC", 2025)
    read = {name: row[name] for name in ("a_k_pct", "a_pa", "a_rookie", "b_k_pct", "b_pa", "b_rookie")}
    assert list(read.values()) == pytest.approx([0.215, 1234, 1, 0.2, 600, 0])


def test_a_bad_file_says_why_and_changes_nothing(arena, bring):
    bring("season,team,x\n2025,CHC,1\n")
    for rows, known, cause in [
        ("season,team,x\n2025,CHC,1\n2025,Cubs,2\n", "before", "rows 2 and 3 give different values"),
        ("season,team,x\n2025,CHC,1\n2025,NYY,1\n2025,BOS,1o\n", "before", "row 4: 'x' is '1o'"),
        ('season,team,x\n2025,CHC,"1,234"\n', "before", "thousands or decimals"),
        ("season,team,x\n25,CHC,1\n", "before", "not a season"),
        ("season,PlayerId,x\n2025,10155,1\n", "before", "can't tell which club or player"),
        ("season,team,x\n2025,CHC,good\n", "before", "no column of numbers"),
        ("season,team,x\n2025,CHC,2\n", "after", "add --replace"),
        ("date,team,x\n2025-04-13,CHC,2\n", "before", "other keys"),
        ("date,team,x\n04/05/2025,CHC,2\n", "before", "day from the month"),
        ("season,team,known_at,x\n2025,CHC,2025-03-01 10:00,2\n", "stated", "with its zone"),
    ]:
        with pytest.raises(ArenaError, match=cause):
            bring(rows, known)
    assert read_my_table(arena.conn, "t", arena.now()).rows.x.tolist() == [1]


def test_it_asks_once_and_a_later_import_adds_to_the_table(arena, bring, tmp_path):
    asked = []
    bring("season,team,x,y\n2024,CHC,1,7\n2024,NYY,2,8\n", lambda choices: asked.append(list(choices)) or "after")
    bring("season,team,x\n2024,NYY,3\n2025,NYY,4\n", lambda choices: asked.append(list(choices)))
    assert asked == [["before", "after"]]
    # A season's own figures are not known while it runs.
    assert read_my_table(arena.conn, "t", arena.now()).rows[["x", "y"]].to_numpy().tolist() == [[1, 7], [3, 8]]

    def command(*words):
        return CliRunner().invoke(app, ["tables", *map(str, words)], env={"DATABASE_URL": arena.url})

    assert "Say when a row becomes known" in str(command("import", tmp_path / "table.csv", "--as", "u").exception)
    assert [(row["name"], row["rows"]) for row in json.loads(command("list", "--json").stdout)] == [("t", 3)]


def test_a_days_figures_serve_only_later_days_and_are_refused_as_known_before(arena, bring):
    played = club_games(arena)
    with pytest.raises(ArenaError, match="my_t_runs follows the scores of its own games"):
        bring(played.drop_duplicates(["game_date", "team"]), "before")
    bring(played, "after", average=3)
    game = values(arena, "late").iloc[-1]
    before = played[(played.team == game.home) & (played.game_date < game.game_date)].groupby("game_date").runs.mean()
    assert (game.home_my_t_runs, game.home_my_t_runs_avg) == pytest.approx((before.iloc[-1], before.iloc[-3:].mean()))

    arena.conn.execute("UPDATE games SET ended_on = '2025-12-01' WHERE game_id = %s", [game.game_id])
    known = read_my_table(arena.conn, "t", datetime(2025, 11, 1, tzinfo=UTC)).rows
    assert set(played.team[played.game_date == game.game_date]) - set(known[KEY][known[DAY] == game.game_date]) == {
        game.home,
        game.away,
    }


def test_a_games_late_row_is_not_known_in_the_morning(arena, bring):
    game = read_games(arena.conn, arena.now(), seasons=[2025]).query("status == 'final'").iloc[0]
    rows = f"date,away,home,zone,home_rest,away_rest\n{game.game_date:%d %b %Y},{game.away},{game.home},0.5,1,2\n"
    bring(rows, "late")
    names = ["my_t_zone", "home_my_t_rest", "away_my_t_rest"]
    assert values(arena)[names].isna().all(axis=None)
    assert values(arena, "late").set_index("game_id")[names].dropna().T.to_dict("list") == {game.game_id: [0.5, 1, 2]}


def test_players_values_are_the_starters_and_the_lineups_and_the_audit_rebuilds_them(arena, bring, monkeypatch):
    players = read_frame(arena.conn, "SELECT player AS mlbam_id, 2025 AS season FROM players")
    x = pd.Series(np.random.default_rng(0).random(len(players)), players.mlbam_id)
    bring(players.assign(x=x.to_numpy()), roles=("lineup", "starter"))
    game = values(arena, "late").iloc[-1]
    nine = read_facts(arena.conn, [2025], arena.now()).lineups.query("game_id == @game.game_id and is_home")
    assert game.away_my_t_starter_x == pytest.approx(x[game.away_starter_id])
    assert game.home_my_t_lineup_x == pytest.approx(np.average(x[nine.players.iloc[-1].split()], weights=SLOT_SHARES))
    assert 0 < abs(values(arena).set_index("game_id").home_my_t_lineup_x[game.game_id] - game.home_my_t_lineup_x) < 0.5

    assert audit_lookahead(arena, [2025], days=1)[0].differences == []
    honest = my_columns.worked_out
    monkeypatch.setattr(my_columns, "worked_out", lambda arena, table, turns: honest(arena, table, as_late(turns)))
    arena.conn.execute("DELETE FROM cache WHERE name LIKE 'table %'")
    leaks = {(it.window, it.name) for it in audit_lookahead(arena, [2025], days=1)[0].differences}
    assert {("morning", "home_my_t_lineup_x"), ("morning", "away_my_t_lineup_x")} <= leaks


def as_late(turns):
    return turns.assign(window="late", moment=turns.moment + pd.Timedelta(hours=14))


def test_a_live_agent_and_a_system_bet_on_a_column_and_the_round_replays_once_the_table_is_gone(arena, bring):
    clubs = sorted(set(club_games(arena).team))
    bring(pd.DataFrame({"team": clubs, "season": 2025, "liked": [club in clubs[:3] for club in clubs]}))
    games = load_system_games(arena, [2025])
    bets = try_system(arena, games, System.read("own_my_t_liked = 1", "home")).bets
    assert set(bets.home) == set(clubs[:3])
    with pytest.raises(ArenaError, match="Did you mean own_my_t_liked"):
        try_system(arena, games, System.read("own_my_t_like = 1", "home"))

    enter(at(arena, 0), Agent(name="fan", filter="own_my_t_liked = 1", trust=0, min_edge=-1, max_edge=1))
    play_morning(arena, 0)
    picks = log(arena, "agent = 'fan' AND side IS NOT NULL AND stake > 0")
    assert len(picks) and {row[row.side] for _, row in picks.iterrows()} <= set(clubs[:3])
    assert "own_my_t_liked" in set(usual_ranges(load_played_games(at(arena, 1), "live").board)["name"])

    def after_importing(liked):
        bring(pd.DataFrame({"team": clubs, "season": 2025, "liked": [club in liked for club in clubs]}))
        tried = try_system(arena, games, System.read("own_my_t_liked = 1", "home")).tried
        return tried, board_state(arena.conn, "live", arena.now())

    (tried, state), (tried_again, new_state) = after_importing(clubs[:3]), after_importing(clubs[:2])
    assert tried_again == tried + 1 and new_state != state
    remove_table(arena.conn, "t")
    assert audit_days(arena, [at(arena, 0).today()]).differences == 0
    play_morning(arena, 1)
    assert set(log(arena, "agent = 'fan' AND game_date = '2025-04-02'").reason) == {"agent_error"}


def test_a_rule_on_an_imported_table_is_never_said_to_beat_the_market_in_the_past(arena, bring, monkeypatch, tmp_path):
    bring(pd.DataFrame({"team": sorted(set(club_games(arena).team)), "season": 2025, "liked": 1}))
    monkeypatch.setattr("arena.research.system.evidence", lambda *_: ("clv", 0.01, 0.02))
    games, rules = load_system_games(arena, [2025]), ["own_my_t_liked = 1", "night"]
    verdicts = [try_system(arena, games, System.read(rule, "home")).verdict for rule in rules]
    assert verdicts == ["ahead, but unverified", "beating the market"]
    (tmp_path / "reading.py").write_text(
        "def model(games):\n    return games.home_my_t_liked / 2\nmodel.tables = ['t']\ndef pick(game):\n    pass\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    fans = [Agent(name="fan", filter=rules[0]), Agent(name="quant", forecaster="reading:model")]
    fans.append(Agent(name="coder", strategy="reading:pick"))
    run_backtest(arena, [2025], "past", [*fans, Agent(name="owl", filter=rules[1])])
    [(marked,)] = arena.conn.execute("SELECT self_reported_agents FROM runs WHERE run = 'past'")
    assert marked == ["fan", "quant", "coder"]


def test_a_forecaster_gets_the_tables_that_it_names_and_the_house_none(arena, bring, monkeypatch, tmp_path):
    (tmp_path / "liking.py").write_text(
        "def model(games):\n    return 0.5 + games.home_my_t_x\nmodel.tables = ['t']\n"
        "from sklearn.naive_bayes import GaussianNB\nfitted = GaussianNB()\nfitted.tables = ['t']\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    house, clubs, keys = fit_for(arena, arena.today()).key, sorted(set(club_games(arena).team)), set()
    for x in (0.125, 0.25):
        bring(pd.DataFrame({"team": clubs, "season": 2025, "x": x}))
        assert set(season_forecasts(arena, 2025, "liking:model").home_win_probability) == {0.5 + x}
        fit = fit_for(arena, arena.today(), "liking:fitted")
        assert b"home_my_t_x" in fit.model
        keys.add(fit.key)
    assert (len(keys), fit_for(arena, arena.today()).key) == (2, house)


@pytest.mark.parametrize(
    ("column", "verdict"),
    [("noise", "no clear gain"), ("repeat", "no clear gain"), ("signal", "improves"), ("score", "too good to be true")],
)
def test_only_a_column_that_the_house_lacks_improves_it(column, verdict):
    draw, count = np.random.default_rng(1), 10_000
    known, signal, noise = draw.normal(size=(3, count))
    margin = np.round(known + 0.5 * signal + draw.normal(0, 4, count) - 0.5) + 0.5
    days = pd.Timestamp("2021-01-01") + pd.to_timedelta(np.arange(count) // 15, "D")
    games = pd.DataFrame({"game_date": days, "result_known_at": days.tz_localize("UTC") + pd.Timedelta(hours=34)})
    total = draw.normal(9, 4, count)
    games = games.assign(home_runs=(total + margin) / 2, away_runs=(total - margin) / 2, scheduled_innings=9)
    games = games.assign(home_win_probability=expit(0.4 * known), expected_total=9.0)
    its = {"noise": noise, "repeat": known + 0.01 * noise, "signal": signal, "score": margin + 8 * noise}[column]
    winner, runs = score_inputs(games, pd.DataFrame({"my_t_x": its}))
    assert (winner.verdict, runs.verdict) == (verdict, "no clear gain")
    assert count - 1000 < winner.games <= count - 500


def test_a_strategy_is_shown_the_starters_and_every_table(arena, bring, monkeypatch, tmp_path):
    (tmp_path / "naming.py").write_text(
        "from agents.custom import Pick\n"
        "def pick(g):\n    return Pick('home', f'{g.home_starter} {g.away_starter_id} {g.features[NAME]}')\n"
        "NAME = 'away_my_t_x'\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    bring(pd.DataFrame({"team": sorted(set(club_games(arena).team)), "season": 2025, "x": 0.5}))
    game = read_frame(arena.conn, "SELECT * FROM game_log WHERE game_date = '2025-04-01'").iloc[0]
    agent = Agent(name="namer", strategy="naming:pick")
    [rationale] = decide_round(at(arena, 0), [game.game_id], "morning", only=[agent]).rationale
    assert f"{game.home_starter} {game.away_starter_id} 0.5" in rationale


def test_a_notebooks_features_hold_a_tables_columns(arena, bring, database_url, monkeypatch):
    clubs = sorted(set(club_games(arena).team))
    bring(pd.DataFrame({"team": clubs, "season": 2025, "x": range(len(clubs))}))
    monkeypatch.setenv("DATABASE_URL", database_url)
    monkeypatch.setenv("ARENA_NOW", arena.now().isoformat())
    rows = notebook.features(2025, "late", tables="t")
    assert rows.home_my_t_x.tolist() == [clubs.index(game.split("-")[4]) for game in rows.game_id] != []
