"""What the system saw when one agent decided one game."""

from typing import Any

import pandas as pd
import streamlit as st

from agents.engine.reasons import REASONS
from agents.explain import terms
from agents.explain.bets import bet_in_words, game_in_words, what_it_takes
from agents.explain.drivers import Driver
from agents.explain.figures import capital, dollars, gain, percent, points, rate
from agents.explain.rationales import retold
from agents.explain.skips import reason_in_words
from agents.explain.why import LEAST, measure_of, uses_its_model, why
from arena.reports.decision import DecisionDetail, read_decision
from arena.reports.news.judgements import JUDGES, in_words
from dashboard import charts
from dashboard.markup import (
    Column,
    Markup,
    address,
    chip,
    facts,
    faint,
    figures,
    heading,
    joined,
    link,
    notice,
    outside_link,
    paragraph,
    small_print,
    table,
    tag,
    write,
)
from dashboard.records import bet_text, decision_address, news_chip, result, weather_text, who, why_not
from dashboard.visit import Visit, day_text
from memory.log import LIVE
from models.forecaster import HOUSE, OTHER_BOOKS
from models.markets.books import UNNAMED_BOOK
from models.markets.declared import MARKETS

WINDOWS = {"morning": "in the morning", "late": "just before first pitch"}
DRIVERS_SHOWN = 6


def show(visit: Visit) -> None:
    asked = (st.query_params.get(param, "") for param in ("run", "game", "agent", "subject", "bet"))
    seen = read_decision(visit.conn, *asked)
    if not seen:
        notice("This link names no decision in this arena. Click a pick or a skip on the Today or Agent page.")
        return
    _verdict(visit, seen)
    left, right = st.columns(2, gap="large")
    with left:
        if seen.decision.is_self_reported:  # no model, news or rail saw it
            _prices(visit, seen)
        else:
            _forecast(seen)
            _news(visit, seen)
            _memory(visit, seen)
            _rails(seen)
    with right:
        if not seen.decision.is_self_reported:
            _prices(visit, seen)
        _outcome(visit, seen)
        _others(visit, seen)


def _verdict(visit: Visit, seen: DecisionDetail) -> None:
    row, rules = seen.decision, seen.rules
    slate = link(address("today", run=row.run, day=f"{row.game_date:%Y-%m-%d}"), day_text(row.game_date))
    if pd.isna(row.side):
        did = f"skipped {game_in_words(row) if pd.isna(row.subject_name) else row.subject_name}"
    else:
        did = f"{'bet' if row.decision == 'pick' else 'passed'} on {bet_in_words(row, in_sentence=True)}"
    window = "at the first price good enough" if rules.window == "any" and row.stake else WINDOWS[row.decision_window]
    played = "played live" if row.run == LIVE else f"in the run “{row.run}”"
    when = (
        f" · decided {window}, {visit.moment(row.decided_at)} · {played}, by version {row.agent_version} of its rules"
    )
    # Whatever its reason, a Python agent's skip may quote an exception, and so the owner's paths and hosts.
    is_private = rules.strategy is not None and row.decision == "skip" and not visit.is_owner
    account = REASONS[row.reason] if is_private else retold(rules, row, visit.price)
    reason = why(rules, row, seen.drivers, visit.price)
    write(
        tag("h2", visit.agent_link(row.agent, row.run), f" {did}"),
        tag("p", game_in_words(row), " · ", slate, None if row.is_self_reported else when, css="faint"),
        tag("p", tag("b", "Why: "), reason, css="lead why") if reason else None,
        tag("p", account, css="lead" * (not reason)),
    )
    if row.back_calculated:
        notice(
            "Back-calculated: worked out after the fact for an agent that joined late. It is no part of its record.",
            "warn",
        )
    if row.is_self_reported:
        notice(
            "Self-reported: this bet is from its bettor's own file. The arena did not see it before the game.", "warn"
        )
    if isinstance(row.void_reason, str):
        void = "is void, and its stake went back" if row.decision == "pick" else "would have been void"
        notice(f"This bet {void}. {row.void_reason}", "warn")
    if pd.notna(row.side):
        _figures(visit, row)
    small_print(
        " ".join(
            ([] if pd.isna(row.price) else [what_it_takes(row)])
            + [terms.EDGE] * pd.notna(row.edge)
            + [terms.CLV] * _awaits_or_has_clv(row)
            + [terms.KELLY] * ("Kelly" in account)
            + [terms.PROGRESSION] * ("; progression," in account)
            + [terms.RUN] * (row.run != LIVE and not row.is_self_reported)
            + [terms.CONTROL] * row.is_control
            + [terms.CHALLENGER] * row.is_challenger
        )
    )


def _awaits_or_has_clv(row: Any) -> bool:
    return bool(pd.notna(row.side) and (pd.notna(row.clv) or pd.isna(row.settled_at)))


def _figures(visit: Visit, row: Any) -> None:
    is_pick = row.decision == "pick"
    trimmed = f"{dollars(row.stake_before_news, 2)} before the news" if row.stake_before_news > row.stake else None
    close = "known after the game" if pd.isna(row.clv) else f"the market closed at {percent(row.closing_probability)}"
    view = [
        ("Its own view", percent(row.model_probability), f"the market's chance: {percent(row.market_probability)}"),
        ("Edge", rate(row.edge), "the return that it expected"),
    ]
    figures(
        ("Bet" if is_pick else "Bet passed on", bet_text(visit, row), _book(visit, row.book)),
        ("Stake", dollars(row.stake, 2), trimmed or (None if is_pick else reason_in_words(row.reason))),
        *view * pd.notna(row.model_probability),
        *[("CLV", rate(row.clv), close)] * _awaits_or_has_clv(row),
        *[("Result", result(row))] * is_pick,
    )


def _book(visit: Visit, book: Any) -> str | None:
    return None if pd.isna(book) else "from an archive of odds" if book == UNNAMED_BOOK else visit.book(book)


def _forecast(seen: DecisionDetail) -> None:
    game, row, rules = seen.game, seen.decision, seen.rules
    whose = "The shared forecast" if rules.forecaster == HOUSE else f"Its model is the forecaster `{rules.forecaster}`"
    if rules.forecaster == OTHER_BOOKS:
        heading("The game", "This agent uses no model. Its own view is the other books' prices without their margin.")
    elif pd.isna(row.model_probability) or uses_its_model(rules, row):
        heading("The model", f"{whose}. {terms.THREE_VIEWS}")
    else:
        picked = "This agent names its own picks" if rules.names_its_picks else "This agent gave it no weight here"
        heading("The model", f"{whose}. {picked}.")
    home = game.home_win_probability
    said = [
        None if pd.isna(home) else f"{game.away} {percent(1 - home)}, {game.home} {percent(home)} to win",
        None if pd.isna(game.expected_total) else f"{game.expected_total:.1f} runs in the game",
    ]
    strikeouts = f"{game.away}'s starter {game.away_strikeouts:.1f}, {game.home}'s {game.home_strikeouts:.1f}"
    starters = (
        f"{'unannounced' if pd.isna(name) else name} ({club})"
        for name, club in ((game.away_starter, game.away), (game.home_starter, game.home))
    )
    is_on_strikeouts = measure_of(row.market) == "strikeouts" and pd.notna(game.home_strikeouts)
    facts(
        {
            "Forecast": None if rules.forecaster == OTHER_BOOKS else "; ".join(filter(None, said)) or "none",
            "Strikeouts expected": strikeouts if is_on_strikeouts else None,
            "Learned from": seen.trained_through and f"games up to {day_text(seen.trained_through)}",
            "Starters": ", ".join(starters),
            "Park": joined([game.park_name or None, weather_text(game)], ", ") or None,
        }
    )
    _drivers(seen)


def _drivers(seen: DecisionDetail) -> None:
    row, measure = seen.decision, measure_of(seen.decision.market)
    drivers = [driver for driver in seen.drivers if abs(driver.effect) >= LEAST[measure]][:DRIVERS_SHOWN]
    if not drivers:
        return
    toward, largest = -1 if row.side == "under" else 1, max(abs(driver.effect) for driver in drivers)

    def effect(driver: Driver) -> Markup:
        tone = "good" if toward * driver.effect > 0 else "bad"
        size = points(driver.effect) if measure == "win" else f"{driver.effect:+.1f}".replace("-", "−")
        width = f"width:{2.5 * abs(driver.effect) / largest:.2f}rem"
        return joined([size, tag("span", tag("span", css=f"bar {tone}", style=width), css="track")], " ")

    backed = row.home if row.side == "home" else row.away
    what, on = ("win chance", f"{backed}'s chance") if measure == "win" else (measure, measure.title())
    columns = [
        Column(f"What moved the {what}", lambda driver: capital(driver.words), "prose"),
        Column(on, effect, "number"),
    ]
    table(drivers, columns)
    more = ", in percentage points (pt). Where both clubs are good or bad at a thing, only the difference counts"
    more *= measure == "win"
    small_print(f"Each figure is the change from an average game{more}. Green helps this bet, and red hurts it.")


def _prices(visit: Visit, seen: DecisionDetail) -> None:
    heading("Prices over time")
    if seen.prices.empty:
        is_unpriced = pd.isna(seen.decision.side)
        notice(
            "It had no price to look at when it decided." if is_unpriced else "No price is stored before first pitch."
        )
        return
    if seen.prices.known_at.nunique() > 1:
        charts.prices_over_time(visit, seen.prices, seen.decision)
    else:
        paragraph(faint("Prices were seen only once before first pitch, so there is no move to show."))
    columns = [
        Column("Known at", lambda quote: visit.moment(quote.known_at)),
        Column("Book", lambda quote: visit.book(quote.book)),
        *[Column("Line", lambda quote: f"{quote.line:g}", "number")] * bool(seen.prices.line.notna().any()),
        Column("Price", lambda quote: visit.price(quote.price), "number"),
    ]
    with st.expander(f"Every price seen ({len(seen.prices)})"):
        table(seen.prices, columns)


def _news(visit: Visit, seen: DecisionDetail) -> None:
    heading("The news")
    judged = seen.judgement
    if not judged:
        paragraph(faint("No news had been judged for this game, so it changed nothing."))
        return
    signal = news_chip(judged["action"], judged["hurts"], judged["multiplier"], seen.game.home, seen.game.away)
    paragraph(signal, " ", judged["reason"])
    small_print(
        joined([f"Judged by {JUDGES[judged['judge']]}, {visit.moment(judged['judged_at'])}."]),
        *([joined(["Claude did not judge: ", judged["failure"]])] if judged["failure"] else []),
        *(
            joined([f"Not acted on, {JUDGES[other['judge']]}: {in_words(other)}"])
            for other in judged["second_opinions"]
        ),
    )
    articles = [_article(visit, item, place in judged["cited"]) for place, item in enumerate(judged["bundle"], 1)]
    replies = [
        tag(
            "details",
            tag("summary", f"The reply of {call['model']} ({call['purpose']})"),
            tag("pre", call["reply"] or call["error"]),
            open=place == 0,
        )
        for place, call in enumerate(judged["calls"])
    ]
    write(tag("ol", *articles) if articles else faint("No article was about this game."), *replies)


def _article(visit: Visit, item: dict[str, Any], is_cited: bool) -> Markup:
    source = item["source"] if visit.is_owner else None  # it, and the link, may name a private feed or a file
    seen = f"known {visit.moment(pd.Timestamp(item['known_at']))}"
    return tag(
        "li",
        outside_link(item["url"], item["title"]) if visit.is_owner else item["title"],
        joined([" ", chip("cited", "warn")]) if is_cited else None,
        tag("div", faint(joined([item["summary"] or None, source, seen], " · "))),
    )


def _memory(visit: Visit, seen: DecisionDetail) -> None:
    row = seen.decision
    if not seen.lessons.empty:
        heading("Lessons")
        columns = [
            Column("Lesson", lambda used: f"{used.lesson}. {used.sentence}", "prose"),
            Column("Then", lambda used: chip(f"{used.stage}: {'acted' if used.acted else 'only watched'}")),
        ]
        table(seen.lessons, columns, opens=lambda used: address("memory", run=row.run, lesson=used.lesson))
    if not seen.memories.empty:
        heading("What it recalled", "Its own most similar bets did badly enough against the close to cut this one.")
        columns = [
            Column("Game", lambda past: joined([past.game_id, *[past.subject_name] * pd.notna(past.subject)], " ")),
            Column("Price", lambda past: visit.price(past.price), "number"),
            Column("CLV", lambda past: rate(past.clv), "number"),
            Column("Outcome", lambda past: past.outcome),
        ]
        with st.expander(f"{len(seen.memories)} memories, nearest first"):
            table(seen.memories, columns, lambda past: decision_address(past, row.run))


def _rails(seen: DecisionDetail) -> None:
    heading("The rails", "Safety checks. Each may refuse a bet, whoever proposed it.")
    reason, results = seen.decision.reason, [check.result for check in seen.rails]
    ending, cleared = REASONS.get(reason, reason), results.count("passed")
    unneeded = ", and the rest were not needed" * (cleared < len(results) and "refused" not in results)
    facts(
        {
            "Cleared": f"{cleared} of {len(results)}{unneeded}",
            "Refused" if "refused" in results else "In the end": tag(
                "span", ending, css="down" * ("refused" in results)
            ),
        }
    )
    with st.expander("Each check"):
        columns = [
            Column("A bet is refused if", lambda check: check.meaning, "prose"),
            Column("This one", lambda check: check.result.replace("passed", "cleared")),
        ]
        table(seen.rails, columns)


def _outcome(visit: Visit, seen: DecisionDetail) -> None:
    row, (status, away_runs, home_runs) = seen.decision, seen.score
    heading("The outcome")
    stands = " The bet stands." * (row.outcome != "void")
    is_priced_at_close = row.decision == "pick" and not pd.isna(row.profit_at_close)
    facts(
        {
            "Game": f"{row.away} {away_runs}, {row.home} {home_runs}" if status == "final" else status,
            "Graded on": _graded_on(seen),
            "Bet": None if pd.isna(row.side) else result(row),
            "At the closing price": gain(row.profit_at_close, 2) if is_priced_at_close else None,
            "Starters": f"One changed after the decision.{stands}" if row.starter_changed is True else None,
            "Settled": None if pd.isna(row.settled_at) else visit.moment(row.settled_at),
            "Corrected": None if pd.isna(row.corrected_at) else visit.moment(row.corrected_at),
        }
    )


def _graded_on(seen: DecisionDetail) -> str | None:
    row, count = seen.decision, seen.counted
    if count is None:
        return None
    if MARKETS[row.market].is_over_under:
        return f"{count:g}, against a line of {row.line:g}"
    return f"{row.home if count > 0 else row.away} ahead by {abs(count):g}" if count else "a level score"


def _others(visit: Visit, seen: DecisionDetail) -> None:
    def did(row: Any) -> object:
        return bet_text(visit, row) if row.decision == "pick" else why_not(row)

    if not seen.others.empty:
        title = "Other bets on this game" if seen.decision.is_self_reported else "The others on this game"
        heading(title, terms.CONTROL if seen.others.is_control.any() else None)
        columns = [
            Column("Agent", lambda row: who(visit, row)),
            Column("Decision", did),
            Column("Result", lambda row: result(row) if row.decision == "pick" else "", "number"),
        ]
        table(seen.others, columns, opens=decision_address)
