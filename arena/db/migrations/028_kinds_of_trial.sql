-- A forecaster's or a table's verdict allows for the others of its kind. A backtest's allows for every kind.
ALTER TABLE trials ADD kind text NOT NULL DEFAULT 'rules' CHECK (kind IN ('rules', 'forecasts', 'tables'));
