import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.agents.boards import advice_of, agent, bankrolls_of, decided, news, turn

SIGNALS = st.builds(
    news,
    st.sampled_from(["silent", "reduce", "veto", "unavailable", "double"]),
    st.sampled_from(["home", "away", "both", None]),
    st.floats(),
)


@given(
    games=st.lists(st.tuples(st.floats(0.35, 0.65), SIGNALS, st.floats()), min_size=1, max_size=8),
    sizing=st.sampled_from(["flat", "share", "kelly", "progression"]),
    market=st.sampled_from(["moneyline", "total"]),
    daily_cap=st.floats(0.01, 0.1),
    picks_per_day=st.integers(1, 8),
    bankroll=st.integers(0, 300_000),
)
def test_no_news_or_recall_adds_a_pick_changes_a_side_or_raises_a_stake(games, market, bankroll, **fields):
    bettor, bankrolls = agent(market=market, **fields), bankrolls_of(bankroll_cents=bankroll)
    advice = advice_of(len(games), recall_multiplier=np.array([recall for _, _, recall in games])[:, None])
    without = decided(bettor, *(turn(model, market=market, line=8.5) for model, _, _ in games), bankrolls=bankrolls)
    heard = [turn(model, market=market, line=8.5, **signal) for model, signal, _ in games]
    with_news, with_both = (decided(bettor, *heard, bankrolls=bankrolls, advice=given) for given in (None, advice))

    assert (with_both.side == without.side).all()
    assert (with_both.sized_cents == without.stake_cents).all()
    assert (with_news.stake_before_news_cents == without.stake_cents).all()
    assert ((with_both.stake_cents >= 0) & (with_both.stake_cents <= with_news.stake_cents)).all()
    assert (with_news.stake_cents <= without.stake_cents).all()
    assert (with_news.stake_cents >= 0.75 * without.stake_cents)[with_news.picked].all()
