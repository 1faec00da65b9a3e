-- A book may hang several lines on one subject at once, as some do for a pitcher's strikeouts.
DROP INDEX quotes_key;
CREATE UNIQUE INDEX quotes_key ON quotes (game_id, market, book, known_at, coalesce(subject, ''),
    (CASE WHEN subject IS NULL THEN 0 ELSE coalesce(line, 0) END));
