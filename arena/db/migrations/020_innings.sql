-- Runs by inning. A half inning that was not played is left off the end, and each line adds up to the final score.
CREATE TABLE line_scores (
    game_id        text PRIMARY KEY,
    away_by_inning smallint[] NOT NULL,
    home_by_inning smallint[] NOT NULL
);

CREATE FUNCTION forget_line_score() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM line_scores WHERE game_id = OLD.game_id;
    RETURN NULL;
END $$;
CREATE TRIGGER score_changed AFTER UPDATE ON games FOR EACH ROW
    WHEN ((OLD.home_runs, OLD.away_runs) IS DISTINCT FROM (NEW.home_runs, NEW.away_runs))
    EXECUTE FUNCTION forget_line_score();

-- The strikeouts that a forecaster expects of each starter.
ALTER TABLE predictions ADD home_strikeouts double precision, ADD away_strikeouts double precision;
ALTER TABLE other_forecasts ADD home_strikeouts double precision, ADD away_strikeouts double precision;
