-- A correction says why, and holds the close too. One with no cause is of a result alone, and leaves the close as it was.
ALTER TABLE corrections
    ADD cause               text CHECK (cause IN ('result', 'late_pick', 'price', 'close')),
    ADD closing_probability double precision,
    ADD clv                 double precision;

-- A skip that no agent decided, and that only said wrongly what became of its game, moves here whole. That frees the
-- game to be decided, as an agent has one row for a game.
CREATE TABLE withdrawn_skips (
    withdrawn_at timestamptz NOT NULL,
    skip         jsonb NOT NULL CHECK (skip @> '{"decision": "skip", "decision_round": null, "side": null}')
);
CREATE INDEX ON withdrawn_skips USING hash (skip);

CREATE OR REPLACE FUNCTION only_added_to() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    settlement text[] := '{settled_at, outcome, profit_cents, closing_probability, clv, closing_profit_cents,
                           starter_changed}';
BEGIN
    IF TG_OP = 'UPDATE' AND TG_TABLE_NAME = 'decisions' AND to_jsonb(OLD) ->> 'settled_at' IS NULL
        AND to_jsonb(OLD) - settlement = to_jsonb(NEW) - settlement THEN
        RETURN NEW;
    END IF;
    IF TG_OP = 'DELETE' AND EXISTS (SELECT FROM withdrawn_skips WHERE skip = to_jsonb(OLD)) THEN
        RETURN OLD;
    END IF;
    RAISE EXCEPTION 'The live log is only added to.';
END $$;
CREATE TRIGGER only_added_to BEFORE UPDATE OR DELETE ON withdrawn_skips FOR EACH ROW EXECUTE FUNCTION only_added_to();
