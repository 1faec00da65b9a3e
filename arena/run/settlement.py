"""Outcomes: the result by the house rules, the close, and whether a starter changed."""

from collections import Counter

import pandas as pd

from agents.engine.grading import grade_bets
from arena.context import Arena
from arena.facts.changes import changed_games, look_again
from arena.facts.reader import read_games, read_many_quotes, read_starters
from arena.run.day.jobs import the_day
from arena.run.turns import starter_at
from features.facts import CALLED_OFF
from memory.frames import read_frame
from memory.log import EXCHANGE, LIVE, add_corrections, add_outcomes, replace_outcomes
from models.arrays import among
from models.markets.close import closes
from models.markets.packed import Quotes

OVER = ["final", *CALLED_OFF]
SETTLED_RUNS = [LIVE, EXCHANGE]  # those whose games were still to be played; a backtest is logged with its outcomes
GAMES_AT_ONCE = 2000  # it bounds the memory
OPEN_OR_CHANGED = """
    SELECT game_id FROM decisions WHERE run = %(run)s AND settled_at IS NULL
    UNION SELECT game_id FROM unnest(%(changed)s::text[]) c (game_id)
          WHERE EXISTS (SELECT FROM decisions d WHERE (d.run, d.game_id) = (%(run)s, c.game_id))
    ORDER BY 1"""
# A pitcher's id changes when Retrosheet's is joined to MLB's.
SUBJECT = "coalesce((SELECT player FROM players WHERE retrosheet_id = subject), subject) AS subject"
BETS = f"""
    SELECT run, agent, game_id, {SUBJECT}, subject AS logged_subject, bet_number, decided_at, market, side, line, book,
           price, price_known_at, stake_cents, settled_at, outcome AS logged_outcome,
           closing_probability AS logged_close, clv AS logged_clv, correction_cause
    FROM ledger WHERE run = %s AND game_id = ANY(%s::text[])"""
TRACKED_BETS = f"""
    SELECT run, agent, game_id, bet_number, market, side, line, book, price, stake_cents, outcome, profit_cents, clv,
           {SUBJECT}, starts_at
    FROM decisions JOIN games USING (game_id) WHERE run = 'tracked'"""


def settle(arena: Arena) -> str:
    """Add an outcome to every open decision whose game is over, and a correction where its game has changed."""
    done = Counter[str]()
    with the_day(arena), changed_games(arena.conn, "settle") as changed:
        for run in SETTLED_RUNS:
            found = arena.conn.execute(OPEN_OR_CHANGED, {"run": run, "changed": changed}, prepare=False)
            game_ids = [game_id for (game_id,) in found]
            for first in range(0, len(game_ids), GAMES_AT_ONCE):
                games = read_games(arena.conn, arena.now(), game_ids=game_ids[first : first + GAMES_AT_ONCE])
                is_ahead = games["status"] == "scheduled"  # or changed in a way that is not known yet
                look_again(arena.conn, "settle", sorted(set(games.loc[is_ahead, "game_id"]).intersection(changed)))
                if not is_ahead.all():
                    done += _settle_games(arena, run, games[~is_ahead])
        done += Counter(settled=regrade_tracked(arena, changed))
    if not done:
        return "Nothing to settle."
    told = f"Settled {done['settled']} decisions"
    if done["changed"]:
        told += f", and corrected {done['changed']} for a changed result"
    if done["voided"]:
        told += f", and voided {done['voided']} picks that proved to have come after first pitch"
    return f"{told}."


def _settle_games(arena: Arena, run: str, games: pd.DataFrame) -> Counter[str]:
    now = arena.now()
    bets = read_frame(arena.conn, BETS, [run, games["game_id"].tolist()])
    was_late = _picked_in_play(bets, games)
    if not (was_late.any() or games["status"].isin(OVER).any()):
        return Counter()
    graded = _graded(bets, games)["outcome"]
    is_open = bets["settled_at"].isna()
    # A bet that a final game does not grade is waiting for its box score.
    is_over = among(bets["game_id"], games.loc[games["status"].isin(OVER), "game_id"]) & bets["side"].isna()
    is_over |= graded.notna()
    is_corrected = (~is_open | was_late) & graded.notna() & (graded != bets["logged_outcome"])
    is_corrected &= bets["correction_cause"] != "price"  # void, whatever the result
    due = bets[(is_open & is_over) | is_corrected]
    if due.empty:
        return Counter()
    due = due.join(outcomes(arena, due, games, read_many_quotes(arena.conn, now, game_ids=due["game_id"].unique())))
    due["subject"] = due["logged_subject"]
    with arena.conn.transaction():
        settled = add_outcomes(arena.conn, due[due["settled_at"].isna()], now)
        if is_corrected.any():
            add_corrections(arena.conn, _corrections(due[is_corrected[due.index]], was_late), now)
    return Counter(settled=settled, changed=(is_corrected & ~was_late).sum(), voided=(is_corrected & was_late).sum())


def regrade_tracked(arena: Arena, changed: list[str] | None = None) -> int:
    """Grade self-reported bets by the scores and closes that are stored now, and say how many that changed.

    With `changed`, only those that are open or on these games.
    """
    query = f"{TRACKED_BETS} AND (settled_at IS NULL OR %s OR game_id = ANY(%s::text[]))"
    bets, now, count = read_frame(arena.conn, query, [changed is None, changed or []]), arena.now(), 0
    for _, some in bets.groupby(bets["game_id"].factorize()[0] // GAMES_AT_ONCE):
        game_ids = some["game_id"].unique()
        games, quotes = (read(arena.conn, now, game_ids=game_ids) for read in (read_games, read_many_quotes))
        # No time of betting can be checked, so each price counts as taken before the close.
        taken_at = some["starts_at"] - pd.Timedelta(days=1)
        graded = against_the_close(some.assign(decided_at=taken_at, price_known_at=taken_at), games, quotes)
        count += replace_outcomes(arena.conn, some.assign(**graded.where(graded["outcome"].notna())), now)
    return count


def outcomes(arena: Arena, bets: pd.DataFrame, games: pd.DataFrame, quotes: Quotes) -> pd.DataFrame:
    """The log's settlement columns for these decisions, on their index."""
    return against_the_close(bets, games, quotes).assign(starter_changed=_starter_changed(arena, bets))


def against_the_close(bets: pd.DataFrame, games: pd.DataFrame, quotes: Quotes) -> pd.DataFrame:
    """What each bet came to, and how it stood at the close. A game that was called off has no close."""
    graded = _graded(bets, games)
    was_played = among(bets["game_id"], games.loc[~games["status"].isin(CALLED_OFF), "game_id"])
    close = closes(bets, quotes, games).where(was_played)
    at_close = bets.assign(line=close["closing_line"], price=close["closing_price"]).dropna(subset="price")
    return graded.assign(
        closing_probability=close["closing_probability"],
        clv=close["clv"],
        closing_profit_cents=_graded(at_close, games)["profit_cents"],
    )


def _corrections(bets: pd.DataFrame, was_late: pd.Series) -> pd.DataFrame:
    """A changed result leaves a bet's close alone, but one that was void may get its close only now."""
    has_close = bets["settled_at"].notna() & (bets["logged_outcome"] != "void")
    return bets.assign(
        cause=was_late[bets.index].map({True: "late_pick", False: "result"}),
        closing_probability=bets["closing_probability"].mask(has_close, bets["logged_close"]),
        clv=bets["clv"].mask(has_close, bets["logged_clv"]),
    )


def _graded(bets: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    graded = grade_bets(bets, games)
    graded.loc[_picked_in_play(bets, games), ["outcome", "profit_cents"]] = ["void", 0]
    return graded


def _picked_in_play(bets: pd.DataFrame, games: pd.DataFrame) -> pd.Series:
    """The schedule can say only afterwards that a game began before its listed time."""
    starts_at = games.set_index("game_id")["starts_at"].reindex(bets["game_id"]).set_axis(bets.index)
    return (bets["stake_cents"] > 0) & (bets["decided_at"] >= starts_at)


def _starter_changed(arena: Arena, bets: pd.DataFrame) -> pd.Series:
    """Against whoever the box score says started, or failing that the last one announced."""
    game_ids = bets["game_id"].unique().tolist()
    starters = read_starters(arena.conn, arena.now(), game_ids=game_ids)
    boxed = read_frame(
        arena.conn,
        """SELECT game_id, is_home, coalesce(p.player, l.player) AS player
           FROM pitching_lines l LEFT JOIN players p ON p.retrosheet_id = l.player
           WHERE sequence = 1 AND game_id = ANY(%s::text[])""",
        [game_ids],
    )
    started = pd.concat([starters.dropna(subset="player"), boxed]).drop_duplicates(["game_id", "is_home"], keep="last")
    moments = bets[["game_id", "decided_at"]].drop_duplicates()
    changed = pd.Series(False, moments.index)
    for is_home in (True, False):
        expected = starter_at(starters, moments["game_id"], moments["decided_at"], is_home)["player"]
        actual = moments["game_id"].map(started[started["is_home"] == is_home].set_index("game_id")["player"])
        changed |= expected.notna() & (expected != actual)
    found = bets[["game_id", "decided_at"]].merge(moments.assign(changed=changed), how="left")
    return found["changed"].set_axis(bets.index)
