import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.roster import FIELDS, RosterError, agent_toml, load_roster, parse_agent
from models.markets.declared import MARKETS


@pytest.fixture
def roster(tmp_path):
    def load(content):
        path = tmp_path / "mine.toml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_roster(path)

    return load


def test_the_built_in_roster_is_twelve_agents_of_every_kind_four_challengers_and_three_controls():
    *agents, random, favourite, home = load_roster(None)
    twelve = [agent for agent in agents if agent.forecaster == "house"]
    challengers = {agent.name: agent.forecaster for agent in agents if agent.challenger}
    assert challengers == {"old_school": "elo", "long_memory": "market_memory"} | dict.fromkeys(
        ["price_hunter", "punchout"], "market"
    )
    assert len(twelve) == 12
    assert [control.control for control in (random, favourite, home)] == ["random", "favourite", "home"]
    assert all(agent.nickname and agent.style and not agent.is_control for agent in twelve)
    assert {agent.market for agent in twelve} == {"moneyline", "run_line", "total"}
    assert {agent.window for agent in twelve} == {"morning", "late", "anticipate"}
    assert {agent.sizing for agent in twelve} == {"flat", "share", "kelly", "progression"}
    assert any(agent.shopping for agent in twelve)
    assert any(agent.trust == "learned" for agent in twelve)
    assert max(twelve, key=lambda agent: agent.daily_cap).nickname == "Big Jake"


def test_an_agent_written_out_is_read_back_the_same(roster):
    assert roster("\n".join(map(agent_toml, load_roster()[:-3]))) == load_roster()


def test_a_roster_pasted_from_a_page_and_saved_on_windows_reads_the_same_and_gets_the_controls(roster):
    agents = roster('\ufeff[[agent]]\r\nname\xa0= "a"\r\nnickname = "José"\r\nmin_edge = "0.03"\r\n')
    assert [agent.name for agent in agents] == ["a", "random", "favourite", "home"]
    assert (agents[0].nickname, agents[0].min_edge) == ("José", 0.03)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("min_egde = 0.02", "there is no field 'min_egde'. Did you mean 'min_edge'?"),
        ('sides = "favorites"', "Did you mean 'favourites'?"),
        ('market = "Totals"', f"market: 'Totals' is not one of {', '.join(MARKETS)}. Did you mean 'total'?"),
        ("min_edge = 2", "min_edge: 2 should be less than or equal to 1. It is a fraction: 5% is 0.05."),
        ("min_edge = nan", "min_edge: nan should be a finite number"),
        ("min_edge = [0.01, 0.02]", "min_edge: it takes one value here, not a list."),
        ('trust = "learnt"', "Or write 'learned'."),
        ("min_price = -150", "Prices are decimal"),
        ("max_price = 150", "Prices are decimal"),
        ("stake = true", "stake: it is not a switch"),
        ("stake = 100", "stake: one bet would be over stake_cap, 0.05 of the bankroll. Raise stake_cap."),
        ("kelly = 0.5", 'kelly: a flat stake does not use it. Add sizing = "kelly".'),
        ('sides = "over"', "sides: 'over' is not a side of the moneyline market."),
        ('filter = "own_ratng > 1"', "filter: there is no feature 'own_ratng'. Did you mean 'own_rating'?"),
        ('filter = "park_runs > 1 xor night_game = 1"', "filter: can't read"),
        ('filter = "own_rating > 0"\nmarket = "total"', "filter: a total backs no club"),
        ('window = "anticipate"\nmarket = "total"', "window: 'anticipate' is for moneyline agents"),
        ("min_price = 3\nmax_price = 2", "min_price: 3 is over max_price, 2."),
        ('control = "home"', "are the controls"),
        ('nickname = "two\\nlines"', "Write one line of text."),
    ],
)
def test_a_wrong_field_gets_the_file_the_agent_the_field_and_a_way_out(roster, line, message):
    with pytest.raises(RosterError) as refusal:
        roster(f'[[agent]]\nname = "ann"\n{line}\n')
    assert "mine.toml, agent 'ann': " in str(refusal.value)
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "there are no agents"),
        ('[agent]\nname = "a"', "in double brackets"),
        ('[[agents]]\nname = "a"', "'agents' is not in an agent's table"),
        ("[[agent]]\nstake = 5", "agent 1: name: it is missing"),
        ('[[agent]]\nnmae = "a"', "Did you mean 'name'"),
        ('[[agent]]\nname = "Big Al"', "letters, digits"),
        ('[[agent]]\nname = "Home"', "are the controls"),
        ('[[agent]]\nname = "a"\n[[agent]]\nname = "A"', "two agents are called"),
        ("[[agent]]\nname = “a”", "line 2"),
        ('[[agent]]\nname = "a"'.encode("utf-16"), "Save it again as UTF-8"),
        pytest.param("#" * 1_000_001, "over the limit of 1 MB", id="too large"),
        pytest.param("[[agent]]\n" * 101, "at most 100 agents", id="too many"),
        pytest.param("a = " + "[" * 5000, "is not TOML", id="too deep"),
    ],
)
def test_a_wrong_file_says_what_is_wrong(roster, content, message):
    with pytest.raises(RosterError, match=r"mine\.toml") as refusal:
        roster(content)
    assert message in str(refusal.value)


def test_a_missing_file_says_so(tmp_path):
    with pytest.raises(RosterError, match=r"Can't read .*gone\.toml: No such file"):
        load_roster(tmp_path / "gone.toml")


VALUES = st.recursive(
    st.booleans() | st.integers() | st.floats() | st.text(max_size=20) | st.dates(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2),
    max_leaves=3,
)


@given(
    st.dictionaries(st.sampled_from([name for name in FIELDS if name != "strategy"]) | st.text(), VALUES, max_size=3)
)
def test_any_table_gives_an_agent_or_a_one_line_refusal(table):
    try:
        agent = parse_agent({"name": "fuzzed"} | table, "somewhere")
    except RosterError as error:
        assert str(error).startswith("somewhere: ")
        assert "\n" not in str(error)
    else:
        assert agent.model_fields_set == {"name", *table}
