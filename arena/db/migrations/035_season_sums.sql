-- The log, summed by season. Any row of `summed_seasons` can be deleted: its season is then read from the log.
-- views/season_sums.sql says what the sums are, and when they may be used.
CREATE TABLE summed_seasons (
    run        text NOT NULL,
    season     smallint NOT NULL,
    views      text NOT NULL,  -- a digest of the SQL that made the sums
    first_day  date,           -- of the games that the run decided; null if there are none
    last_day   date,
    last_start timestamptz,
    PRIMARY KEY (run, season)
);

CREATE TABLE season_tallies (
    run             text NOT NULL,
    season          smallint NOT NULL,
    agent           text NOT NULL,
    agent_version   integer NOT NULL,
    is_control      boolean NOT NULL,
    back_calculated boolean NOT NULL,
    decision        text NOT NULL,
    reason          text NOT NULL,
    decisions       bigint NOT NULL,
    first_day       date NOT NULL,
    last_day        date NOT NULL,
    closes          bigint NOT NULL,
    clv             float8,
    best_clv        float8,
    graded          bigint NOT NULL,
    units           float8,
    FOREIGN KEY (run, season) REFERENCES summed_seasons ON DELETE CASCADE
);
CREATE INDEX ON season_tallies (run, season);

CREATE TABLE season_records (
    run                  text NOT NULL,
    season               smallint NOT NULL,
    agent                text NOT NULL,
    back_calculated      boolean NOT NULL,
    graded               float8,
    won                  bigint,
    lost                 bigint,
    staked_cents         float8,
    profit_cents         float8,
    units                float8,
    fair_variance        float8,
    closes               float8,
    early_closes         float8,
    line_move            float8,
    closing_profit_cents float8,
    closing_staked_cents float8,
    worst_drawdown       float8,
    roi_sums             float8[],
    clv_sums             float8[],
    flat_sums            float8[],
    days                 bytea,
    FOREIGN KEY (run, season) REFERENCES summed_seasons ON DELETE CASCADE
);
CREATE INDEX ON season_records (run, season);

CREATE TABLE season_splits (
    run          text NOT NULL,
    season       smallint NOT NULL,
    agent        text NOT NULL,
    market       text NOT NULL,
    side         text,
    band         integer,
    month        date NOT NULL,
    picks        bigint NOT NULL,
    profit_cents numeric,
    staked_cents numeric,
    closes       bigint NOT NULL,
    clv          float8,
    FOREIGN KEY (run, season) REFERENCES summed_seasons ON DELETE CASCADE
);
CREATE INDEX ON season_splits (run, season, agent);

CREATE TABLE season_picks (
    run    text NOT NULL,
    season smallint NOT NULL,
    agent  text NOT NULL,
    picks  bytea NOT NULL,
    FOREIGN KEY (run, season) REFERENCES summed_seasons ON DELETE CASCADE
);
CREATE INDEX ON season_picks (run, season);
ALTER TABLE season_picks ALTER picks SET STORAGE EXTERNAL;
ALTER TABLE season_records ALTER days SET STORAGE EXTERNAL;

-- Seasons whose sums are out of date. There is no unique key: no writer waits for another, and a change that is
-- committed while a season is being summed leaves a row that the summing has not seen.
CREATE TABLE changed_seasons (
    run    text,  -- null for every run
    season smallint NOT NULL
);
CREATE INDEX ON changed_seasons (season, run);

CREATE FUNCTION note_changed_decisions() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO changed_seasons
    SELECT DISTINCT run, season FROM (SELECT DISTINCT run, game_id FROM changed) c,
         LATERAL (SELECT season FROM games WHERE game_id = c.game_id LIMIT 1) g;
    RETURN NULL;
END $$;
CREATE FUNCTION note_changed_seasons() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_LEVEL = 'ROW' THEN
        INSERT INTO changed_seasons (season) VALUES (OLD.season), (NEW.season);
    ELSE
        INSERT INTO changed_seasons (season) SELECT DISTINCT season FROM changed;
    END IF;
    RETURN NULL;
END $$;
DO $$
DECLARE
    name text;
    event text;
    age text;
BEGIN
    FOR name, event, age IN
        SELECT * FROM unnest('{decisions, corrections}'::text[]),
                      (VALUES ('INSERT', 'NEW'), ('UPDATE', 'OLD'), ('UPDATE', 'NEW'), ('DELETE', 'OLD')) events
    LOOP
        EXECUTE format('CREATE TRIGGER %I AFTER %s ON %I REFERENCING %s TABLE AS changed
                        FOR EACH STATEMENT EXECUTE FUNCTION note_changed_decisions()',
                       lower(concat_ws('_', 'note', event, age)), event, name, age);
    END LOOP;
END $$;
CREATE TRIGGER note_added_season AFTER INSERT ON games REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION note_changed_seasons();
CREATE TRIGGER note_deleted_season AFTER DELETE ON games REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION note_changed_seasons();
CREATE TRIGGER note_moved_season AFTER UPDATE ON games FOR EACH ROW
    WHEN ((OLD.game_id, OLD.season, OLD.game_date, OLD.starts_at)
          IS DISTINCT FROM (NEW.game_id, NEW.season, NEW.game_date, NEW.starts_at))
    EXECUTE FUNCTION note_changed_seasons();

-- What each agent of a backtest was played on, so that the next backtest of that name can keep its decisions.
CREATE TABLE played_agents (
    run        text NOT NULL REFERENCES runs ON DELETE CASCADE,
    agent      text NOT NULL,
    conditions text NOT NULL,   -- a digest of the code, and of all the history that the agents were handed
    rules      text,            -- a digest of the agent; null where it must be played again whatever happens
    turns      bytea NOT NULL,  -- the board's turns that it decided, four bytes each
    PRIMARY KEY (run, agent)
);
