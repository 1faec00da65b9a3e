-- Tables that people bring. Each has columns of its own, so its rows are kept whole, as Parquet.

CREATE TABLE my_tables (
    name        text PRIMARY KEY,
    keyed_by    text NOT NULL CHECK (keyed_by IN ('game', 'club', 'player')),
    period      text NOT NULL CHECK (period IN ('game', 'date', 'season')),
    known       text NOT NULL CHECK (known IN ('before', 'late', 'after', 'stated')),
    roles       text[] NOT NULL,    -- of a table of players: starter, lineup or both
    average     smallint NOT NULL,  -- over how many dates a column is also averaged; 0 for none
    file        text NOT NULL,
    imported_at timestamptz NOT NULL,
    digest      text NOT NULL,      -- of the rows
    rows        bytea NOT NULL
);
