-- How far a running job has come, and its errors one by one, so that each can stop alerting once it is mended.
ALTER TABLE jobs
    ADD COLUMN progress   text,
    ADD COLUMN errors     text[],
    ADD COLUMN has_failed boolean NOT NULL DEFAULT false;  -- its own work is undone, and not just the poorer
