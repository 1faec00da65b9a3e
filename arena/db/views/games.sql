-- The schedule and its results.

CREATE VIEW starter_log AS
SELECT game_id, is_home, coalesce(linked.player, s.player) AS starter_id, p.name AS starter, known_at
FROM (SELECT game_id, is_home, player, known_at FROM starters
      UNION ALL SELECT game_id, is_home, player, NULL FROM pitching_lines WHERE sequence = 1) s
     LEFT JOIN players linked ON linked.retrosheet_id = s.player
     LEFT JOIN players p ON p.player = coalesce(linked.player, s.player);
COMMENT ON VIEW starter_log IS 'One row for each announcement of a starting pitcher, and one for who did start.';
COMMENT ON COLUMN starter_log.game_id IS 'The game.';
COMMENT ON COLUMN starter_log.is_home IS 'True for the home club''s starter.';
COMMENT ON COLUMN starter_log.starter_id IS 'MLB''s id, or Retrosheet''s where that is all; null if he was withdrawn.';
COMMENT ON COLUMN starter_log.starter IS 'His name.';
COMMENT ON COLUMN starter_log.known_at IS 'When the announcement became known; null for the box score''s starter.';

CREATE VIEW game_log AS
SELECT game_id, season, game_date, game_number, starts_at, home, away, status, home_runs, away_runs, is_postseason,
       park,
       (SELECT starter FROM starter_log s WHERE s.game_id = games.game_id AND is_home
        ORDER BY known_at DESC NULLS FIRST LIMIT 1) AS home_starter,
       (SELECT starter_id FROM starter_log s WHERE s.game_id = games.game_id AND is_home
        ORDER BY known_at DESC NULLS FIRST LIMIT 1) AS home_starter_id,
       (SELECT starter FROM starter_log s WHERE s.game_id = games.game_id AND NOT is_home
        ORDER BY known_at DESC NULLS FIRST LIMIT 1) AS away_starter,
       (SELECT starter_id FROM starter_log s WHERE s.game_id = games.game_id AND NOT is_home
        ORDER BY known_at DESC NULLS FIRST LIMIT 1) AS away_starter_id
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
COMMENT ON COLUMN game_log.home_starter IS 'The home club''s starting pitcher: by the box score, else as announced.';
COMMENT ON COLUMN game_log.home_starter_id IS 'His MLB id, or Retrosheet''s where MLB''s is not known.';
COMMENT ON COLUMN game_log.away_starter IS 'The visitors'' starting pitcher.';
COMMENT ON COLUMN game_log.away_starter_id IS 'His id.';
