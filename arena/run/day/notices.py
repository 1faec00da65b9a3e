"""Notices of picks, results and failures. Each goes to each address once, and a notifier's failure stops nothing."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from itertools import accumulate

from agents.explain.figures import dollars, gain
from arena.context import Arena
from arena.db.visitors import as_visitor
from arena.errors import ArenaError, SourceError
from arena.forecasts.reasons import reasons
from arena.ingest.sources.replies import note_answer, note_failure
from arena.run.day.alerts import alerts
from arena.run.day.notifier import MOST_CHARACTERS, Notifier, notifiers
from arena.run.day.picks import agents_in_words, distinct_bets
from memory.log import LIVE
from models.markets.books import book_name
from models.markets.prices import american_text

RESULTS_WITHIN = timedelta(days=3)
RETRY_AFTER = timedelta(minutes=10)
REMEMBERED_FOR = timedelta(days=30)
AGENTS_PICKS = "run = 'live' AND decision = 'pick' AND NOT is_control AND NOT back_calculated"


@dataclass(frozen=True)
class Notice:
    """Notices that share a title go out together, in as few messages as will hold them."""

    key: str
    title: str
    text: str


def send_notices(arena: Arena) -> None:
    if arena.settings.arena_notify and not arena.settings.arena_demo:
        with as_visitor(arena):  # a notice may go to a channel that the league's members read
            picks = _picks(arena)
        deliver(arena, [*picks, *_results(arena), *_corrections(arena), *trouble(arena)])


def trouble(arena: Arena) -> list[Notice]:
    return [Notice(alert.key, "Something needs a look", alert.sentence) for alert in alerts(arena)]


def deliver(arena: Arena, notices: list[Notice]) -> None:
    """What can't be sent is tried again later, and the notifier shows as a failing source meanwhile."""
    try:
        addresses = notifiers(arena.settings) if notices else []
    except ArenaError as error:
        note_failure(arena, SourceError("Notices", str(error)))
        return
    messages = defaultdict(list)
    for notice in notices:
        messages[notice.title].append(notice)
    for number, notifier in enumerate(addresses, 1):
        source = f"Notifier {number} ({notifier.name})"
        resting = "SELECT FROM source_states WHERE source = %s AND error IS NOT NULL AND failed_at > %s"
        if not arena.conn.execute(resting, [source, arena.now() - RETRY_AFTER]).fetchall():
            for title, parts in messages.items():
                if not _send_once(arena, source, notifier, title, parts):
                    break


def _send_once(arena: Arena, source: str, notifier: Notifier, title: str, notices: list[Notice]) -> bool:
    """A notice is claimed before it is sent, so a crash in between loses it, and nothing is ever sent twice."""
    texts = {f"{notifier.mark} {notice.key}": notice.text for notice in notices}
    claim = "INSERT INTO notices SELECT unnest(%s::text[]), %s ON CONFLICT DO NOTHING RETURNING notice"
    claimed = [key for (key,) in arena.conn.execute(claim, [list(texts), arena.now()])]
    if not claimed:
        return True
    while claimed:
        lines = [arena.settings.without_keys(texts[key]) for key in claimed]
        # At least one, which is cut if it is too long alone.
        count = max(1, sum(end <= MOST_CHARACTERS for end in accumulate(len(line) + 1 for line in lines)))
        if not notifier.send(f"Rehearsal: {title}" if arena.is_rehearsal else title, "\n".join(lines[:count])):
            arena.conn.execute("DELETE FROM notices WHERE notice = ANY(%s)", [claimed])
            note_failure(arena, SourceError(source, "did not take a notice. Check ARENA_NOTIFY."))
            return False
        claimed = claimed[count:]
    note_answer(arena, source)
    arena.conn.execute("DELETE FROM notices WHERE sent_at < %s", [arena.now() - REMEMBERED_FOR])
    return True


def _picks(arena: Arena) -> list[Notice]:
    """One for each distinct open bet, until first pitch. An agent who makes the same bet later adds none."""
    notices = []
    bets = distinct_bets(arena, arena.today()).query("settled_at.isna()")
    for bet, why in zip(bets.itertuples(), reasons(arena.conn, LIVE, bets), strict=True):
        if bet.starts_at > arena.now():
            text = f"{bet.game}, {bet.starts_at:%H:%M} UTC: {bet.bet} at {american_text(bet.price)}"
            text += f" ({book_name(bet.book)}), no worse than {american_text(bet.limit_price)}; "
            text += f"{dollars(bet.stake_cents / 100, 2)} from {agents_in_words(bet.agents)}"
            text += f". Why: {why}" if why else ""
            key = f"pick {bet.game_id} {bet.market} {bet.subject} {bet.side} {bet.line}"
            notices.append(Notice(key, f"Picks of {arena.today()}", text))
    return notices


def _results(arena: Arena) -> list[Notice]:
    """Each agent's day, once the day is played out and its picks are settled."""
    days = arena.conn.execute(
        f"""SELECT game_date, agent, count(*) FILTER (WHERE outcome = 'won'), count(*) FILTER (WHERE outcome = 'lost'),
                   sum(profit_cents)
            FROM ledger l WHERE {AGENTS_PICKS} AND game_date >= %(since)s AND NOT EXISTS (
                SELECT FROM games g WHERE g.game_date = l.game_date AND g.status IN ('scheduled', 'live'))
            GROUP BY game_date, agent HAVING bool_and(settled_at IS NOT NULL) ORDER BY game_date, 5 DESC, agent""",
        {"since": arena.today() - RESULTS_WITHIN},
    )
    return [
        Notice(f"results {day} {agent}", f"Results of {day}", f"{agent}: {won}-{lost}, {gain(float(cents) / 100, 2)}")
        for day, agent, won, lost, cents in days
    ]


def _corrections(arena: Arena) -> list[Notice]:
    games = arena.conn.execute(
        """SELECT game_id, corrected_at, count(*) FROM corrections
           WHERE run = 'live' AND cause IS DISTINCT FROM 'close' AND corrected_at > %s GROUP BY 1, 2 ORDER BY 2, 1""",
        [arena.now() - RESULTS_WITHIN],
    )
    return [
        Notice(f"correction {game_id} {at}", "A result was corrected", f"{game_id}: {count} outcomes changed.")
        for game_id, at, count in games
    ]
