"""The news filter on real news: the judge's score, what retrieval finds, how often it speaks, and what it costs."""

import json
import time
from bisect import bisect
from collections import Counter
from datetime import UTC, date, datetime, timedelta

import pandas as pd

from arena.facts.lookback import lookback
from arena.facts.reader import read_facts
from arena.run.news.cases import Case, cases_for
from benchmarks.harness import DATA, arena_on, database, is_kept, keep_as, measure, show
from memory.frames import read_frame
from news.claude import HAIKU, price
from news.judges.claude_judge import MEMORY_SHOWN, PROMPT, write_prompt
from news.judges.evaluation import as_question
from news.judges.replies import SCHEMA
from news.judges.rules import judge_by_rules
from news.players.rosters import Rosters
from news.sources.article_files import read_articles, read_labelled
from news.sources.articles import Article, as_item
from news.sources.feeds import poll_interval
from tests.shared import Replay

NOW = datetime(2026, 5, 25, 12, tzinfo=UTC)
FIRST_DAY, LAST_DAY = date(2026, 4, 18), date(2026, 5, 23)
LABELLED, CORPUS = DATA / "news/labelled.jsonl", DATA / "news/corpus"
# Claude's tokenizer is not public. Its makers give 3.5 characters a token, and 30% more tokens for this model.
CHARACTERS_PER_TOKEN, REPLY_TOKENS = 3.5 / 1.3, 80
TURNS = """
    SELECT game_id, home, away, starts_at, decision_window AS "window", predicted_at AS moment, home_win_probability,
           expected_total
    FROM predictions JOIN games USING (game_id) WHERE run = 'backtest' AND status = 'final'"""


def prepare() -> None:
    """2021-2025 with players' lines, 2026's schedule and prices, the whole corpus, and a backtest of 2026."""
    with database() as url, Replay() as replay:
        replay.set(now=NOW)
        settings = replay.environment | {"ARENA_NOW": NOW.isoformat()}
        measure(url, "import", DATA / "ids", *sorted(DATA.glob("retrosheet/202[1-5]*")))
        measure(url, "fetch", "--seasons", 2026, **settings)
        measure(url, "import", DATA / "odds-other/seven-books-2026.csv.gz", **settings)
        print(f"Importing and embedding the corpus: {measure(url, 'import', CORPUS, **settings)}")
        measure(url, "backtest", "--seasons", 2026, **settings)
        keep_as(url, "news")


def retrieval(cases: list[Case], how: str) -> None:
    """A club's next game is its first to start after the item is known, and the bundle is its late window's."""
    late = sorted((case for case in cases if case.turn.window == "late"), key=lambda case: case.turn.starts_at)
    known = {(article.title, article.published_at): article.seen_at for article in _corpus("*")}
    found = []
    for item in read_labelled(LABELLED.read_bytes(), LABELLED.name, NOW):
        if item.label != "silent" and item.article.seen_at.year == 2026:
            ours = (case for case in late if item.club in (case.turn.home, case.turn.away))
            case = next(
                case for case in ours if case.turn.moment >= known[item.article.title, item.article.published_at]
            )
            found.append(as_item(item.article, 0).title in [shown.title for shown in case.bundle])
    print(f"Material 2026 items in the next game's bundle, {how}: {sum(found)} of {len(found)}")


def _corpus(pattern: str) -> list[Article]:
    return [article for file in sorted(CORPUS.glob(pattern)) for article in read_articles(file.read_bytes(), "", NOW)]


def other_sports(cases: list[Case]) -> None:
    titles = {as_item(article, 0).title for article in _corpus("other*") + _corpus("nfl*")}
    shown = sorted({item.title for case in cases for item in case.bundle} & titles)
    print(f"Items from the other sports' files in any bundle: {len(shown)} of {len(titles)}", *shown, sep="\n  ")


def notes_flagged(cases: list[Case]) -> None:
    notes = [(article, as_item(article, 0).club) for article in _corpus("cbs*")]
    for how, rosters in (("no history", Rosters()), ("history", Rosters(cases[-1].rosters))):
        said = [judge_by_rules(*as_question(note, club, rosters)).signal.action for note, club in notes if club]
        flagged = len(said) - said.count("silent")
        print(
            f"Player notes flagged, each judged alone, with {how}: {flagged} of {len(said)} ({flagged / len(said):.1%})"
        )


def cost(cases: list[Case]) -> None:
    fixed = len(PROMPT["system"]) + len(json.dumps(SCHEMA))
    tokens = pd.Series([fixed + len(write_prompt(c.matchup, c.bundle, "")) for c in cases]) / CHARACTERS_PER_TOKEN
    plain = float(price(HAIKU, round(tokens.mean()), REPLY_TOKENS))
    with_memory = float(price(HAIKU, round(tokens.mean() + MEMORY_SHOWN / CHARACTERS_PER_TOKEN), REPLY_TOKENS))
    longest = float(price(HAIKU, round(tokens.max() + MEMORY_SHOWN / CHARACTERS_PER_TOKEN), 300))
    print(f"A prompt: {tokens.mean():.0f} tokens on average and {tokens.max():.0f} at most, before memory")
    print(f"A 15-game day, every bundle new in both windows, with second opinions: ${30 * (plain + with_memory):.4f}")
    print(f"The same with the longest prompt and reply, and a council on every call: ${30 * 8 * longest:.4f}")


def polling() -> None:
    """The notes come out at their published times, in a feed that holds only its newest few."""
    notes = sorted(_corpus("cbs*"), key=lambda note: note.published_at)
    times = [note.published_at for note in notes]
    for size in (5, 10):
        for how, wait in (("hourly", lambda *_: timedelta(hours=1)), ("at the feed's pace", poll_interval)):
            now, seen, polls = times[0], set(), 0
            while now < times[-1] + timedelta(hours=1):
                held = range(bisect(times, now))[-size:]
                seen.update(held)
                now, polls = now + wait([notes[at] for at in held], now), polls + 1
            daily = polls / ((now - times[0]) / timedelta(days=1))
            print(f"A feed of {size}, polled {how}: {len(seen) / len(notes):.0%} of the notes, {daily:.0f} polls a day")


def main() -> None:
    with database() as url:
        print("With no history:", measure(url, "news", "eval", LABELLED).output, sep="\n", end="")
    polling()
    if not is_kept("news"):
        prepare()
    with database(like="news") as url:
        print("With history:", measure(url, "news", "eval", LABELLED).output, sep="\n", end="")
        show(url, "news", "report", "--from", FIRST_DAY, "--to", LAST_DAY, ARENA_NOW=NOW.isoformat())
        with arena_on(url, ARENA_NOW=NOW.isoformat()) as arena:
            turns, facts = read_frame(arena.conn, TURNS), read_facts(arena.conn, lookback(2026), NOW)
            began = time.process_time()
            cases = list(cases_for(arena, turns, facts))
            print(f"Retrieval for {len(cases):,} turns: {time.process_time() - began:.1f} s of CPU")
            print("Bundle sizes:", dict(sorted(Counter(len(case.bundle) for case in cases).items())))
            retrieval(cases, "with vectors")
            other_sports(cases)
            notes_flagged(cases)
            cost([case for case in cases if FIRST_DAY <= case.matchup.game_date <= LAST_DAY])
            arena.conn.execute("DELETE FROM club_questions")
            retrieval(list(cases_for(arena, turns, facts)), "by names alone")


if __name__ == "__main__":
    main()
