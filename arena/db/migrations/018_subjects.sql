-- Markets are declared in code, and a bet may have a subject: a pitcher or a club, else null.
ALTER TABLE quotes ADD subject text CHECK (subject <> ''),
    DROP CONSTRAINT quotes_market_check, DROP CONSTRAINT quotes_check, DROP CONSTRAINT quotes_pkey;
CREATE UNIQUE INDEX quotes_key ON quotes (game_id, market, book, known_at, coalesce(subject, ''));

-- An agent decides once for each subject of a game. A tracked bettor's further bets on it are numbered.
ALTER TABLE decisions ADD subject text CHECK (subject <> ''), DROP CONSTRAINT decisions_pkey,
    ADD bet_number integer NOT NULL DEFAULT 1 CHECK (bet_number = 1 OR run = 'tracked');
CREATE UNIQUE INDEX decisions_key ON decisions (run, game_id, agent, coalesce(subject, ''), bet_number);
ALTER TABLE corrections ADD subject text, ADD bet_number integer NOT NULL DEFAULT 1;

DROP INDEX bets_to_recall;
CREATE INDEX bets_to_recall ON decisions (run, agent, market, decision_window)
    INCLUDE (game_id, subject, bet_number, side, decided_at, settled_at, clv)
    WHERE sized_cents > 0 AND NOT is_control AND NOT back_calculated;
