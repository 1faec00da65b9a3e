-- The books' prices.

CREATE VIEW price_log AS
SELECT q.game_id, q.book, q.market, s.side, s.line, s.price, q.known_at, q.source, q.stood_until, q.subject,
       s.size_cents
FROM quotes q, LATERAL (SELECT q.market = ANY('{{over_under}}') AS is_total) m, LATERAL (VALUES
    (CASE WHEN is_total THEN 'over' ELSE 'home' END, q.line, q.first_price, q.first_size_cents),
    (CASE WHEN is_total THEN 'under' ELSE 'away' END, CASE WHEN is_total THEN q.line ELSE 0 - q.line END, q.second_price,
     q.second_size_cents)
) s (side, line, price, size_cents);
COMMENT ON VIEW price_log IS 'One row a quote: one book''s price on one side.';
COMMENT ON COLUMN price_log.game_id IS 'The game.';
COMMENT ON COLUMN price_log.book IS 'The bookmaker.';
COMMENT ON COLUMN price_log.market IS 'One of {markets}.';
COMMENT ON COLUMN price_log.side IS 'home, away, over or under.';
COMMENT ON COLUMN price_log.line IS 'This side''s handicap, or the total; null for a moneyline.';
COMMENT ON COLUMN price_log.price IS 'Decimal odds; an exchange''s are net of its fee.';
COMMENT ON COLUMN price_log.size_cents IS 'The most that could be staked at an exchange''s price; null for a book.';
COMMENT ON COLUMN price_log.known_at IS
    'When it was fetched; an archive''s open has the morning moment and its close the late one.';
COMMENT ON COLUMN price_log.source IS 'The service or file that it came from.';
COMMENT ON COLUMN price_log.stood_until IS 'From a file of changes, the last moment at which it was on offer.';
COMMENT ON COLUMN price_log.subject IS 'The pitcher or club that the price is about; null for the whole game.';
