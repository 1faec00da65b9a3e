-- A call for one event's markets names its game, so that each game's looks at them can be counted.
ALTER TABLE odds_credits ADD game_id text;
