-- As `write_marks`, for the quotes of each game: while its marks are the same, so are they. What was worked out from
-- a season's prices is checked against these, and not against millions of quotes.
CREATE TABLE quote_marks (
    game_id text NOT NULL,
    mark    uuid NOT NULL DEFAULT gen_random_uuid(),
    PRIMARY KEY (game_id, mark)
);
INSERT INTO quote_marks SELECT DISTINCT game_id FROM quotes;

CREATE FUNCTION mark_quotes() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    game_ids text[] := ARRAY(SELECT DISTINCT game_id FROM changed);
BEGIN
    IF game_ids = '{}' THEN RETURN NULL; END IF;
    -- No writer waits for another.
    DELETE FROM quote_marks
    WHERE ctid = ANY(ARRAY(SELECT ctid FROM quote_marks WHERE game_id = ANY(game_ids) FOR UPDATE SKIP LOCKED));
    INSERT INTO quote_marks SELECT unnest(game_ids);
    RETURN NULL;
END $$;
CREATE TRIGGER mark_insert AFTER INSERT ON quotes REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION mark_quotes();
CREATE TRIGGER mark_update_old AFTER UPDATE ON quotes REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION mark_quotes();
CREATE TRIGGER mark_update_new AFTER UPDATE ON quotes REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION mark_quotes();
CREATE TRIGGER mark_delete AFTER DELETE ON quotes REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION mark_quotes();
