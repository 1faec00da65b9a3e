-- The user's own forecasts. A changed forecast is a new row, so that what stood at any moment can be told.

CREATE TABLE imported_forecasts (
    forecaster           text NOT NULL,
    game_id              text NOT NULL,
    read_at              timestamptz NOT NULL,
    in_time              boolean NOT NULL,  -- it was read before first pitch
    home_win_probability double precision CHECK (home_win_probability BETWEEN 0 AND 1),
    expected_total       double precision CHECK (expected_total > 0),
    file                 text NOT NULL,
    PRIMARY KEY (forecaster, game_id, read_at)
);

-- The forecaster; null where that was not recorded.
ALTER TABLE fits ADD made_by text;

-- A backtest's agents that were given forecasts which had not been read in time.
ALTER TABLE runs ADD self_reported_agents text[] NOT NULL DEFAULT '{}';
