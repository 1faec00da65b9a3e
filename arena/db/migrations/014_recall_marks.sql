-- Each bet that recall trimmed or skipped, or would have had it passed its test. The test is run on these.
CREATE TABLE recall_marks (
    run     text NOT NULL REFERENCES runs ON DELETE CASCADE,
    game_id text NOT NULL,
    agent   text NOT NULL,
    PRIMARY KEY (run, game_id, agent)
);
INSERT INTO recall_marks SELECT run, game_id, agent FROM recalls;
