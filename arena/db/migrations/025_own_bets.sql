-- Somebody who picks by hand may bet in several markets of a game, but once in each. The further bets are numbered.
DO $$ BEGIN
    EXECUTE (SELECT format('ALTER TABLE decisions DROP CONSTRAINT %I', conname) FROM pg_constraint
             WHERE conrelid = 'decisions'::regclass AND contype = 'c' AND pg_get_constraintdef(oid) LIKE '%bet_number%');
END $$;
ALTER TABLE decisions ADD CONSTRAINT numbered_bets CHECK (bet_number = 1 OR run IN ('live', 'tracked'));
CREATE UNIQUE INDEX once_in_a_market ON decisions (game_id, agent, market, coalesce(subject, '')) WHERE run = 'live';

-- The run `tracked` holds bets that were made elsewhere, so a backtest of that name gets another.
ALTER TABLE lesson_changes ALTER CONSTRAINT lesson_changes_run_lesson_fkey DEFERRABLE INITIALLY DEFERRED;
DO $$
DECLARE
    child regclass;
    renamed text := 'tracked-backtest';
BEGIN
    WHILE EXISTS (SELECT FROM runs WHERE run = renamed) LOOP
        renamed := renamed || '2';
    END LOOP;
    INSERT INTO runs SELECT (jsonb_populate_record(r, jsonb_build_object('run', renamed))).* FROM runs r
    WHERE run = 'tracked';
    IF FOUND THEN
        FOR child IN SELECT attrelid FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
                     WHERE attname = 'run' AND relkind = 'r' AND relname <> 'runs'
                         AND relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'runs'::regclass) LOOP
            EXECUTE format('UPDATE %s SET run = %L WHERE run = ''tracked''', child, renamed);
        END LOOP;
        DELETE FROM runs WHERE run = 'tracked';
    END IF;
END $$;
SET CONSTRAINTS lesson_changes_run_lesson_fkey IMMEDIATE;
ALTER TABLE lesson_changes ALTER CONSTRAINT lesson_changes_run_lesson_fkey NOT DEFERRABLE;
