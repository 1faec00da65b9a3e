"""A judge's answers to a file of labelled items."""

from collections.abc import Callable, Sequence
from pathlib import Path

from arena.context import Arena
from arena.errors import ArenaError, refusing
from arena.facts.reader import read_facts
from arena.ingest.claude import open_claude
from news.judges.claude_judge import ClaudeJudge
from news.judges.evaluation import answer_of, as_question
from news.judges.matchup import Matchup, Verdict, silent
from news.judges.rules import judge_by_rules
from news.players.roles import Roles
from news.players.rosters import Rosters
from news.retrieval.bundles import ArticleIndex
from news.sources.article_files import MAX_BYTES, ArticleFileError, Labelled, read_labelled
from news.sources.articles import Item


@refusing(ArticleFileError)
def read_labelled_items(arena: Arena, path: Path) -> list[Labelled]:
    try:
        with path.open("rb") as file:
            return read_labelled(file.read(MAX_BYTES + 1), path.name, arena.now())
    except OSError as error:
        raise ArenaError(f"Can't read {path} ({error.strerror}). Name a file of labelled items.") from None


def score_judge(arena: Arena, items: list[Labelled], judge: str) -> list[str]:
    """The judge's action for each item. Claude is never stood in for here: the score would not be its own."""
    ask = _claude(arena) if judge == "claude" else judge_by_rules
    # As on a real day, who is who comes from the box scores, rosters and articles that were stored before the item.
    moments = [item.article.seen_at for item in items]
    seasons = sorted({moment.year - back for moment in moments for back in range(3)})
    roles = Roles(read_facts(arena.conn, seasons, max(moments)))
    if not roles.players_at(max(moments)):
        arena.reporter.say("No box scores of those years are stored, so an item that names no club is missed.")
    articles = ArticleIndex(arena.conn, None, min(moments), max(moments))
    by_time = sorted(range(len(items)), key=moments.__getitem__)
    answers = {}
    for at in arena.reporter.track(by_time, "Asking Claude") if judge == "claude" else by_time:
        rosters = Rosters(articles.rosters_at(moments[at], roles.players_at(moments[at])))
        answers[at] = answer_of(ask(*as_question(items[at].article, items[at].club, rosters)).signal)
    return [answers[at] for at in range(len(items))]


def _claude(arena: Arena) -> Callable[[Matchup, Sequence[Item], Rosters], Verdict]:
    claude = open_claude(arena)
    if not claude:
        raise ArenaError("Scoring Claude needs ANTHROPIC_API_KEY. Set it, or use --judge rules.")

    def ask(matchup: Matchup, bundle: Sequence[Item], _: Rosters) -> Verdict:
        if not bundle:
            return silent("No recent news of either club.")
        answer = ClaudeJudge(claude).judge(matchup, bundle, purpose="eval")
        if not answer.verdict:
            raise ArenaError(f"{answer.failure} It was asked about {bundle[0].title[:60]!r}, so there is no score.")
        return answer.verdict

    return ask
