"""The prices behind the log: none was miscopied, withdrawn, or known later than it was read."""

from collections.abc import Iterator
from datetime import timedelta

import numpy as np
import pandas as pd

from arena.context import Arena
from arena.facts.reader import read_games
from arena.reports.audit.regrade import Finding
from arena.run.settlement import against_the_close
from memory.frames import read_frame
from models.markets.close import last_quotes
from models.markets.offers import judged_quotes, subjects

LIVE_BETS = """
    SELECT agent, game_id, decision, decision_window AS window, decided_at AS moment, decision_round, market, side,
           subject, subject_name, line, book, price, price_known_at, stake_cents, decided_at, settled_at, outcome,
           profit_cents, closing_probability, bet_number, starts_at, scheduled_innings,
           status_seen_at IS NOT NULL AND NOT (is_rehearsal AND retrosheet_id IS NOT NULL) AS was_followed_live
    FROM ledger l JOIN games USING (game_id) JOIN runs USING (run)
    WHERE run = 'live' AND side IS NOT NULL AND decision_round IS NOT NULL AND l.season = %s
        AND correction_cause IS DISTINCT FROM 'price'"""
VOID = {"outcome": "void", "profit_cents": 0} | dict.fromkeys(["closing_probability", "clv", "closing_profit_cents"])
THEIR_QUOTES = """
    SELECT q.*, imported_at, coalesce(last_decision_round, 0) AS last_decision_round
    FROM quotes q LEFT JOIN imports USING (import_number)
    WHERE game_id = ANY(%s::text[]) AND stamp <> 'morning'"""
GAMES_AT_ONCE = 200  # it bounds the memory: a game can have thousands of quotes
LIVE_SEASONS = "SELECT DISTINCT season FROM decisions JOIN games USING (game_id) WHERE run = 'live'"
STILL_TO_COME = """
    SELECT DISTINCT format('%%s has a price of import %%s from %%s, which `arena imports undo` takes back',
                           game_id, import_number, known_at)
    FROM quotes JOIN games USING (game_id) WHERE import_number IS NOT NULL AND status = 'scheduled' AND known_at > %s"""
WITHDRAWN = """
    SELECT format('%s took %s at %s', concat_ws(' ', run, agent, game_id, subject), price, book) FROM decisions d
    WHERE decision = 'pick' AND run NOT IN ('tracked', 'exchange')
        AND game_id IN (SELECT game_id FROM quotes WHERE stood_until IS NOT NULL) AND NOT EXISTS (
        SELECT FROM price_log p
        WHERE (p.game_id, p.book, p.market, p.side, p.price) = (d.game_id, d.book, d.market, d.side, d.price)
            AND p.subject IS NOT DISTINCT FROM d.subject
            AND d.price_known_at BETWEEN p.known_at AND coalesce(p.stood_until, 'infinity'))"""


def audit_prices(arena: Arena) -> list[Finding]:
    conn = arena.conn
    contradicted, too_late = [], [wrong for (wrong,) in conn.execute(STILL_TO_COME, [arena.now()])]
    for bet in (bet for bets in due_corrections(arena) for bet in bets.itertuples()):
        about = bet.game_id if pd.isna(bet.subject_name) else f"{bet.subject_name} in {bet.game_id}"
        close = f"the {bet.market.replace('_', ' ')} close of {about} has"
        if bet.cause == "price":
            contradicted.append(f"live {bet.agent} {about} took {bet.price:.2f} at {bet.book}")
        elif bet.is_untimed:
            too_late.append(f"{close} an untimed price that may have been imported long before")
        else:
            contradicted.append(f"{close} a contradicted price")
    return [
        Finding.of("No live pick or close rests on a price that contradicts the rest", list(set(contradicted))),
        Finding.of("No price counts as known later than it was read", list(set(too_late))),
        Finding.of("No pick took a price that had been withdrawn", [wrong for (wrong,) in conn.execute(WITHDRAWN)]),
    ]


def due_corrections(arena: Arena) -> Iterator[pd.DataFrame]:
    """The live bets that rest on an unsound price, each with its right settlement and the `cause`."""
    for (season,) in arena.conn.execute(LIVE_SEASONS).fetchall():
        placed = read_frame(arena.conn, LIVE_BETS, [season])
        for _, bets in placed.groupby(placed["game_id"].factorize()[0] // GAMES_AT_ONCE):
            quotes = read_frame(arena.conn, THEIR_QUOTES, [bets["game_id"].unique().tolist()])
            is_void = _took_a_contradicted_price(bets[bets["decision"] == "pick"], quotes).reindex(bets.index).eq(True)
            yield bets[is_void].assign(cause="price", **VOID)
            yield _with_unsound_closes(arena, bets[~is_void], quotes).assign(cause="close")


def _took_a_contradicted_price(picks: pd.DataFrame, quotes: pd.DataFrame) -> pd.Series:
    """Each is judged by the prices that were stored when it was made."""
    took, quote = pd.Series(False, picks.index), ["game_id", "moment", "market", "subject", "book", "line"]
    picks = picks.assign(subject=subjects(picks), line=picks["line"].abs())
    imports_seen = np.searchsorted(np.unique(quotes["last_decision_round"]), picks["decision_round"])
    for _, some in picks.groupby(imports_seen):
        turns = some.drop_duplicates(["game_id", "moment"])
        # It was made ahead of the start as that then stood, whatever became of it.
        turns = turns.assign(starts_at=turns["moment"] + timedelta(hours=1))
        judged = judged_quotes(turns, quotes[quotes["last_decision_round"] < some["decision_round"].min()])
        judged["line"] = judged["line"].abs()
        took[some.reset_index().merge(judged.loc[judged["is_contradicted"], quote])["index"]] = True
    return took


def _with_unsound_closes(arena: Arena, bets: pd.DataFrame, quotes: pd.DataFrame) -> pd.DataFrame:
    """Those in a market with an unsound quote whose logged close is not the one that the sound quotes give."""
    market = ["game_id", "market"]
    # What was imported after a game's settlement is no part of its close.
    quotes = quotes[~(quotes["imported_at"] > quotes["game_id"].map(bets.groupby("game_id")["settled_at"].min()))]
    is_untimed = quotes["import_number"].notna() & quotes["imported_at"].isna() & (quotes["stamp"] == "late")
    is_untimed &= quotes["game_id"].isin(bets.loc[bets["was_followed_live"], "game_id"])
    last = last_quotes(quotes, bets.drop_duplicates("game_id"))
    unsound = pd.concat(
        [quotes[is_untimed].assign(is_untimed=True), last[last["is_contradicted"]].assign(is_untimed=False)]
    )
    bets = bets.dropna(subset="closing_probability").merge(unsound[[*market, "is_untimed"]].drop_duplicates(market))
    if bets.empty:
        return bets
    games = read_games(arena.conn, arena.now(), game_ids=bets["game_id"].unique().tolist())
    due = against_the_close(bets, games, quotes[~is_untimed])[["closing_probability", "clv", "closing_profit_cents"]]
    return bets.assign(**due)[~np.isclose(bets["closing_probability"], due["closing_probability"])]
