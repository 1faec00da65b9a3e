-- The model's forecasts, and beliefs about the close.

CREATE VIEW prediction_log AS
SELECT run, game_id, decision_window, predicted_at, trained_through, home_win_probability, expected_total,
       contributions, home_strikeouts, away_strikeouts
FROM predictions;
COMMENT ON VIEW prediction_log IS 'One row for a run''s forecast of a game in a window, priced or not.';
COMMENT ON COLUMN prediction_log.run IS 'live, or a backtest''s name.';
COMMENT ON COLUMN prediction_log.game_id IS 'The game.';
COMMENT ON COLUMN prediction_log.decision_window IS 'morning or late.';
COMMENT ON COLUMN prediction_log.predicted_at IS 'The forecast used only what was known at this moment.';
COMMENT ON COLUMN prediction_log.trained_through IS 'The day of the last game that the model was trained on.';
COMMENT ON COLUMN prediction_log.home_win_probability IS 'The shared model''s chance of a home win.';
COMMENT ON COLUMN prediction_log.expected_total IS 'The shared model''s mean of both clubs'' runs.';
COMMENT ON COLUMN prediction_log.contributions IS
    'The inputs that moved the home club''s log odds most, as [name, amount] pairs.';
COMMENT ON COLUMN prediction_log.home_strikeouts IS 'The strikeouts expected of the home starter; null with no forecast.';
COMMENT ON COLUMN prediction_log.away_strikeouts IS 'The strikeouts expected of the visiting starter; null with no forecast.';

CREATE VIEW forecast_log AS
SELECT *, 'house' AS forecaster FROM prediction_log
UNION ALL
SELECT run, game_id, decision_window, predicted_at, trained_through, home_win_probability, expected_total,
       contributions, home_strikeouts, away_strikeouts, forecaster
FROM other_forecasts;
COMMENT ON VIEW forecast_log IS 'One row for each forecaster that a run used, of a game in a window.';
COMMENT ON COLUMN forecast_log.run IS 'live, or a backtest''s name.';
COMMENT ON COLUMN forecast_log.game_id IS 'The game.';
COMMENT ON COLUMN forecast_log.decision_window IS 'morning or late.';
COMMENT ON COLUMN forecast_log.predicted_at IS 'The forecast used only what was known at this moment.';
COMMENT ON COLUMN forecast_log.trained_through IS 'The day of the last game that it was fitted to, if it is fitted.';
COMMENT ON COLUMN forecast_log.home_win_probability IS 'Its chance of a home win.';
COMMENT ON COLUMN forecast_log.expected_total IS 'Its mean of both clubs'' runs; null if it gives none.';
COMMENT ON COLUMN forecast_log.contributions IS 'As in prediction_log, and empty if it gives none.';
COMMENT ON COLUMN forecast_log.home_strikeouts IS 'The strikeouts expected of the home starter; null with no forecast.';
COMMENT ON COLUMN forecast_log.away_strikeouts IS 'The strikeouts expected of the visiting starter; null with no forecast.';
COMMENT ON COLUMN forecast_log.forecaster IS 'Its name; house for the shared model.';

CREATE VIEW belief_log AS
SELECT run, game_id, believed_at, market_probability, close_mean, close_spread, toward_home, had_skill,
       closing_probability, brier, avg(brier) OVER (PARTITION BY run ORDER BY believed_at) AS running_brier
FROM beliefs;
COMMENT ON VIEW belief_log IS 'One row for a belief about where a game''s moneyline will close: one for each new price.';
COMMENT ON COLUMN belief_log.run IS 'live, or a backtest''s name.';
COMMENT ON COLUMN belief_log.game_id IS 'The game.';
COMMENT ON COLUMN belief_log.believed_at IS 'It used only what was known at this moment.';
COMMENT ON COLUMN belief_log.market_probability IS 'The market''s chance of a home win then, without the vig.';
COMMENT ON COLUMN belief_log.close_mean IS 'Where that chance was expected to close.';
COMMENT ON COLUMN belief_log.close_spread IS 'The standard deviation of the belief.';
COMMENT ON COLUMN belief_log.toward_home IS 'The chance that the line moves toward the home side, if it moves.';
COMMENT ON COLUMN belief_log.had_skill IS 'Whether earlier beliefs had scored clearly better than a coin.';
COMMENT ON COLUMN belief_log.closing_probability IS 'Where it did close; null before first pitch, or without a close.';
COMMENT ON COLUMN belief_log.brier IS 'The squared error of toward_home; a coin scores 0.25. Null without a move.';
COMMENT ON COLUMN belief_log.running_brier IS 'The mean Brier score of the run''s beliefs up to this one.';

CREATE VIEW belief_calibration_log AS
SELECT run, least(floor(toward_home * 10), 9) / 10 AS band, count(*) AS beliefs, avg(toward_home) AS believed,
       avg((closing_probability > market_probability)::int::double precision) AS happened
FROM beliefs WHERE brier IS NOT NULL GROUP BY 1, 2;
COMMENT ON VIEW belief_calibration_log IS 'One row for a run''s scored beliefs in a band of toward_home.';
COMMENT ON COLUMN belief_calibration_log.run IS 'live, or a backtest''s name.';
COMMENT ON COLUMN belief_calibration_log.band IS 'The lower edge of a band that is 0.1 wide.';
COMMENT ON COLUMN belief_calibration_log.beliefs IS 'How many beliefs fell in it.';
COMMENT ON COLUMN belief_calibration_log.believed IS 'Their mean chance of a move toward the home side.';
COMMENT ON COLUMN belief_calibration_log.happened IS 'The share of them in which the line did move that way.';

CREATE VIEW imported_forecast_log AS
SELECT forecaster, game_id, read_at, NOT in_time AS self_reported, home_win_probability, expected_total, file
FROM imported_forecasts;
COMMENT ON VIEW imported_forecast_log IS 'One row for a forecast that you imported, and one for each change in time.';
COMMENT ON COLUMN imported_forecast_log.forecaster IS 'The name that it was imported under.';
COMMENT ON COLUMN imported_forecast_log.game_id IS 'The game.';
COMMENT ON COLUMN imported_forecast_log.read_at IS 'When it was imported.';
COMMENT ON COLUMN imported_forecast_log.self_reported IS 'It was read after first pitch, so it never plays live.';
COMMENT ON COLUMN imported_forecast_log.home_win_probability IS 'Its chance of a home win; null if it gives none.';
COMMENT ON COLUMN imported_forecast_log.expected_total IS 'Its mean of both clubs'' runs; null if it gives none.';
COMMENT ON COLUMN imported_forecast_log.file IS 'The file that it came from.';
