-- Who is beating the market?
SELECT run, agent, picks, profit, round(100 * clv::numeric, 2) AS clv_percent, verdict
FROM standings
WHERE NOT on_archives
ORDER BY run, clv DESC NULLS LAST, profit DESC;

-- The latest picks
SELECT run, game_date, agent, away, home, stake, rationale
FROM decision_log
WHERE decision = 'pick' AND NOT is_control AND NOT back_calculated
ORDER BY decided_at DESC, stake DESC
LIMIT 20;

-- Profit by season
SELECT run, agent, season, count(*) AS picks, sum(profit) AS profit
FROM decision_log
WHERE decision = 'pick' AND NOT back_calculated
GROUP BY run, agent, season
ORDER BY run, agent, season;

-- Why agents skip
SELECT run, reason, count(*) AS skips, round(100 * avg(clv)::numeric, 2) AS clv_percent_passed_on
FROM decision_log
WHERE decision = 'skip' AND NOT back_calculated
GROUP BY run, reason
ORDER BY run, skips DESC;

-- Favourites against underdogs
SELECT run, CASE WHEN market_probability > 0.5 THEN 'favourite' ELSE 'underdog' END AS backed,
       count(*) AS picks, round(100 * sum(profit) / sum(stake), 2) AS return_percent
FROM decision_log
WHERE decision = 'pick' AND market = 'moneyline' AND outcome IN ('won', 'lost')
  AND NOT is_control AND NOT back_calculated
GROUP BY run, backed
ORDER BY run, backed;

-- Does a bigger edge bring more CLV?
SELECT run, 2 * floor(50 * edge)::int AS edge_percent_from, count(*) AS picks,
       round(100 * avg(clv)::numeric, 2) AS clv_percent
FROM decision_log
WHERE decision = 'pick' AND NOT is_control AND NOT back_calculated AND edge IS NOT NULL
GROUP BY run, edge_percent_from
ORDER BY run, edge_percent_from;

-- What the vig costs the controls
SELECT run, agent, picks, round(100 * roi::numeric, 2) AS return_percent, round(100 * clv::numeric, 2) AS clv_percent
FROM standings
WHERE is_control
ORDER BY run, agent;

-- The model's calibration
SELECT run, round(home_win_probability::numeric * 20) * 5 AS forecast_percent, count(*) AS games,
       round(100 * avg((home_runs > away_runs)::int), 1) AS home_won_percent
FROM prediction_log JOIN game_log USING (game_id)
WHERE decision_window = 'morning' AND home_runs <> away_runs
GROUP BY run, forecast_percent
ORDER BY run, forecast_percent;

-- Each book's vig on the moneyline
SELECT book, count(*) AS quotes, round(100 * avg(implied - 1)::numeric, 2) AS vig_percent
FROM (SELECT book, sum(1 / price) AS implied FROM price_log WHERE market = 'moneyline'
      GROUP BY game_id, book, known_at) pairs
GROUP BY book
ORDER BY vig_percent;

-- What the news took off
SELECT run, news_action, count(*) AS bets, sum(stake_before_news - stake) AS dollars_taken_off,
       round(100 * avg(clv)::numeric, 2) AS clv_percent
FROM decision_log
WHERE stake_before_news > 0 AND NOT is_control AND NOT back_calculated
GROUP BY run, news_action
ORDER BY run, news_action;

-- The best and worst clubs to back
SELECT run, CASE side WHEN 'home' THEN home ELSE away END AS club, count(*) AS picks, sum(profit) AS profit
FROM decision_log
WHERE decision = 'pick' AND side IN ('home', 'away') AND NOT is_control AND NOT back_calculated
GROUP BY run, club
ORDER BY run, profit DESC NULLS LAST;

-- How the jobs are doing
SELECT job, count(*) AS runs, count(error) AS failures, round(max(seconds)::numeric, 1) AS slowest_seconds,
       max(started_at) AS last_run
FROM job_log
GROUP BY job
ORDER BY job;
