-- What history observed at the park is known at the late moment. A past game's day-before forecast is known in the morning.

-- A stored backtest that saw the observed weather while it bet at a price from earlier in the day is a what-if.
UPDATE runs SET on_archives = true
WHERE run <> 'live' AND NOT on_archives AND EXISTS (
    SELECT FROM decisions d JOIN games g USING (game_id) JOIN weather w USING (game_id)
    WHERE d.run = runs.run AND d.decision = 'pick' AND d.price_known_at < g.late_at AND w.stamp = 'morning');

ALTER TABLE weather DROP CONSTRAINT weather_stamp_check;

DELETE FROM weather w USING games g
WHERE g.game_id = w.game_id AND w.stamp = 'morning'
    AND EXISTS (SELECT FROM weather WHERE game_id = g.game_id AND known_at = g.late_at AND stamp = 'fetched');
UPDATE weather w SET stamp = 'late', known_at = coalesce((SELECT late_at FROM games WHERE game_id = w.game_id), known_at)
WHERE stamp = 'morning';

ALTER TABLE weather ADD CONSTRAINT weather_stamp_check CHECK (stamp IN ('fetched', 'day_before', 'late'));

-- Both move with a corrected start time. All are taken out before any is put back, as one may take the other's place.
CREATE FUNCTION restamp_weather() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    WITH moved AS (DELETE FROM weather WHERE game_id = NEW.game_id AND stamp <> 'fetched' RETURNING *)
    INSERT INTO weather (game_id, temperature_c, wind_kph, wind_out_kph, rain_chance, roof_closed, stamp, known_at)
    SELECT game_id, temperature_c, wind_kph, wind_out_kph, rain_chance, roof_closed, stamp,
           CASE stamp WHEN 'late' THEN NEW.late_at ELSE NEW.morning_at END AS known_at
    FROM moved ORDER BY known_at ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
CREATE TRIGGER restamp_weather AFTER UPDATE OF starts_at ON games
    FOR EACH ROW WHEN (OLD.starts_at <> NEW.starts_at) EXECUTE FUNCTION restamp_weather();
