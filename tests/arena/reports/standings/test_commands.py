import json

from tests.arena.reports.standings.logged import add_decision, insert


def test_standings_as_json_have_the_promised_fields_and_the_caveat_stays_off_standard_output(conn, cli):
    insert(conn, "runs", run="past", on_archives=True)
    add_decision(conn, "2019-06-01", run="past", stake=20, price=1.5, clv=0.03, closing_profit_cents=800)
    done = cli("standings", "--json")
    promised = {"agent": "ace", "is_control": False, "picks": 1, "skips": 0, "profit": 10, "roi": 0.5, "clv": 0.03}
    assert json.loads(done.stdout)[0].items() >= (promised | {"verdict": None, "on_archives": True}).items()
    assert "opening prices" in done.stderr
    shown = " ".join(cli("standings").stdout.split())
    assert "+50.0% +40.0% +3.0%" in shown and shown.startswith("What-if") and "Verdict" not in shown


def test_a_run_at_the_close_shows_no_empty_columns_and_ranks_by_profit_over_all_its_seasons(conn, cli):
    add_decision(conn, "2018-06-01", run="past", agent="steady", stake=50)
    add_decision(conn, "2019-06-01", run="past", agent="steady", outcome="lost")
    add_decision(conn, "2019-06-01", run="past", agent="lately")
    shown = " ".join(cli("standings").stdout.split())
    assert "steady +$40 $990 +66.7% too early to tell lately +$10 $1,010" in shown
    assert [word for word in ("CLV", "Line move", "Closes", "At close", "†") if word in shown] == []
    assert "judged on returns. To learn more, give `arena import`" in shown


def test_an_empty_arena_says_what_to_do_and_a_wrong_run_fails(cli):
    empty, wrong = cli("standings", "--json"), cli("standings", "--run", "nope")
    assert (empty.returncode, empty.stdout.strip()) == (0, "[]")
    assert "arena slate" in empty.stderr
    assert (wrong.returncode, len(wrong.stderr.splitlines())) == (1, 1)


def test_sql_prints_inert_csv_and_says_when_it_is_cut(conn, cli):
    add_decision(conn, "2025-06-01", agent="=1+1")
    add_decision(conn, "2025-06-02", agent="=1+1")
    done = cli("sql", "SELECT agent, -stake AS out FROM decision_log", "--csv", "--max-rows", 1)
    assert done.stdout == "agent,out\n'=1+1,-10.0\n"
    assert "cut after 1 rows" in done.stderr
