-- Decisions with their latest corrections applied, in cents: what the arena's own code reads.
CREATE VIEW ledger AS
SELECT d.run, d.agent, d.game_id, g.season, g.game_date, g.home, g.away, d.agent_version, d.is_control,
       d.back_calculated, d.decision_round, d.decision_window, d.decided_at, d.decision, d.reason, d.rationale,
       d.market, d.side, d.line, d.book, d.price, d.price_known_at, d.model_probability, d.market_probability, d.edge,
       d.news_action, d.sized_cents, d.stake_before_news_cents, d.stake_cents, d.settled_at,
       coalesce(c.outcome, d.outcome) AS outcome,
       coalesce(c.profit_cents, d.profit_cents) AS profit_cents,
       CASE WHEN c.cause IS NULL THEN d.closing_probability ELSE c.closing_probability END AS closing_probability,
       CASE WHEN c.cause IS NULL THEN d.clv ELSE c.clv END AS clv,
       CASE WHEN c.cause IS NULL THEN coalesce(c.closing_profit_cents, d.closing_profit_cents)
            ELSE c.closing_profit_cents END AS closing_profit_cents,
       d.starter_changed, c.corrected_at, c.cause AS correction_cause, d.subject, d.bet_number
FROM decisions d
LEFT JOIN games g USING (game_id)
LEFT JOIN (SELECT DISTINCT ON (run, agent, game_id, whose, bet_number) *, coalesce(subject, '') AS whose FROM corrections
           ORDER BY run, agent, game_id, whose, bet_number, correction DESC) c
    ON (c.run, c.agent, c.game_id, whose, c.bet_number) = (d.run, d.agent, d.game_id, coalesce(d.subject, ''), d.bet_number);
