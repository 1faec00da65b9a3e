"""The log worked out again in plain SQL, by a route that shares no code with the engine."""

from dataclasses import dataclass

from arena.db.connection import Connection
from arena.reports.audit.exchange import EXCHANGE_CHECKS
from models.markets.declared import MARKETS

SHOWN = 5

SCORE = " ".join(f"WHEN '{name}' THEN {market.score_sql}" for name, market in MARKETS.items())
IS_VOID = " ".join(f"WHEN '{name}' THEN {market.void_sql}" for name, market in MARKETS.items())
REGRADED = f"""
    WITH bets AS (
        SELECT l.*, g.status, g.starts_at, g.ended_on, CASE l.market {IS_VOID} END AS is_void,
               CASE l.side WHEN 'home' THEN score + coalesce(l.line, 0) WHEN 'away' THEN coalesce(l.line, 0) - score
                           WHEN 'over' THEN score - l.line WHEN 'under' THEN l.line - score END AS margin
        FROM ledger l JOIN games g USING (game_id), LATERAL (SELECT CASE l.market {SCORE} END AS score) s),
    graded AS (
        SELECT *, CASE WHEN correction_cause = 'price' THEN 'void'
                       WHEN settled_at IS NULL OR side IS NULL THEN NULL
                       WHEN decision = 'pick' AND decided_at >= starts_at AND outcome = 'void' THEN 'void'
                       WHEN status IN ('postponed', 'cancelled') THEN 'void'
                       -- A game that is on after all corrects its void bets when it ends.
                       WHEN status <> 'final' THEN CASE outcome WHEN 'void' THEN outcome END
                       WHEN ended_on > game_date + 1 OR is_void THEN 'void'
                       WHEN margin > 0 THEN 'won' WHEN margin < 0 THEN 'lost' WHEN margin = 0 THEN 'push'
                  END AS due_outcome
        FROM bets),
    regraded AS (
        SELECT *, CASE due_outcome WHEN 'won' THEN round(round(stake_cents * (price::numeric - 1), 6))
                                   WHEN 'lost' THEN -stake_cents ELSE 0 END AS due_cents
        FROM graded)"""
DECISION = "concat_ws(' ', run, agent, game_id, subject)"
WRONGLY_CALLED_OFF = """
    SELECT agent, game_id, subject, status FROM decisions JOIN games USING (game_id)
    WHERE run = 'live' AND reason = 'called_off' AND status NOT IN ('postponed', 'cancelled')"""
# Those that nothing has put right yet, by the summary of the job that cancelled them.
CANCELLED_BY_AN_EMPTY_REPLY = """
    SELECT game_id, game_date
    FROM jobs JOIN games ON status_seen_at BETWEEN started_at AND started_at + (seconds + 1) * interval '1 second'
    WHERE job = 'settle' AND summary ~ ': no games, [0-9]+ no longer listed' AND status = 'cancelled'"""
# Once such a game is played, only the jobs still tell: one that ran afterwards found its start to be ahead.
WRONGLY_MISSED = """
    WITH clock AS (SELECT job, started_at, seconds, min(started_at) OVER (ORDER BY job_run DESC) AS went_back_to
                   FROM jobs),
         ahead AS MATERIALIZED (SELECT * FROM clock WHERE job = 'settle' AND went_back_to < started_at)
    SELECT agent, game_id, subject FROM decisions JOIN games USING (game_id)
    WHERE run = 'live' AND reason IN ('missed', 'no_pick') AND decision_round IS NULL AND side IS NULL
        AND (status = 'scheduled' OR EXISTS (
            SELECT FROM ahead WHERE went_back_to < starts_at
                AND decided_at BETWEEN started_at AND started_at + (coalesce(seconds, 0) + 1) * interval '1 second'))"""

# Each query lists what is wrong, so a clean log gives no rows.
CHECKS = {
    "Outcomes follow from the scores": f"""{REGRADED}
        SELECT format('%s is %L, not %L', {DECISION}, outcome, due_outcome) FROM regraded
        WHERE outcome IS DISTINCT FROM due_outcome""",
    "Profits follow from outcome, stake and price": f"""{REGRADED}
        SELECT format('%s made %s cents, not %s', {DECISION}, profit_cents, due_cents) FROM regraded
        WHERE coalesce(profit_cents, 0) <> due_cents""",
    "Bankrolls are $1,000 and the season's profits": f"""{REGRADED}
        SELECT format('%s %s has %s dollars, not %s', run, agent, bankroll, due)
        FROM standings LEFT JOIN (SELECT run, agent, season, 1000 + sum(due_cents) * 0.01 AS due FROM regraded
                                  WHERE NOT back_calculated GROUP BY run, agent, season) r USING (run, agent, season)
        WHERE bankroll <> coalesce(due, 1000)""",
    "No pick came after first pitch": f"""
        SELECT format('%s was picked at %s', {DECISION}, decided_at) FROM ledger JOIN games USING (game_id)
        WHERE decision = 'pick' AND decided_at >= starts_at AND run <> 'tracked'
            AND (run NOT IN ('live', 'exchange') OR outcome IS DISTINCT FROM 'void')""",
    "Games logged as called off were called off": f"""
        SELECT format('%s is %s, yet is logged as called off', game_id, status) FROM ({WRONGLY_CALLED_OFF}) w
        UNION SELECT format('%s was cancelled by a schedule that listed no games at all', game_id)
        FROM ({CANCELLED_BY_AN_EMPTY_REPLY}) c""",
    "Games logged as missed had begun": f"""
        SELECT DISTINCT format('%s was logged as missed before it began', game_id) FROM ({WRONGLY_MISSED}) w""",
    "Each pick took a price that was on offer by then": f"""
        SELECT format('%s took %s at %s', {DECISION}, price, book) FROM decisions d
        WHERE decision = 'pick' AND run NOT IN ('tracked', 'exchange') AND NOT EXISTS (
            SELECT FROM price_log p
            WHERE (p.game_id, p.book, p.market, p.side, p.price) = (d.game_id, d.book, d.market, d.side, d.price)
                AND p.known_at <= d.decided_at AND (p.line, p.subject) IS NOT DISTINCT FROM (
                    d.line, coalesce((SELECT player FROM players WHERE retrosheet_id = d.subject), d.subject)))""",
    "Each forecast's model was trained before its game's day": """
        SELECT format('%s %s was trained through %s', run, game_id, trained_through)
        FROM predictions JOIN games USING (game_id) WHERE trained_through >= game_date""",
}


@dataclass(frozen=True)
class Finding:
    check: str
    differences: int
    examples: str

    @classmethod
    def of(cls, check: str, wrong: list[str]) -> "Finding":
        return cls(check, len(wrong), "; ".join(sorted(wrong)[:SHOWN]))


def audit_log(conn: Connection) -> list[Finding]:
    """Every run's decisions, as of one snapshot."""
    with conn.transaction():
        conn.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        checks = CHECKS | (EXCHANGE_CHECKS if conn.execute("SELECT FROM runs WHERE run = 'exchange'").rowcount else {})
        return [Finding.of(check, [wrong for (wrong,) in conn.execute(query)]) for check, query in checks.items()]
