-- The standings. They are worked out here, once, so that the terminal, the dashboard and users' SQL agree.

-- The next four functions take a ratio's sums over days, of numerator x and denominator n: days, x, n, x², xn and n².
CREATE FUNCTION mean_of(sums float8[]) RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN sums[2] / nullif(sums[3], 0);

CREATE FUNCTION scatter_of(sums float8[]) RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN greatest(sums[4] - 2 * mean_of(sums) * sums[5] + mean_of(sums) ^ 2 * sums[6], 0);

-- Half a plain 95% interval, with days as the observations. The factor is Student's t, to within 1% from 5 days on.
CREATE FUNCTION margin_of(sums float8[]) RETURNS float8 LANGUAGE sql IMMUTABLE
RETURN CASE WHEN sums[1] >= 5 THEN
    (1.96 + 2.4 / (sums[1] - 2.05)) * sqrt(scatter_of(sums) * sums[1] / (sums[1] - 1)) / sums[3] END;

-- Half the confidence sequence of models/stats.py; null while it is unbounded. A test holds the two equal.
CREATE FUNCTION sequence_margin_of(sums float8[], least_variance float8, tried float8) RETURNS float8
LANGUAGE sql IMMUTABLE
RETURN (
    SELECT CASE WHEN days >= 15 AND sums[3] >= 100 AND root > prior_share THEN
        sqrt(days * (1 - root) / (root - prior_share) * greatest(scatter_of(sums), least_variance)) / sums[3] END
    FROM (SELECT greatest(sums[1], 1) AS days) seen,
         LATERAL (SELECT 4 / (days + 4) AS prior_share) prior,
         LATERAL (SELECT ((2 * 0.05 / tried) ^ 2 * prior_share) ^ (1 / days) AS root) bound
);

-- The same for two definitions that differ only in what they are called.
CREATE FUNCTION rules_digest(definition jsonb) RETURNS uuid LANGUAGE sql IMMUTABLE
RETURN md5((definition - '{name, nickname, style, challenger}'::text[]
            -- Rules that name no forecaster use the house.
            - CASE WHEN definition ->> 'forecaster' = 'house' THEN 'forecaster' ELSE '' END)::text)::uuid;

-- How many different rules had a try at these seasons: the trials on any of them, and every version ever saved.
CREATE FUNCTION tried_on(of_seasons smallint[]) RETURNS bigint LANGUAGE sql STABLE
RETURN (SELECT count(*) FROM (SELECT rules FROM trials WHERE seasons && of_seasons
                              UNION SELECT rules_digest(definition) FROM agent_versions) each_once);

-- How many minutes before first pitch the books last stood by the closes of an agent's props, on average.
CREATE FUNCTION close_age_of(of_run text, of_agent text, first_day date, last_day date) RETURNS float8
LANGUAGE sql STABLE
RETURN (
    SELECT avg((
        SELECT avg(minutes) FROM (
            SELECT date_part('epoch', g.starts_at - max(stood_by)) / 60 AS minutes
            FROM quotes q, least(coalesce(q.stood_until, least(q.quoted_at, q.known_at)), g.starts_at) stood_by
            WHERE (q.game_id, q.market) = (d.game_id, d.market) AND q.subject IS NOT DISTINCT FROM d.subject
                AND q.known_at < g.starts_at AND stood_by > d.price_known_at
            GROUP BY q.book) books
        WHERE minutes <= oldest::float8))
    FROM jsonb_each_text('{prop_close_minutes}') props (market, oldest) JOIN decisions d USING (market)
         JOIN games g USING (game_id)
    WHERE run = of_run AND agent = of_agent AND game_date BETWEEN first_day AND last_day AND sized_cents > 0
        AND NOT is_control AND NOT back_calculated AND stake_cents > 0 AND clv IS NOT NULL AND outcome <> 'void'
        -- Said again for the index, which then passes over an agent that bets no props.
        AND d.market = ANY(ARRAY(SELECT jsonb_object_keys('{prop_close_minutes}')))
);

-- A run's standings over a period. The verdict takes all the evidence up to the period's last day, because a
-- stretch that was chosen afterwards proves nothing. A what-if gets none.
-- The function runs as its owner, for the login that reads views.
CREATE FUNCTION standings_between(of_run text, first_day date, last_day date) RETURNS TABLE (
    agent text, is_control boolean, version integer, season smallint, bankroll numeric, profit numeric,
    picks bigint, skips bigint, won bigint, lost bigint, pushed bigint, staked numeric,
    roi float8, roi_low float8, roi_high float8, roi_at_close float8, flat_profit numeric,
    clv float8, clv_low float8, clv_high float8, line_move float8, closing_coverage float8, worst_drawdown float8,
    verdict text, judged_on text, evidence_bets bigint, evidence_low float8, evidence_high float8, tried bigint,
    back_calculated_picks bigint, back_calculated_profit numeric, is_challenger boolean, close_age_minutes float8,
    capped_bets bigint, stopped_on date
) LANGUAGE sql STABLE SECURITY DEFINER SET search_path FROM CURRENT SET plan_cache_mode = force_custom_plan
BEGIN ATOMIC
WITH stretches (in_period, from_day, to_day) AS (
    VALUES (false, date '-infinity', least(first_day - 1, last_day)), (true, first_day, last_day)
), logged AS (
    SELECT agent, agent_version, is_control, back_calculated, in_period, season, sum(decisions) AS decisions,
           coalesce(sum(decisions) FILTER (WHERE decision = 'pick'), 0) AS picks,
           sum(decisions) FILTER (WHERE reason IN ('bankroll', 'stake_cap', 'daily_cap')) AS capped,
           max(t.last_day) FILTER (WHERE reason IN ('bankroll', 'stake_cap', 'daily_cap')) AS last_capped_on,
           max(t.last_day) FILTER (WHERE decision = 'pick') AS last_pick_on
    FROM stretches, tallies_between(of_run, from_day, to_day) t
    GROUP BY agent, agent_version, is_control, back_calculated, in_period, season
), field AS (
    -- A live bet is made before its result can be known, so there only the versions that played had a try.
    SELECT max(season) AS season, (SELECT NOT on_archives FROM runs WHERE run = of_run) AS is_judged,
           greatest(count(DISTINCT (agent, agent_version)),
                    CASE WHEN of_run NOT IN ('live', 'tracked', 'exchange')
                         THEN tried_on(array_agg(DISTINCT season)) END) AS tried
    FROM logged
), entrants AS (
    SELECT agent, bool_or(is_control) AS is_control, max(agent_version) AS version,
           sum(picks) FILTER (WHERE NOT back_calculated) AS picks,
           sum(decisions - picks) FILTER (WHERE NOT back_calculated) AS skips,
           sum(picks) FILTER (WHERE back_calculated) AS back_picks,
           sum(capped) FILTER (WHERE NOT back_calculated) AS capped,
           min(last_pick_on) FILTER (WHERE NOT back_calculated AND last_capped_on > last_pick_on
                                         AND agent_version = latest_version) AS stopped_on
    FROM (SELECT *, max(agent_version) OVER (PARTITION BY agent, season) AS latest_version FROM logged) versions
    WHERE in_period GROUP BY agent
), all_records AS (
    SELECT in_period, r.* FROM stretches, records_between(of_run, from_day, to_day) r
), records AS NOT MATERIALIZED (
    SELECT * FROM all_records WHERE NOT back_calculated
), back AS (
    SELECT agent, sum(profit_cents) AS back_cents FROM all_records WHERE back_calculated AND in_period GROUP BY agent
), period AS (
    SELECT agent, sum(graded) AS graded, sum(won)::bigint AS won, sum(lost)::bigint AS lost,
           sum(staked_cents) AS staked_cents, sum(profit_cents) AS profit_cents, sum(units) AS units,
           sum(closes) AS closes, sum(line_move) AS line_move, max(worst_drawdown) AS worst_drawdown,
           sum(closing_profit_cents) / sum(closing_staked_cents) AS roi_at_close
    FROM records WHERE in_period GROUP BY agent
), whole_run AS (
    SELECT agent, sum(profit_cents) FILTER (WHERE season = (SELECT season FROM field)) AS season_cents,
           2 * sum(early_closes) < sum(graded) AS on_returns, sum(fair_variance) AS fair_variance
    FROM records GROUP BY agent
), ratios AS (
    SELECT agent, ratio, ARRAY[sum(s[1]), sum(s[2]), sum(s[3]), sum(s[4]), sum(s[5]), sum(s[6])] AS sums
    FROM (SELECT agent, 'roi' AS ratio, roi_sums AS s FROM records WHERE in_period
          UNION ALL SELECT agent, 'clv', clv_sums FROM records WHERE in_period
          UNION ALL SELECT agent, 'evidence', CASE WHEN on_returns THEN flat_sums ELSE clv_sums END
                    FROM records JOIN whole_run USING (agent)) each_season
    WHERE s[1] > 0 GROUP BY agent, ratio
), measures AS (
    SELECT agent, max(sums) FILTER (WHERE ratio = 'roi') AS returns, max(sums) FILTER (WHERE ratio = 'clv') AS clvs,
           max(sums) FILTER (WHERE ratio = 'evidence') AS evidence
    FROM ratios GROUP BY agent
)
SELECT agent, is_control, version, field.season,
       (100000 + coalesce(season_cents, 0))::bigint * 0.01, coalesce(profit_cents, 0)::bigint * 0.01,
       coalesce(picks, 0)::bigint, coalesce(skips, 0)::bigint,
       coalesce(won, 0), coalesce(lost, 0), coalesce(graded - won - lost, 0)::bigint,
       coalesce(staked_cents, 0)::bigint * 0.01,
       mean_of(returns), mean_of(returns) - margin_of(returns), mean_of(returns) + margin_of(returns), roi_at_close,
       round(10 * coalesce(units, 0)::numeric, 2),
       mean_of(clvs), mean_of(clvs) - margin_of(clvs), mean_of(clvs) + margin_of(clvs),
       line_move / nullif(closes, 0), closes / graded, coalesce(worst_drawdown, 0),
       verdict, judged_on, evidence_bets, evidence_low, evidence_high, tried,
       coalesce(back_picks, 0)::bigint, coalesce(back_cents, 0)::bigint * 0.01,
       EXISTS (SELECT FROM agent_versions v WHERE (v.agent, v.version) = (entrants.agent, entrants.version)
                   AND definition @> '{"challenger": true}'),
       close_age_of(of_run, agent, first_day, last_day), coalesce(capped, 0)::bigint, stopped_on
FROM entrants LEFT JOIN back USING (agent) LEFT JOIN period USING (agent) LEFT JOIN whole_run USING (agent)
     LEFT JOIN measures USING (agent) CROSS JOIN field
LEFT JOIN LATERAL (
    -- Nobody saw a self-reported record being made, and it may leave out its losses.
    SELECT CASE WHEN mean - margin > 0 AND EXISTS (
                    SELECT FROM runs WHERE run = of_run AND (run = 'tracked' OR agent = ANY(self_reported_agents)))
                THEN 'ahead, but unverified'
                WHEN mean - margin > 0 THEN 'beating the market' WHEN mean + margin < 0 THEN 'losing to the market'
                ELSE 'too early to tell' END AS verdict,
           -- An agent that has no graded pick is marked as the others are.
           CASE WHEN coalesce(on_returns, (SELECT bool_and(on_returns) FROM whole_run)) THEN 'returns'
                ELSE 'clv' END AS judged_on,
           coalesce(evidence[3], 0)::bigint AS evidence_bets,
           mean - margin AS evidence_low, mean + margin AS evidence_high
    FROM mean_of(evidence) mean,
         sequence_margin_of(evidence, CASE WHEN on_returns THEN fair_variance ELSE 0 END, tried) margin
) judged ON is_judged;
END;

CREATE VIEW standings AS
SELECT runs.run, s.*, runs.on_archives,
       runs.run = 'tracked' OR s.agent = ANY(runs.self_reported_agents) AS is_self_reported
FROM runs, LATERAL standings_between(runs.run, '-infinity', 'infinity') s;
COMMENT ON VIEW standings IS 'One row for an agent in a run, over all its seasons. Back-calculated history is apart.';
COMMENT ON COLUMN standings.run IS 'live, or a backtest''s name.';
COMMENT ON COLUMN standings.agent IS 'The agent''s name.';
COMMENT ON COLUMN standings.is_control IS 'True for the agents that have no skill by design.';
COMMENT ON COLUMN standings.version IS 'The latest version of the agent that played.';
COMMENT ON COLUMN standings.season IS 'The run''s latest season: the one that the bankroll belongs to.';
COMMENT ON COLUMN standings.bankroll IS '$1,000 plus the profit of that season alone.';
COMMENT ON COLUMN standings.profit IS 'Dollars won or lost, over all seasons.';
COMMENT ON COLUMN standings.picks IS 'Bets made, open and void ones included.';
COMMENT ON COLUMN standings.skips IS 'Games, or pitchers or clubs in them, passed on.';
COMMENT ON COLUMN standings.won IS 'Picks won.';
COMMENT ON COLUMN standings.lost IS 'Picks lost.';
COMMENT ON COLUMN standings.pushed IS 'Picks that landed on the line.';
COMMENT ON COLUMN standings.staked IS 'Dollars staked on picks that were won, lost or pushed.';
COMMENT ON COLUMN standings.roi IS 'Return on stakes: profit / staked.';
COMMENT ON COLUMN standings.roi_low IS 'The low end of its plain 95% interval; null before five days of bets.';
COMMENT ON COLUMN standings.roi_high IS 'The high end of that interval.';
COMMENT ON COLUMN standings.roi_at_close IS 'The return of the same stakes on the same sides at closing prices.';
COMMENT ON COLUMN standings.flat_profit IS 'Dollars that $10 on every pick would have made: selection without sizing.';
COMMENT ON COLUMN standings.clv IS 'Mean closing line value of its picks. With no skill it is minus the vig.';
COMMENT ON COLUMN standings.clv_low IS 'The low end of its plain 95% interval; null before five days of bets.';
COMMENT ON COLUMN standings.clv_high IS 'The high end of that interval.';
COMMENT ON COLUMN standings.line_move IS 'The mean rise in the market''s chance for its side, from bet to close.';
COMMENT ON COLUMN standings.closing_coverage IS 'The share of its won, lost and pushed picks that have a close.';
COMMENT ON COLUMN standings.worst_drawdown IS 'The deepest fall from a peak within a season, as a share of that peak.';
COMMENT ON COLUMN standings.verdict IS
    'beating the market (if self-reported: ahead, but unverified), too early to tell or losing to the market. '
    'Null in a what-if, as is all that it rests on.';
COMMENT ON COLUMN standings.judged_on IS
    'clv, or returns (at flat stakes) where most of its picks were made in the late window or have no close.';
COMMENT ON COLUMN standings.evidence_bets IS 'How many bets the verdict rests on.';
COMMENT ON COLUMN standings.evidence_low IS
    'The low end of the interval behind the verdict, which allows for daily looks and all tried; null at first.';
COMMENT ON COLUMN standings.evidence_high IS 'The high end of that interval.';
COMMENT ON COLUMN standings.tried IS
    'How many agents the verdict allows for: versions, and in a backtest the sweeps and trials on its seasons.';
COMMENT ON COLUMN standings.back_calculated_picks IS 'Picks worked out after the fact; in no other column.';
COMMENT ON COLUMN standings.back_calculated_profit IS 'Dollars that those picks would have made.';
COMMENT ON COLUMN standings.is_challenger IS 'True for the built-in agents that do not use the shared model.';
COMMENT ON COLUMN standings.close_age_minutes IS
    'How long before first pitch its props'' closing prices were last seen, on average; null with no such bet.';
COMMENT ON COLUMN standings.capped_bets IS 'Skips of bets that it chose, and that a cap or its bankroll refused.';
COMMENT ON COLUMN standings.stopped_on IS
    'The day of its last bet in a season, if caps or its bankroll refused all that it chose afterwards. The earliest.';
COMMENT ON COLUMN standings.is_self_reported IS
    'True where its bets (the run tracked), or forecasts or a table behind them, were not seen before the games.';
COMMENT ON COLUMN standings.on_archives IS
    'True for a what-if, which has no verdict: its prices, such as an archive''s opens, were older than its facts.';
