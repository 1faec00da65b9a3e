"""The built-in judge: rules over who is named, what happened to him, and what the model knows already.

It vetoes when the expected starter will not pitch or the game is in doubt. It trims when a regular hitter, a closer
or a set-up reliever is newly missing or hurt. A later item about the same person overrules an earlier one.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from agents.engine.signals import MAX_TRIM, Hurts, Signal
from news.judges.findings import Event, Finding, findings_of
from news.judges.matchup import Matchup, Side, Verdict, silent
from news.judges.phrases import WEEKDAYS
from news.players.names import clubs_named, name_key, same_person
from news.players.rosters import Player, Role, Rosters
from news.sources.articles import Item
from news.wording import unaccented

VETO, HITTER_TRIM, RELIEVER_TRIM = 1.0, 0.15, 0.10
PITCHERS = (Role.STARTER, Role.LATE_RELIEVER, Role.PITCHER)
# A writer's day ends in the small hours: 04:00 UTC is still the evening before.
WRITER_S_DAY_STARTS = timedelta(hours=8, seconds=1)


def clubs_of(finding: Finding, item: Item, rosters: Rosters) -> set[str]:
    """The clubs that the person may play for: one where anything settles it, and none where nothing hints at it."""
    mentions = clubs_named(unaccented(f"{item.title} {item.summary[:200]}"))
    if finding.event == Event.POSTPONED:
        return {mention.club for mention in mentions} | ({item.club} if item.club else set())
    if finding.club:
        return {finding.club}
    opponents = {mention.club for mention in mentions if mention.is_opponent}
    named = ({mention.club for mention in mentions} | ({item.club} if item.club else set())) - opponents
    players = [player for player in _who(finding, rosters) if player.club not in opponents]
    clubs = {player.club for player in players if player.club}
    # A headline that gives only a surname means the one whom readers know.
    known = {player.club for player in players if player.club and player.role not in (None, Role.FRINGE, Role.PITCHER)}
    return clubs & named or named or known or clubs


def _who(finding: Finding, rosters: Rosters, club: str | None = None) -> list[Player]:
    """The players of that name. Without his club to go by, word of a pitcher is not about a hitter, nor the reverse."""
    if own := [player for player in rosters.named(finding.name, club) if club and player.club == club]:
        return own
    others = PITCHERS if finding.role == Role.HITTER else (Role.REGULAR,) if finding.role else ()
    return [player for player in rosters.named(finding.name) if player.role not in others]


def judge_by_rules(matchup: Matchup, bundle: Sequence[Item], rosters: Rosters) -> Verdict:
    worries: dict[tuple[Hurts, tuple[str, ...]], tuple[float, int]] = {}  # by side and surname: a trim, and its item
    for place, item in sorted(enumerate(bundle, 1), key=lambda pair: pair[1].published_at):
        for finding in findings_of(item):
            for hurts, side in matchup.sides.items():
                if _is_about(side, finding, clubs_of(finding, item, rosters), matchup):
                    whom = (hurts if finding.name else "both", name_key(finding.name)[-1:])
                    if trim := _trim(finding, item, side, matchup, rosters):
                        worries[whom] = trim, place
                    elif finding.event == Event.CLEARED:
                        worries.pop(whom, None)
    if not worries:
        return silent("Nothing in the news that the model lacks." if bundle else "No recent news of either club.")
    vetoes = {whom: worry for whom, worry in worries.items() if worry[0] == VETO}
    trims: dict[Hurts, float] = defaultdict(float)
    for (hurts, _), (trim, _) in (vetoes or worries).items():
        trims[hurts] += trim
    hurts = next(iter(trims)) if len(trims) == 1 else "both"
    cited = tuple(sorted({place for _, place in (vetoes or worries).values()}))
    reason = "; ".join(bundle[place - 1].title.rstrip(".")[:160] for place in cited[:3])
    left = 0 if vetoes else round(1 - min(MAX_TRIM, max(trims.values())), 2)
    return Verdict(Signal("veto" if vetoes else "reduce", hurts, left, reason), cited)


def _is_about(side: Side, finding: Finding, clubs: set[str], matchup: Matchup) -> bool:
    if finding.event == Event.POSTPONED:
        # Word of a postponement between two other clubs, or of this club against somebody else, is not about this game.
        return clubs == {side.club} or finding.club == side.club or {matchup.home.club, matchup.away.club} <= clubs
    return clubs == {side.club} or (side.club in clubs and _is_among(finding, side.starter or "", *side.lineup))


def _is_among(finding: Finding, *names: str) -> bool:
    return any(same_person(finding.name, name) for name in names)


def _trim(finding: Finding, item: Item, side: Side, matchup: Matchup, rosters: Rosters) -> float:
    """The share of the stake that the finding takes from this game."""
    event = finding.event
    is_new = side.last_played_at is None or item.published_at >= side.last_played_at
    is_for_this_game = _is_for(finding, item, matchup.game_date, is_new)
    if event == Event.POSTPONED:
        # With no day named, word of a postponement after a postponed game is about that one.
        is_old_word = not finding.day and any(other.last_was_postponed for other in matchup.sides.values())
        return VETO if is_for_this_game and not is_old_word else 0
    players = _who(finding, rosters, side.club)
    if players and all(player.was_listed_before(side.last_played_at) for player in players):
        return 0
    role = _role(finding, players)
    # Once somebody else is listed to start, the model knows. A two-way player may be out of the lineup and still pitch.
    is_expected = _is_among(finding, side.starter) if side.starter else role == Role.STARTER
    is_off = event in (Event.SCRATCHED, Event.NOT_STARTING) or (event == Event.OUT and (side.starter or finding.day))
    if is_expected and is_off and is_for_this_game and finding.role != Role.HITTER:
        return VETO
    if is_expected and side.starter and event == Event.LISTED:
        return VETO
    if not is_new or event in (Event.CLEARED, Event.NOT_STARTING):
        return 0
    if role in PITCHERS or role == Role.FRINGE:
        return RELIEVER_TRIM if role == Role.LATE_RELIEVER else 0
    # A posted lineup has told the model who is out, and has answered any doubt about who is in.
    is_late_word = event == Event.LISTED or (event in (Event.SCRATCHED, Event.OUT) and is_for_this_game)
    return HITTER_TRIM if not side.lineup or (is_late_word and _is_among(finding, *side.lineup)) else 0


def _role(finding: Finding, players: list[Player]) -> Role | None:
    """The box scores' word where they have one, unless the item itself tells of a closer or a starter."""
    by_lines = next((role for role in Role if any(player.role == role for player in players)), None)
    is_told = finding.role in (Role.STARTER, Role.LATE_RELIEVER) and by_lines != Role.REGULAR
    return finding.role if is_told else by_lines or finding.role


def _is_for(finding: Finding, item: Item, game_date: date, is_new: bool) -> bool:
    """Whether the day that the item names is this game's; where it names none, whether this is the next game."""
    written = (item.published_at - WRITER_S_DAY_STARTS).date()

    def meant(day: str) -> date:
        if day not in WEEKDAYS:
            return written + timedelta(days=day == "tomorrow")
        return written + timedelta(days=(WEEKDAYS.index(day) - written.weekday() + 2) % 7 - 2)

    if finding.day:
        return meant(finding.day) == game_date
    return is_new and not (finding.moved_to and meant(finding.moved_to) <= game_date)
