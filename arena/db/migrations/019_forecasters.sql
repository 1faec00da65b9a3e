-- The answers of forecasters other than the house, whose own are in `predictions` with the inputs that all share.

CREATE TABLE other_forecasts (
    run                  text NOT NULL REFERENCES runs ON DELETE CASCADE,
    game_id              text NOT NULL,
    decision_window      text NOT NULL CHECK (decision_window IN ('morning', 'late')),
    forecaster           text NOT NULL,
    predicted_at         timestamptz NOT NULL,
    fit_key              text NOT NULL,  -- empty, and trained_through null, for a forecaster that is not fitted
    trained_through      date,
    home_win_probability double precision,
    expected_total       double precision,
    contributions        jsonb NOT NULL,
    PRIMARY KEY (run, game_id, decision_window, forecaster)
);
