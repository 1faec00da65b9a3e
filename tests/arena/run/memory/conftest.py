"""One simulated league with a blind spot, played once as a backtest and once live."""

from datetime import UTC, datetime

import pytest

from agents.roster import agent_toml
from arena.context import Arena
from arena.db.connection import connect
from arena.settings import Settings
from memory.log import agent_versions
from tests.arena.run.memory.league import LEARNERS, ROAD, draw_league, learner

AFTERWARDS = datetime(2021, 12, 1, tzinfo=UTC)
FORGETFUL = learner("forgetful", nickname="Forgetful Fred", memory=False, min_edge=0.01)
PLAYERS = [*LEARNERS[:2], FORGETFUL]


@pytest.fixture(scope="session")
def roster_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("roster") / "agents.toml"
    path.write_text("\n".join(map(agent_toml, PLAYERS)))
    return path


@pytest.fixture(scope="session")
def league():
    """Road teams are so much worse than they look that a lesson goes all the way in two months."""
    return draw_league(7, seasons=1, days=70, blind_spot=(ROAD,), cost=0.1)


def arena_at(conn, url, roster_file, moment=AFTERWARDS):
    settings = Settings(database_url=url, arena_now=moment, arena_agents=roster_file)
    return Arena(settings, conn, url, lambda: settings.arena_now)


@pytest.fixture(scope="session")
def played_url(new_database, league, roster_file):
    url = new_database()
    with connect(url) as conn:
        arena = arena_at(conn, url, roster_file)
        league.store_facts(conn)
        agent_versions(conn, PLAYERS)
        league.log_backtest(arena, "backtest", PLAYERS)
        league.play_live(arena, league.board.days, PLAYERS)
    return url


@pytest.fixture
def played(new_database, played_url, roster_file):
    """A copy of that database, months later. The last day's live bets are still open."""
    url = new_database(like=played_url)
    with connect(url) as conn:
        yield arena_at(conn, url, roster_file)
