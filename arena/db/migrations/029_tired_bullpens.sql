-- Recall measures a bullpen's tiredness from its real mean, in steps that suit its real spread. Stored situations are
-- worked out again from their traits, so that old and new games can be compared.
UPDATE situations SET situation = (
    (situation::real[])[1:6]
    || ARRAY(SELECT round(least(greatest((coalesce(nullif(tired, 'NaN'), 0.15) - 0.15) / 0.2, -4), 4) * 16)::real
             FROM unnest(ARRAY[traits[14], traits[23]]) WITH ORDINALITY AS sides (tired, place) ORDER BY place)
    || (situation::real[])[9:12]
)::vector;
