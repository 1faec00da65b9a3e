-- A change to some agents' decisions leaves the other agents' sums right.
ALTER TABLE changed_seasons ADD agent text;  -- null for every agent

CREATE OR REPLACE FUNCTION note_changed_decisions() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO changed_seasons
    SELECT DISTINCT run, season, unnest(agents)
    FROM (SELECT run, game_id, array_agg(agent) AS agents FROM changed GROUP BY 1, 2) c,
         LATERAL (SELECT season FROM games WHERE game_id = c.game_id LIMIT 1) g;
    RETURN NULL;
END $$;
