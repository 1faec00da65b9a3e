"""Each audit as a whole, with a ticket for every check that fails."""

from collections.abc import Callable, Sequence
from datetime import date

from arena.context import Arena
from arena.reports.audit.decision_rounds import audit_days
from arena.reports.audit.lookahead import AuditedDay, audit_lookahead
from arena.reports.audit.prices import audit_prices
from arena.reports.audit.regrade import Finding, audit_log
from arena.tasks.tickets import ticket_audit


def check_log(arena: Arena, days: Sequence[str]) -> list[Finding]:
    """The log and its prices, and the decisions of those live days."""
    findings = [*audit_log(arena.conn), *audit_prices(arena)]
    if days:
        findings.append(audit_days(arena, [date.fromisoformat(day) for day in days]))
    ticket_audit(arena, "log", {"days": days}, {found.check: found.examples for found in findings if found.differences})
    return findings


def check_lookahead(arena: Arena, seasons: Sequence[int] | None, days: int, seed: int) -> list[AuditedDay]:
    audited = audit_lookahead(arena, seasons, days, seed)
    leaks = [str(difference) for day in audited for difference in day.differences]
    failed = {"nothing is built from the future": "\n".join(leaks[:20])} if leaks else {}
    ticket_audit(arena, "lookahead", {"seasons": seasons, "days": days, "seed": seed}, failed)
    return audited


AUDITS: dict[str, Callable[..., object]] = {"log": check_log, "lookahead": check_lookahead}
