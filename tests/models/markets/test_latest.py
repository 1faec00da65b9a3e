"""The search for each book's newest quote, against pairing every turn with every quote."""

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from models.markets.latest import SERIES, latest_at
from tests.models.markets.quoting import START

GAME, MINUTE = st.sampled_from("fgh"), st.integers(0, 5)
QUOTE = st.tuples(GAME, st.sampled_from("mt"), st.sampled_from(["", "p"]), st.sampled_from("ab"), MINUTE)


def timed(rows, columns, name):
    frame = pd.DataFrame(rows, columns=[*columns, name]).astype(dict.fromkeys(columns, "str") | {name: float})
    moments = (START + pd.to_timedelta(frame[name], "min")).astype("datetime64[us, UTC]")
    return frame.assign(**{name: moments, f"{name}_row": range(len(frame))})


@given(st.lists(st.tuples(GAME, st.none() | MINUTE), max_size=6), st.lists(QUOTE, max_size=30))
def test_it_finds_every_quote_of_the_newest_moment_and_nothing_later(asked, hung):
    turns, quotes = timed(asked, ["game_id"], "moment"), timed(hung, SERIES, "known_at")
    known = turns.merge(quotes).query("known_at <= moment")
    newest = known[known.known_at == known.groupby(["moment_row", *SERIES]).known_at.transform("max")]
    found = latest_at(turns, quotes)
    assert found.to_dict("records") == newest.sort_values(["moment_row", "known_at_row"]).to_dict("records")
