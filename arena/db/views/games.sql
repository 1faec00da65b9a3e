-- The schedule and its results.

CREATE VIEW game_log AS
SELECT game_id, season, game_date, game_number, starts_at, home, away, status, home_runs, away_runs, is_postseason,
       park
FROM games;
COMMENT ON VIEW game_log IS 'One row a game.';
COMMENT ON COLUMN game_log.game_id IS 'Readable and stable: date, visitor, home club, number.';
COMMENT ON COLUMN game_log.season IS 'The year.';
COMMENT ON COLUMN game_log.game_date IS 'The local day on which it was to start.';
COMMENT ON COLUMN game_log.game_number IS '1, or 2 for the second game of a doubleheader.';
COMMENT ON COLUMN game_log.starts_at IS 'First pitch.';
COMMENT ON COLUMN game_log.home IS 'The home club, by today''s MLB abbreviation.';
COMMENT ON COLUMN game_log.away IS 'The visiting club.';
COMMENT ON COLUMN game_log.status IS 'scheduled, live, final, suspended, postponed or cancelled.';
COMMENT ON COLUMN game_log.home_runs IS 'Runs scored by the home club; null until final.';
COMMENT ON COLUMN game_log.away_runs IS 'Runs scored by the visitors; null until final.';
COMMENT ON COLUMN game_log.is_postseason IS 'False in the regular season.';
COMMENT ON COLUMN game_log.park IS 'Retrosheet''s id of the park; null where it is unknown.';
