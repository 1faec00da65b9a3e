-- The decision log, in dollars.

CREATE VIEW decision_log AS
SELECT run, agent, agent_version, is_control, game_id, season, game_date, home, away, decision_window, decided_at,
       decision, reason, rationale, market, side, line, book, price, model_probability, market_probability, edge,
       news_action, (stake_before_news_cents * 0.01) AS stake_before_news, (stake_cents * 0.01) AS stake, outcome,
       (CASE decision WHEN 'skip' THEN 0 ELSE profit_cents END * 0.01) AS profit, closing_probability, clv,
       starter_changed, back_calculated, (closing_profit_cents * 0.01) AS profit_at_close, settled_at, corrected_at,
       subject, subject_name, is_challenger, void_reason, bet_number, run = 'tracked' AS is_self_reported
FROM ledger;
COMMENT ON VIEW decision_log IS 'One row for an agent''s decision on a game, or on a pitcher or club in it.';
COMMENT ON COLUMN decision_log.run IS 'live, or a backtest''s name.';
COMMENT ON COLUMN decision_log.agent IS 'The agent''s name.';
COMMENT ON COLUMN decision_log.agent_version IS 'Goes up when the agent''s rules are edited.';
COMMENT ON COLUMN decision_log.is_control IS 'True for the agents that have no skill by design.';
COMMENT ON COLUMN decision_log.game_id IS 'The game.';
COMMENT ON COLUMN decision_log.season IS 'The year.';
COMMENT ON COLUMN decision_log.game_date IS 'The game''s local day.';
COMMENT ON COLUMN decision_log.home IS 'The home club.';
COMMENT ON COLUMN decision_log.away IS 'The visiting club.';
COMMENT ON COLUMN decision_log.decision_window IS 'morning or late.';
COMMENT ON COLUMN decision_log.decided_at IS 'When it was decided.';
COMMENT ON COLUMN decision_log.decision IS 'pick or skip.';
COMMENT ON COLUMN decision_log.reason IS 'A short code for why.';
COMMENT ON COLUMN decision_log.rationale IS 'Why, in words.';
COMMENT ON COLUMN decision_log.market IS 'One of {markets}.';
COMMENT ON COLUMN decision_log.side IS 'home, away, over or under; for a skip, the bet that it passed on.';
COMMENT ON COLUMN decision_log.line IS 'This side''s handicap, or the total.';
COMMENT ON COLUMN decision_log.book IS 'The bookmaker whose price was taken.';
COMMENT ON COLUMN decision_log.price IS 'Decimal odds.';
COMMENT ON COLUMN decision_log.model_probability IS
    'The agent''s own chance for this side, pushes aside, after its trust in the model against the market.';
COMMENT ON COLUMN decision_log.market_probability IS
    'The market''s chance for this side, pushes aside, without the vig.';
COMMENT ON COLUMN decision_log.edge IS 'The expected return at the agent''s probability and this price.';
COMMENT ON COLUMN decision_log.news_action IS 'silent, reduce, veto or unavailable.';
COMMENT ON COLUMN decision_log.stake_before_news IS 'Dollars that it would have staked without the news.';
COMMENT ON COLUMN decision_log.stake IS 'Dollars staked; 0 for a skip.';
COMMENT ON COLUMN decision_log.outcome IS 'won, lost, push or void; null while open.';
COMMENT ON COLUMN decision_log.profit IS 'Dollars won or lost; 0 for a skip, null for an open pick.';
COMMENT ON COLUMN decision_log.closing_probability IS
    'The closing market''s chance for this side at this line, pushes aside; null without a close.';
COMMENT ON COLUMN decision_log.clv IS
    'Closing line value: the bet''s expected return at the close. With no skill it is minus the vig.';
COMMENT ON COLUMN decision_log.starter_changed IS
    'True if a starter other than the one expected took the mound. The bet stands.';
COMMENT ON COLUMN decision_log.back_calculated IS
    'True for history worked out after the fact for an agent that joined late.';
COMMENT ON COLUMN decision_log.profit_at_close IS
    'Dollars that the same stake on the same side made at the closing line and price.';
COMMENT ON COLUMN decision_log.settled_at IS 'When its outcome was added.';
COMMENT ON COLUMN decision_log.corrected_at IS 'When a correction last changed its outcome or its close.';
COMMENT ON COLUMN decision_log.subject IS 'The pitcher or club that the bet is about; null for the whole game.';
COMMENT ON COLUMN decision_log.subject_name IS 'That pitcher''s name, or that club.';
COMMENT ON COLUMN decision_log.is_challenger IS 'True for the built-in agents that do not use the shared model.';
COMMENT ON COLUMN decision_log.void_reason IS 'Why a void bet''s stake went back; null for any other.';
COMMENT ON COLUMN decision_log.bet_number IS '1, or more for a person''s further bets on the same game and subject.';
COMMENT ON COLUMN decision_log.is_self_reported IS 'True for a bet from somebody''s own file, in the run tracked.';
