"""Live picks that a person or an outside agent sends: in any market, at any book's stored price.

1. Check that each names a bet of today's slate that its player has not made.
2. Forecast the games and judge their news, as the roster's turn does.
3. In one transaction, give the engine a decision round for each window, market and book, and log what it places.

Where an agent would log a skip, this raises `Refused` and logs nothing, so the pick can be put right and sent again.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel, ConfigDict, Field

from agents.custom import Pick
from agents.definition import Agent, Market
from agents.engine.bankroll import Bankrolls
from agents.engine.reasons import REASONS
from agents.engine.selection import MAX_NOTE_LENGTH
from agents.engine.sizing import whole_cents
from agents.explain.figures import dollars
from arena.context import Arena
from arena.errors import ArenaError
from arena.facts.lookback import lookback
from arena.facts.reader import read_facts, read_games, read_quotes, read_starters
from arena.forecasts.walk_forward import forecast
from arena.ingest.rehearsal import check_clock, mark_database
from arena.ingest.sources.prices import sync_prices
from arena.ingest.sources.schedule import sync_schedule
from arena.roster.entrants import checked_agent, enter
from arena.roster.pauses import paused
from arena.run.day.decision_round import live_bankrolls
from arena.run.day.due import slate_games
from arena.run.day.jobs import the_day
from arena.run.memory.steps import live_advice, record_live
from arena.run.news.signals import live_signals
from arena.run.own_turns import with_own_turns
from arena.run.snapshot import Snapshot
from arena.run.turns import make_board, make_turns
from features.catalogue import FEATURE_NAMES
from memory.frames import read_frame
from memory.log import LIVE, add_decisions, agent_versions
from models.forecaster import HOUSE
from models.markets.books import book_name, is_reachable
from models.markets.declared import MARKETS
from models.markets.looks import LATE_WINDOW
from models.markets.offers import by_side, standing_quotes
from models.markets.prices import LONGEST_PRICE, american_text

REFRESH_EVERY = timedelta(minutes=10)
NEW_PRICES_CURE = ("no_price", "price_stale", "price_before_starter_change", "price_contradicted", "price_impossible")
LOGGED = """
    SELECT game_id, decision, reason, rationale, side, line, book, price, edge, news_action, stake_before_news, stake,
           subject, market
    FROM decision_log WHERE run = 'live' AND agent = %s AND game_id = ANY(%s::text[])
    ORDER BY game_id, subject, bet_number"""

Name = Annotated[str, Field(max_length=200, pattern=r"^[^\x00]*$")]


class HandPick(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, str_strip_whitespace=True)

    game_id: Name
    side: Literal["home", "away", "over", "under"]
    rationale: str = Field(default="", max_length=MAX_NOTE_LENGTH, description="Why, for people to read.")
    market: Market | None = Field(default=None, description="The one that you joined with, if left out.")
    subject: Name = Field(default="", description="For a bet on a pitcher or a club: the price's `subject`.")
    book: Name = Field(default="", description="Whose stored price to take; by default the one that `slate` shows.")
    line: float | None = Field(default=None, description="This side's handicap or total, if only that one will do.")
    min_price: float | None = Field(default=None, gt=1, description="Decimal; a shorter price refuses the pick.")
    stake: float | None = Field(default=None, ge=1, le=1e9, description="Dollars; $10 if left out.")
    probability: float | None = Field(default=None, gt=0, lt=1, description="Your chance for this side, pushes aside.")

    @property
    def bet(self) -> tuple[str, str, str]:
        return self.game_id, str(self.market), self.subject


class Refused(ArenaError):
    """`reason` is the code of the skip that an agent would have logged, or `bad_pick`."""

    def __init__(self, pick: HandPick, trouble: str, reason: str = "bad_pick") -> None:
        super().__init__(f"{' '.join(filter(None, [pick.game_id, pick.subject]))} {trouble}. Nothing was logged.")
        self.reason = reason


def new_player(arena: Arena, name: str, **fields: Any) -> Agent:
    """An outside agent that may be entered under this name. The shared model has no part in its own view."""
    player = checked_agent({"name": name, "outside": True, "needs_starters": False, "trust": 0.0} | fields, name)
    if arena.conn.execute("SELECT FROM decisions WHERE run = 'live' AND agent = %s LIMIT 1", [name]).rowcount:
        raise ArenaError(f"{name} has a record already. If it is yours, just submit picks; else choose another name.")
    return player


def refresh_prices(arena: Arena) -> list[str]:
    """Fetch today's schedule and prices again, unless that was done in the last ten minutes, and say what came."""
    with the_day(arena):
        check_clock(arena)
        quotes = read_quotes(arena.conn, arena.now(), game_ids=slate_games(arena)["game_id"])
        if (quotes["known_at"] > arena.now() - REFRESH_EVERY).any():
            return ["The stored prices are under ten minutes old."]
        # As for a close, the free source comes first, so a client does not spend the owner's credits.
        return [sync_schedule(arena, arena.today(), arena.today()), sync_prices(arena, "close")]


def place_picks(arena: Arena, player: Agent, picks: Sequence[HandPick], *, is_new: bool = False) -> pd.DataFrame:
    """Log all of the picks or none, and give their rows. A player that `is_new` is entered with them."""
    if not player.outside:
        raise ArenaError(f"{player.name} makes its own picks. Pick under a name of your own.")
    is_invited = arena.conn.execute("SELECT FROM invites WHERE agent = %s", [player.name]).rowcount
    if is_invited and arena.caller != player.name:
        raise ArenaError(f"{player.name} is a member of the league, and picks only with its own token.")
    picks = [pick.model_copy(update={"market": pick.market or player.market}) for pick in picks]
    with the_day(arena):
        check_clock(arena)
        games = slate_games(arena).set_index("game_id")
        games["window"] = np.where(games["starts_at"] - LATE_WINDOW <= arena.now(), "late", "morning")
        _check(arena, player, picks, games)
        # The news is judged outside the transaction, so that what Claude cost is never rolled back.
        seen = [
            forecast_turns(arena, its.index.tolist(), window)
            for window, its in games[games.index.isin([pick.game_id for pick in picks])].groupby("window")
        ]
        with arena.conn.transaction():
            if is_new:
                enter(arena, player)
            for turns, forecasts, signals in seen:
                _decide(arena, player, picks, turns, forecasts, signals)
            mark_database(arena)
    logged = _logged(arena, player, picks)
    return logged.loc[[bet in [pick.bet for pick in picks] for bet in _bets(logged)]]


def _logged(arena: Arena, player: Agent, picks: Sequence[HandPick]) -> pd.DataFrame:
    return read_frame(arena.conn, LOGGED, [player.name, [pick.game_id for pick in picks]])


def _bets(rows: pd.DataFrame) -> list[tuple[str, str, str]]:
    return list(zip(rows["game_id"], rows["market"], rows["subject"].fillna(""), strict=True))


def _check(arena: Arena, player: Agent, picks: Sequence[HandPick], games: pd.DataFrame) -> None:
    logged, bets = _logged(arena, player, picks), [pick.bet for pick in picks]
    closed = set(logged.loc[logged["side"].isna(), "game_id"])
    waiting = games.index[games["is_waiting"] & (games["window"] == "morning")]
    for pick in picks:
        market, there = MARKETS[pick.bet[1]], f"in the {pick.market} market"
        if pick.game_id in games.index[~games["is_open"]]:
            raise Refused(pick, "has started", "game_started")
        troubles = {
            f"is decided already {there}, and a decision can't be changed": pick.bet in _bets(logged),
            "is not on today's slate": pick.game_id not in games.index,
            "is decided already: it was logged as begun or called off": pick.game_id in closed,
            f"is picked twice {there}": bets.count(pick.bet) > 1,
            f"has no side {pick.side!r} {there}; name another `market`": pick.side not in market.sides,
            f"needs a `subject`: the {market.subject} that the bet is about": market.subject and not pick.subject,
            f"takes no `subject` {there}": pick.subject and not market.subject,
            f"takes no `line` {there}": pick.line is not None and not market.lines,
            "waits for its clubs' last results, which count from 10:00 UTC": pick.game_id in waiting,
        }
        if trouble := next((trouble for trouble, holds in troubles.items() if holds), None):
            raise Refused(pick, trouble)


def forecast_turns(arena: Arena, game_ids: list[str], window: str) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """The games' turns, forecasts and news."""
    now = arena.now()
    games = read_games(arena.conn, now, game_ids=game_ids).sort_values("game_id", ignore_index=True)
    games["moment"] = pd.Series(now, games.index, "datetime64[us, UTC]")
    facts = read_facts(arena.conn, lookback(arena.today().year), now)
    forecasts = forecast(arena, facts, games[["game_id", "moment", "game_date"]].assign(window=window))
    turns = make_turns(arena, forecasts)
    return turns, forecasts, live_signals(arena, turns.join(forecasts[list(FEATURE_NAMES)]), facts)


def _decide(
    arena: Arena,
    player: Agent,
    picks: Sequence[HandPick],
    turns: pd.DataFrame,
    forecasts: pd.DataFrame,
    signals: pd.DataFrame,
) -> None:
    """Those of the picks that are on these turns' games. The clock is read again, since judging takes a while."""
    now, game_ids = arena.now(), turns["game_id"].tolist()
    turns = turns.assign(moment=pd.Series(now, turns.index, "datetime64[us, UTC]"))
    turns["has_started"] = turns["moment"] >= turns["starts_at"]
    quotes, starters = (read(arena.conn, now, game_ids=game_ids) for read in (read_quotes, read_starters))
    ours = [pick for pick in picks if pick.game_id in game_ids]
    for agent, book, its in _rounds(arena, player, ours, by_side(standing_quotes(turns, quotes))):
        at_book = replace(arena, settings=arena.settings.model_copy(update={"arena_book": book}))
        board = make_board(at_book, turns, forecasts, signals, quotes)
        board = with_own_turns(board, [agent], quotes, starters, at_book.settings, live=True)
        bets = zip(board.column("game_id"), board.subjects, strict=True)
        turn_of = {bet: turn for turn, bet in enumerate(bets) if board.turns_of(agent)[turn]}
        picked = {turn_of[pick.game_id, pick.subject]: pick for pick in its}
        answers = {(0, turn): Pick(it.side, it.rationale, it.stake, it.probability) for turn, it in picked.items()}
        bankrolls = live_bankrolls(arena, [player], arena.today(), now, paused(arena, [player.name]))
        undecided = np.isin(np.arange(len(board.turns)), list(picked))[np.newaxis]
        snapshot = Snapshot([agent], board, bankrolls, undecided, live_advice(arena, [agent], board, answers), answers)
        rows = snapshot.decide()
        for row in rows.itertuples():
            _refuse_unless_placed(picked[row.turn], row, player, bankrolls)
        _log(arena, player, snapshot, rows, now)


def _rounds(
    arena: Arena, player: Agent, picks: Sequence[HandPick], standing: pd.DataFrame
) -> Iterator[tuple[Agent, str, list[HandPick]]]:
    """The picks that can share a decision round, with the rules and the book by which the engine takes them."""
    alike = defaultdict(list)
    for pick in picks:
        alike[pick.market, _book(arena, player, pick, standing), pick.probability is None].append(pick)
    for (market, book, lacks_a_view), its in alike.items():
        rules = {"market": market, "shopping": player.shopping and not book, "forecaster": HOUSE}
        # Only the player's own probability can be too good to be true. No edge is as large as the longest price.
        rules["max_edge"] = LONGEST_PRICE if lacks_a_view else player.max_edge
        yield player.model_copy(update=rules), book or arena.settings.arena_book, its


def _book(arena: Arena, player: Agent, pick: HandPick, standing: pd.DataFrame) -> str:
    """The book that the pick's `book` and `line` come to. With neither, the player's own rules choose."""
    quotes = standing.loc[[bet == pick.bet for bet in _bets(standing)]]
    quotes = quotes[quotes["is_first"] == (pick.side == MARKETS[pick.bet[1]].sides[0])]
    if quotes.empty:
        raise Refused(pick, f"has no {pick.market} price yet", "no_price")
    if not pick.book and pick.line is None:
        return ""
    quotes = quotes.assign(name=quotes["book"].map(book_name)).sort_values(["price", "book"], ascending=[False, True])
    fits = quotes["name"] == book_name(pick.book) if pick.book else is_reachable(quotes["book"], arena.settings.books)
    if pick.line is not None:
        fits &= quotes["line"] == pick.line
    if not fits.any():
        asked = ([] if pick.line is None else [f"a line of {pick.line:g}"]) + [repr(pick.book)] * bool(pick.book)
        there = [
            f"{it.name} {'' if pd.isna(it.line) else f'{it.line:g} at '}{american_text(it.price)}"
            for it in quotes.itertuples()
        ]
        raise Refused(pick, f"has no current price at {' at '.join(asked)}; there are {', '.join(there)}", "no_price")
    return str(quotes.loc[fits, "book"].iloc[0])


def _refuse_unless_placed(pick: HandPick, row: Any, player: Agent, bankrolls: Bankrolls) -> None:
    """A bet that the news or a lesson stops has passed the rails, and is logged as any agent's is."""
    if not row.sized_cents:
        bankroll, staked = bankrolls.bankroll_cents[0], bankrolls.staked_cents[0]
        room = {
            "stake_cap": player.stake_cap * bankroll,
            "daily_cap": player.daily_cap * bankroll - staked,
            "bankroll": bankroll - bankrolls.open_cents[0] - staked,
        }
        why = REASONS[row.reason].rstrip(".")
        if row.reason in room:
            most = float(whole_cents(max(min(room.values()), 0))) / 100
            why += f". The most that it can stake now is {dollars(most, 2)}"
        raise Refused(pick, f"is refused ({row.reason}): {why[0].lower()}{why[1:]}", row.reason)
    if pick.min_price and row.price < pick.min_price - 1e-6:
        prices = f"{american_text(row.price)}, which is shorter than {american_text(pick.min_price)}"
        raise Refused(pick, f"is now at {prices}", "price_range")


def _log(arena: Arena, player: Agent, snapshot: Snapshot, rows: pd.DataFrame, now: datetime) -> None:
    """Under the player's own version: the market and the book of a pick are no change of rules."""
    game_ids = rows["game_id"].unique().tolist()
    [(decision_round,)] = arena.conn.execute(
        """INSERT INTO decision_rounds (game_date, decision_window, decided_at, game_ids, is_outside, inputs)
           VALUES (%s, %s, %s, %s, true, %b) RETURNING decision_round""",
        [arena.today(), rows["decision_window"].iloc[0], now, game_ids, snapshot.to_bytes()],
    )
    query = """SELECT game_id, coalesce(subject, ''), max(bet_number) FROM decisions
               WHERE run = 'live' AND agent = %s AND game_id = ANY(%s) GROUP BY 1, 2"""
    made = {(game, subject): last for game, subject, last in arena.conn.execute(query, [player.name, game_ids])}
    rows = rows.assign(
        decision_round=decision_round,
        bet_number=[made.get((game, subject), 0) + 1 for game, _, subject in _bets(rows)],
        rationale=rows["rationale"].map(arena.settings.without_keys),
    )
    add_decisions(arena.conn, LIVE, rows, agent_versions(arena.conn, [player]))
    record_live(arena, snapshot.agents, snapshot.board, snapshot.advice, rows, snapshot.picks)
