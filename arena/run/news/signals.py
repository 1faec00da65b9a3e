"""A signal for each turn: judged and stored for the live run, worked out without Claude for a backtest."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from agents.engine.signals import Signal
from arena.context import Arena
from arena.db.connection import Connection
from arena.db.locks import alone
from arena.ingest.articles import embed_articles
from arena.ingest.claude import open_claude
from arena.run.news.cases import Case, cases_for
from arena.run.news.judgements import (
    INSERT,
    Judgement,
    add_second_opinion,
    bundle_record,
    call_records,
    live_judgements,
    signal_row,
)
from arena.run.news.precedents import prompt_slice
from features.facts import Facts
from news.judges.claude_judge import SLATE_SECONDS, ClaudeJudge
from news.judges.matchup import Verdict
from news.judges.rules import judge_by_rules
from news.retrieval.bundles import RECENT

UNAVAILABLE = Signal("unavailable", reason="No news could be read.")


def live_signals(arena: Arena, turns: pd.DataFrame, facts: Facts, seconds: float = SLATE_SECONDS) -> pd.DataFrame:
    """Judge each turn's news, and store the judgement where it differs from the game's last.

    Claude has `seconds` for them all. Call it outside a transaction, so that what Claude cost is never rolled back.
    """
    if lack := embed_articles(arena):
        arena.reporter.say(lack.strip())
    judged: dict[Any, Judgement] = {}
    with alone(arena, "judging the news"):
        stored = live_judgements(arena.conn, turns["game_id"].tolist())
        cases = list(cases_for(arena, turns, facts))
        claude = open_claude(arena)
        judge = ClaudeJudge(claude, seconds) if claude else None
        heard = []
        for case in cases:
            turn = case.turn
            earlier = [judgement for at, _, judgement in stored[turn.game_id] if at <= turn.moment]
            judgement = judged[turn.Index] = _judge_live(arena, case, earlier, judge)
            if earlier and _says_the_same(judgement, earlier[-1]):
                continue
            row = signal_row("live", turn.game_id, turn.window, turn.moment, judgement)
            [(signal,)] = arena.conn.execute(INSERT, row)
            if judgement.judge == "claude" and judgement.calls:
                heard.append((signal, case, judgement))
        # These come last, so that they never take time or money from an answer that is acted on.
        for signal, case, judgement in heard:
            _record_second_opinions(arena.conn, signal, case, judgement, judge)
    return _as_frame(turns, judged)


def latest_signals(arena: Arena, turns: pd.DataFrame) -> pd.DataFrame:
    """Each game's last live judgement. Nothing is judged anew, so none of the day's money for Claude is spent."""
    stored = live_judgements(arena.conn, turns["game_id"].tolist())
    judged = {turn.Index: it for turn in turns.itertuples() for at, _, it in stored[turn.game_id] if at <= turn.moment}
    return _as_frame(turns, judged)


def backtest_signals(arena: Arena, turns: pd.DataFrame, facts: Facts | Callable[[int], Facts]) -> pd.DataFrame:
    """The live run's judgement where it had one by the turn's moment, and otherwise the built-in judge's.

    `facts` may be a function of the season, which is called only for a season that has articles.
    """
    judged: dict[Any, Judgement] = {}
    days = arena.conn.execute("SELECT DISTINCT date_trunc('day', known_at) FROM articles").fetchall()
    covered = [day + pd.Timedelta(days=later) for (day,) in days for later in range(RECENT.days + 1)]
    with_news = turns[turns["moment"].dt.floor("D").isin(covered)]
    for season, in_season in with_news.groupby(with_news["starts_at"].dt.year):
        stored = live_judgements(arena.conn, in_season["game_id"].tolist())
        for case in cases_for(arena, in_season, facts(season) if callable(facts) else facts):
            own = _by_rules(case)
            usable = [
                judgement
                for at, window, judgement in stored[case.turn.game_id]
                if at <= case.turn.moment
                and judgement.judge == "claude"
                and (window == case.turn.window or judgement.was_asked(case.matchup, own.articles))
            ]
            # The live run paid for those calls, and keeps them.
            judged[case.turn.Index] = replace(usable[-1], calls=[]) if usable else own
    return _as_frame(turns, judged)


def store_backtest_signals(conn: Connection, run: str, turns: pd.DataFrame, signals: pd.DataFrame) -> None:
    """Store each game's judgements that differ. A turn for which no news could be read leaves no row."""
    judged = turns.assign(judgement=signals["news_judgement"])[signals["news_action"] != UNAVAILABLE.action]
    last: dict[str, Judgement] = {}
    rows = []
    for turn in judged.sort_values("moment", kind="stable").itertuples():
        if turn.game_id not in last or not _says_the_same(turn.judgement, last[turn.game_id]):
            rows.append(signal_row(run, turn.game_id, turn.window, turn.moment, turn.judgement))
        last[turn.game_id] = turn.judgement
    conn.cursor().executemany(INSERT, rows)


def _by_rules(case: Case) -> Judgement:
    verdict = judge_by_rules(case.matchup, case.bundle, case.rosters)
    if verdict.signal.action == "silent" and not case.could_read_news:
        verdict = Verdict(UNAVAILABLE)
    return Judgement("rules", verdict, bundle_record(case.bundle))


def _judge_live(arena: Arena, case: Case, earlier: list[Judgement], judge: ClaudeJudge | None) -> Judgement:
    by_rules = _by_rules(case)
    if not case.bundle or by_rules.verdict.signal == UNAVAILABLE:
        return by_rules
    for judgement in reversed(earlier):
        if judgement.was_answered and judgement.was_asked(case.matchup, by_rules.articles):
            if judgement.judge == "claude":
                return replace(judgement, calls=[])
            return replace(by_rules, failure=judgement.failure)
    if not judge:
        return by_rules
    memory = prompt_slice(arena, case.turn, [f"{item.title}. {item.summary}" for item in case.bundle])
    answer = judge.judge(case.matchup, case.bundle, memory)
    asked = replace(by_rules, failure=answer.failure, memory_slice=memory, calls=call_records(answer.calls))
    return replace(asked, judge="claude", verdict=answer.verdict) if answer.verdict else asked


def _says_the_same(judgement: Judgement, before: Judgement) -> bool:
    said = (judgement.judge, judgement.verdict, judgement.articles, judgement.failure)
    return not judgement.calls and said == (before.judge, before.verdict, before.articles, before.failure)


def _record_second_opinions(
    conn: Connection, signal: int, case: Case, judgement: Judgement, judge: ClaudeJudge | None
) -> None:
    add_second_opinion(conn, signal, "rules", _by_rules(case).verdict, [])
    if judge and judgement.memory_slice:
        answer = judge.judge(case.matchup, case.bundle, purpose="judge without memory")
        add_second_opinion(conn, signal, "claude_without_memory", answer.verdict, answer.calls)


def _as_frame(turns: pd.DataFrame, judged: Mapping[Any, Judgement]) -> pd.DataFrame:
    said = pd.DataFrame(
        [[*vars(judgement.verdict.signal).values(), judgement] for judgement in judged.values()],
        index=list(judged),
        columns=["news_action", "news_hurts", "news_multiplier", "news_reason", "news_judgement"],
    )
    said = said.astype({"news_action": "str", "news_hurts": "str", "news_multiplier": float, "news_reason": "str"})
    missing = {"news_action": UNAVAILABLE.action, "news_multiplier": 1.0, "news_reason": UNAVAILABLE.reason}
    return said.reindex(turns.index).fillna(missing)
