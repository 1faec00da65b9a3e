-- What each import stored, and prices that stand until their book's next.

CREATE TABLE imports (
    import_number integer PRIMARY KEY,
    imported_at   timestamptz,       -- null for prices that were imported before imports were recorded
    last_decision_round  integer NOT NULL DEFAULT 0,  -- live decisions of later decision rounds could see it
    file          text NOT NULL,
    holds         text NOT NULL,     -- games, pitching lines, prices...
    added         integer NOT NULL DEFAULT 0,
    replaced      integer NOT NULL DEFAULT 0,  -- rows that were stored before, and that it changed
    added_keys    text[] NOT NULL DEFAULT '{}',  -- of games, players or articles; a price names its import instead
    undone_at     timestamptz
);

ALTER TABLE quotes
    ADD import_number integer,     -- null for a live source's
    ADD stood_until   timestamptz;  -- from a file of changes: on offer from known_at up to and including this moment

INSERT INTO imports (import_number, file, holds, added)
SELECT row_number() OVER (ORDER BY min(known_at), source), source, 'prices', count(*) FROM quotes
WHERE source NOT IN ('ESPN', 'The Odds API', 'simulated') GROUP BY source;
UPDATE quotes q SET import_number = i.import_number FROM imports i WHERE i.file = q.source;

-- When a game's start is put back, `restamp` must not carry a price past the moment at which it was read.
CREATE FUNCTION known_when_read() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM imports
               WHERE import_number = OLD.import_number AND imported_at >= OLD.known_at AND imported_at < NEW.known_at) THEN
        RETURN NULL;
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER known_when_read BEFORE UPDATE OF known_at ON quotes
    FOR EACH ROW WHEN (NEW.known_at > OLD.known_at) EXECUTE FUNCTION known_when_read();
