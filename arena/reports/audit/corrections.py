"""Putting right what the audit finds in the live log. What was first logged stays stored."""

from arena.context import Arena
from arena.facts.changes import look_again
from arena.ingest.rehearsal import check_clock
from arena.ingest.sources.schedule import sync_schedule
from arena.reports.audit.prices import due_corrections
from arena.reports.audit.regrade import CANCELLED_BY_AN_EMPTY_REPLY, WRONGLY_CALLED_OFF, WRONGLY_MISSED
from arena.run.day.jobs import the_day
from arena.run.day.missed import mark_missed
from arena.run.settlement import settle
from memory.log import add_corrections, withdraw_skips


def correct_log(arena: Arena) -> str:
    with the_day(arena):
        check_clock(arena)
        _ask_again_about_cancelled_games(arena)
        with arena.conn.transaction():
            causes = []
            for bets in due_corrections(arena):
                if len(bets):
                    add_corrections(arena.conn, bets, arena.now())
                    causes += bets["cause"].tolist()
            skips = sum(
                withdraw_skips(arena.conn, which, arena.now()) for which in (WRONGLY_CALLED_OFF, WRONGLY_MISSED)
            )
        # The whole log is gone over again, and not only the games that changed.
        look_again(arena.conn, "settle", [game_id for (game_id,) in arena.conn.execute("SELECT game_id FROM games")])
        arena.conn.execute("DELETE FROM complete_logs")
        mark_missed(arena)
        settle(arena)
    return (
        f"Voided {causes.count('price'):,} picks, corrected the close of {causes.count('close'):,} decisions,"
        f" and withdrew {skips:,} skips."
    )


def _ask_again_about_cancelled_games(arena: Arena) -> None:
    if days := dict(arena.conn.execute(CANCELLED_BY_AN_EMPTY_REPLY).fetchall()):
        sync_schedule(arena, min(days.values()), max(days.values()))
        # Any that is cancelled still has now been seen to be.
        arena.conn.execute(
            "UPDATE games SET status_seen_at = %s WHERE game_id = ANY(%s) AND status = 'cancelled'",
            [arena.now(), list(days)],
        )
