"""The prices behind the log: none was miscopied, withdrawn, or known later than it was read."""

from datetime import timedelta

import numpy as np
import pandas as pd

from arena.context import Arena
from arena.reports.audit.regrade import Finding
from memory.frames import read_frame
from models.markets.offers import closes, judged_quotes, last_quotes

LIVE_BETS = """
    SELECT agent, game_id, decision, decision_window AS window, decided_at AS moment, decision_round, market, side,
           line, book, price, price_known_at, closing_probability, settled_at, starts_at, scheduled_innings,
           status_seen_at IS NOT NULL AND NOT (is_rehearsal AND retrosheet_id IS NOT NULL) AS was_followed_live
    FROM decisions JOIN games USING (game_id) JOIN runs USING (run)
    WHERE run = 'live' AND side IS NOT NULL AND decision_round IS NOT NULL AND season = %s"""
THEIR_QUOTES = """
    SELECT q.*, imported_at, coalesce(last_decision_round, 0) AS last_decision_round
    FROM quotes q LEFT JOIN imports USING (import_number)
    WHERE game_id = ANY(%s::text[]) AND stamp <> 'morning'"""
LIVE_SEASONS = "SELECT DISTINCT season FROM decisions JOIN games USING (game_id) WHERE run = 'live'"
STILL_TO_COME = """
    SELECT DISTINCT format('%%s has a price of import %%s from %%s', game_id, import_number, known_at)
    FROM quotes JOIN games USING (game_id) WHERE import_number IS NOT NULL AND status = 'scheduled' AND known_at > %s"""
WITHDRAWN = """
    SELECT format('%s %s %s took %s at %s', run, agent, game_id, price, book) FROM decisions d
    WHERE decision = 'pick' AND game_id IN (SELECT game_id FROM quotes WHERE stood_until IS NOT NULL) AND NOT EXISTS (
        SELECT FROM price_log p
        WHERE (p.game_id, p.book, p.market, p.side, p.price) = (d.game_id, d.book, d.market, d.side, d.price)
            AND d.price_known_at BETWEEN p.known_at AND coalesce(p.stood_until, 'infinity'))"""


def audit_prices(arena: Arena) -> list[Finding]:
    conn = arena.conn
    contradicted, too_late = [], [wrong for (wrong,) in conn.execute(STILL_TO_COME, [arena.now()])]
    for (season,) in conn.execute(LIVE_SEASONS).fetchall():
        bets = read_frame(conn, LIVE_BETS, [season])
        quotes = read_frame(conn, THEIR_QUOTES, [bets["game_id"].unique().tolist()])
        contradicted += _picks_at_contradicted_prices(bets[bets["decision"] == "pick"], quotes)
        # What was imported after a game's settlement is no part of its close.
        quotes = quotes[~(quotes["imported_at"] > quotes["game_id"].map(bets.groupby("game_id")["settled_at"].min()))]
        last = last_quotes(quotes, bets.drop_duplicates("game_id"))
        contradicted += _closes_with(last[last["is_contradicted"]], bets, quotes, "a contradicted price")
        is_untimed = quotes["import_number"].notna() & quotes["imported_at"].isna() & (quotes["stamp"] == "late")
        said = "an untimed price that may have been imported long before"
        too_late += _closes_with(quotes[is_untimed], bets[bets["was_followed_live"]], quotes[~is_untimed], said)
    return [
        Finding.of("No live pick or close rests on a price that contradicts the rest", contradicted),
        Finding.of("No price counts as known later than it was read", too_late),
        Finding.of("No pick took a price that had been withdrawn", [wrong for (wrong,) in conn.execute(WITHDRAWN)]),
    ]


def _picks_at_contradicted_prices(picks: pd.DataFrame, quotes: pd.DataFrame) -> list[str]:
    """Each is judged by the prices that were stored when it was made."""
    wrong = []
    imports_seen = np.searchsorted(np.unique(quotes["last_decision_round"]), picks["decision_round"])
    for _, some in picks.groupby(imports_seen):
        turns = some.drop_duplicates(["game_id", "moment"])
        # It was made ahead of the start as that then stood, whatever became of it.
        turns = turns.assign(starts_at=turns["moment"] + timedelta(hours=1))
        judged = judged_quotes(turns, quotes[quotes["last_decision_round"] < some["decision_round"].min()])
        found = some.merge(judged.loc[judged["is_contradicted"], ["game_id", "moment", "market", "book"]])
        wrong += [f"live {bet.agent} {bet.game_id} took {bet.price:.2f} at {bet.book}" for bet in found.itertuples()]
    return wrong


def _closes_with(unsound: pd.DataFrame, bets: pd.DataFrame, quotes: pd.DataFrame, what: str) -> list[str]:
    """The markets with an unsound quote whose logged close is not the one that `quotes` give."""
    bets = bets.dropna(subset="closing_probability").merge(unsound[["game_id", "market"]].drop_duplicates())
    due = closes(bets, quotes, bets.drop_duplicates("game_id"))["closing_probability"]
    wrong = bets[~np.isclose(bets["closing_probability"], due)].drop_duplicates(["game_id", "market"])
    return [f"the {bet.market.replace('_', ' ')} close of {bet.game_id} has {what}" for bet in wrong.itertuples()]
