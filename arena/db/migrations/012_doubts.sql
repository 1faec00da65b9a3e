-- What the schedule has said of a game against what was known, and since when it has kept saying so.
CREATE TABLE doubts (
    mlb_pk    integer NOT NULL,
    game_date date NOT NULL,
    claim     text NOT NULL,
    since     timestamptz NOT NULL,
    PRIMARY KEY (mlb_pk, game_date)
);

ALTER TABLE games ADD COLUMN resumes_at timestamptz;  -- when a suspended game goes on; null where no source says
