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
       d.starter_changed, c.corrected_at, c.cause AS correction_cause, d.subject, d.bet_number,
       CASE WHEN d.subject IS NOT NULL THEN coalesce(
           (SELECT name FROM players p WHERE p.player = d.subject OR p.retrosheet_id = d.subject LIMIT 1), d.subject)
       END AS subject_name,
       (d.agent, d.agent_version) IN (SELECT agent, version FROM agent_versions
                                      WHERE definition @> '{"challenger": true}') AS is_challenger,
       CASE WHEN coalesce(c.outcome, d.outcome) IS DISTINCT FROM 'void' THEN NULL
            WHEN c.cause = 'price' THEN 'Its price proved to have been miscopied.'
            WHEN d.decision = 'pick' AND d.decided_at >= g.starts_at THEN 'The game proved to have begun before the bet.'
            WHEN g.status IN ('postponed', 'cancelled') THEN format('The game was %s.', g.status)
            WHEN g.status <> 'final' THEN 'The game was called off, and then listed again.'
            WHEN g.ended_on > g.game_date + 1 THEN 'The game was suspended, and not finished by the next day.'
            WHEN d.subject NOT IN (g.home, g.away) AND NOT EXISTS (
                SELECT FROM pitching_lines s LEFT JOIN players p ON p.retrosheet_id = s.player
                WHERE s.game_id = d.game_id AND s.sequence = 1 AND d.subject = coalesce(p.player, s.player))
                THEN 'The pitcher did not start.'
            WHEN g.is_shortened THEN 'The game was called early.'
            ELSE 'The house rules return the stake.' END AS void_reason
FROM decisions d
LEFT JOIN games g USING (game_id)
LEFT JOIN (SELECT DISTINCT ON (run, agent, game_id, whose, bet_number) *, coalesce(subject, '') AS whose FROM corrections
           ORDER BY run, agent, game_id, whose, bet_number, correction DESC) c
    ON (c.run, c.agent, c.game_id, whose, c.bet_number) = (d.run, d.agent, d.game_id, coalesce(d.subject, ''), d.bet_number);
