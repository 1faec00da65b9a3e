"""The demo's first minute: who is playing, who leads, what that means, and one of today's bets."""

from dataclasses import dataclass

import pandas as pd

from agents.explain.bets import bet_in_words, game_in_words
from agents.explain.figures import american, dollars, gain
from arena.context import Arena
from arena.forecasts.reasons import reasons
from arena.reports.entrants import entrants
from arena.reports.standings.table import standings, summary
from memory.frames import read_frame
from memory.log import LIVE

TODAYS_PICKS = """
    SELECT * FROM decision_log WHERE run = 'live' AND game_date = %s AND decision = 'pick' AND NOT is_control
        AND NOT is_challenger
    ORDER BY stake DESC, game_id, agent"""


@dataclass(frozen=True)
class Story:
    """Of the live run, which the dashboard and every command open first."""

    opening: str
    table: pd.DataFrame  # the agents' standings, with their nicknames
    sentences: list[str]


def tell(arena: Arena) -> Story:
    nicknames = {name: entrant.nickname for name, entrant in entrants(arena.conn).items()}
    table = standings(arena.conn, LIVE).query("not is_control and not is_challenger")
    table = table.assign(nickname=table["agent"].map(nicknames))
    opening = f"{len(table)} agents, with $1,000 of paper money each, have bet on a few days of a simulated league."
    leader = table.iloc[0]
    sentences = [f"{leader['nickname']} leads, at {gain(leader['profit'])}. {summary(table)}"]
    picks = read_frame(arena.conn, TODAYS_PICKS, [arena.today()])
    for pick, why in zip(picks.head(1).itertuples(), reasons(arena.conn, LIVE, picks.head(1)), strict=True):
        bet = f"{dollars(pick.stake, 2)} on {bet_in_words(pick, in_sentence=True)} at {american(pick.price)}"
        sentences.append(
            f"Today they have made {len(picks)} more bets. The largest is {nicknames[pick.agent]}'s {bet}, in "
            f"{game_in_words(pick)}.{f' Why: {why}' * bool(why)}"
        )
    return Story(opening, table, sentences)
