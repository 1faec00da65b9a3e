-- The log, summed by season, for the standings and the Leaderboard and Agent pages.
-- Each kind of sum has one definition, `KIND_in_log`. `KIND_between` gives a period's: a season's stored rows where
-- they are current and the period holds the whole season, and otherwise the same function over the log.

CREATE FUNCTION views_digest() RETURNS text LANGUAGE sql STABLE
RETURN (SELECT md5(string_agg(script, '' ORDER BY name)) FROM view_files);

-- The seasons of a period that stored sums answer for, or else those that they don't.
-- Picks are hidden from a visitor until first pitch, so sums with a game that is still ahead are not used for one.
CREATE FUNCTION seasons_between(of_run text, from_day date, to_day date, summed boolean) RETURNS SETOF smallint
LANGUAGE sql STABLE STRICT ROWS 10 BEGIN ATOMIC
    SELECT year::smallint
    FROM generate_series((SELECT min(season) FROM games)::int, (SELECT max(season) FROM games)) year
    LEFT JOIN summed_seasons s ON (run, season) = (of_run, year) AND views = (SELECT views_digest())
        AND NOT EXISTS (SELECT FROM changed_seasons c WHERE c.season = s.season AND (c.run IS NULL OR c.run = of_run))
        AND coalesce(last_start <= nullif(current_setting('arena.now', true), '')::timestamptz, true)
    WHERE (season IS NULL OR first_day <= to_day AND last_day >= from_day)
        AND summed = coalesce(first_day >= from_day AND last_day <= to_day, false);
END;

-- The range of ids lets the log's key find the season.
CREATE FUNCTION ledger_of(of_run text, of_season smallint, from_day date, to_day date) RETURNS SETOF ledger
LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT * FROM ledger WHERE run = of_run AND season = of_season AND game_date BETWEEN from_day AND to_day
        AND game_id BETWEEN (SELECT min(game_id || '') FROM games WHERE season = of_season)
                        AND (SELECT max(game_id || '') FROM games WHERE season = of_season);
END;

-- Decisions by reason. `units` is their return at equal stakes.
CREATE FUNCTION tallies_in_log(of_run text, of_season smallint, from_day date, to_day date)
RETURNS SETOF season_tallies LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT of_run, of_season, agent, agent_version, is_control, back_calculated, decision, reason,
           count(*), min(game_date), max(game_date), count(clv), sum(clv), max(clv), count(units), sum(units)
    FROM ledger_of(of_run, of_season, from_day, to_day),
         LATERAL (SELECT CASE outcome WHEN 'won' THEN price - 1 WHEN 'lost' THEN -1 WHEN 'push' THEN 0 END AS units) bet
    GROUP BY agent, agent_version, is_control, back_calculated, decision, reason;
END;

-- Graded picks: those that were won, lost or pushed. A void one counts as never made. Cents are exact in a float8.
-- The three arrays are a ratio's sums over days, of numerator x and denominator n: days, x, n, x², xn and n².
-- `days` packs each day that has a win or a loss, as arena/reports/curves.py reads it.
CREATE FUNCTION records_in_log(of_run text, of_season smallint, from_day date, to_day date)
RETURNS SETOF season_records LANGUAGE sql STABLE BEGIN ATOMIC
    WITH days AS (
        -- From the season's start, as a fall is measured against the bankroll.
        SELECT agent, back_calculated, game_date, count(*)::float8 AS graded,
               count(*) FILTER (WHERE outcome = 'won')::int AS won,
               count(*) FILTER (WHERE outcome = 'lost')::int AS lost,
               sum(stake_cents::float8) AS staked, sum(profit_cents::float8) AS profit,
               sum(CASE outcome WHEN 'won' THEN price - 1 WHEN 'lost' THEN -1 ELSE 0 END) AS units,
               sum(price - 1) AS fair_variance, sum(clv) AS clv, count(clv)::float8 AS closes,
               count(clv) FILTER (WHERE decision_window = 'morning')::float8 AS early_closes,
               sum(closing_probability - market_probability) AS line_move,
               sum(closing_profit_cents::float8) AS closing_profit,
               sum(stake_cents::float8) FILTER (WHERE closing_profit_cents IS NOT NULL) AS closing_staked,
               -- With no skill, a bet wins as often as the market said, and so loses the vig on average.
               sum(stake * (price * chance - 1)) FILTER (WHERE outcome <> 'push') AS luck_mean,
               sum(stake * stake * price * price * chance * (1 - chance)) FILTER (WHERE outcome <> 'push') AS luck_variance
        FROM ledger_of(of_run, of_season, '-infinity', to_day),
             LATERAL (SELECT stake_cents::float8 / 100 AS stake, coalesce(market_probability, 1 / price) AS chance) bet
        WHERE stake_cents > 0 AND outcome <> 'void' GROUP BY agent, back_calculated, game_date
    ), bankrolls AS (
        SELECT *, 100000 + sum(profit)
                      OVER (PARTITION BY agent, back_calculated ORDER BY game_date ROWS UNBOUNDED PRECEDING) AS cents
        FROM days
    ), peaks AS (
        SELECT *, max(greatest(cents, cents - profit))
                      OVER (PARTITION BY agent, back_calculated ORDER BY game_date ROWS UNBOUNDED PRECEDING) AS peak
        FROM bankrolls WHERE game_date >= from_day
    )
    SELECT of_run, of_season, agent, back_calculated, sum(graded), sum(won), sum(lost), sum(staked), sum(profit),
           sum(units), sum(fair_variance), sum(closes), sum(early_closes), sum(line_move),
           sum(closing_profit), sum(closing_staked), max(1 - cents / nullif(peak, 0)),
           ARRAY[count(*), sum(profit), sum(staked), sum(profit * profit), sum(profit * staked), sum(staked * staked)],
           ARRAY[count(clv), sum(clv), sum(closes), sum(clv * clv), sum(clv * closes), sum(closes * closes)],
           ARRAY[count(*), sum(units), sum(graded), sum(units * units), sum(units * graded), sum(graded * graded)],
           string_agg(int4send(game_date - date '1970-01-01') || float8send(profit / 100)
                      || float8send(luck_mean) || float8send(luck_variance), '')
    FROM peaks GROUP BY agent, back_calculated;
END;

-- Graded picks by market, side, price band and month. Back-calculated history is left out.
CREATE FUNCTION splits_in_log(of_run text, of_season smallint, from_day date, to_day date)
RETURNS SETOF season_splits LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT of_run, of_season, agent, market, side, width_bucket(price, ARRAY{price_edges}::float8[]) AS band,
           date_trunc('month', game_date::timestamp)::date AS month,
           count(*), sum(profit_cents), sum(stake_cents), count(clv), sum(clv)
    FROM ledger_of(of_run, of_season, from_day, to_day)
    WHERE stake_cents > 0 AND outcome <> 'void' AND NOT back_calculated GROUP BY agent, market, side, band, month;
END;

-- Each agent's picks, packed as arena/reports/standings/overlap.py reads them. A season numbers its games and bets.
CREATE FUNCTION picks_in_log(of_run text, of_season smallint, from_day date, to_day date)
RETURNS SETOF season_picks LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT of_run, of_season, agent, string_agg(
               int4send(game::int) || int4send(bet::int) || boolsend(side = ANY(ARRAY{first_sides}))
               || float8send(CASE outcome WHEN 'won' THEN price - 1 WHEN 'lost' THEN -1 ELSE 0 END), '')
    FROM (SELECT agent, side, outcome, price, dense_rank() OVER (ORDER BY game_id) AS game,
                 dense_rank() OVER (ORDER BY game_id, market, subject) AS bet
          FROM ledger_of(of_run, of_season, from_day, to_day)
          WHERE sized_cents > 0 AND NOT is_control AND NOT back_calculated AND stake_cents > 0) numbered
    GROUP BY agent;
END;

CREATE FUNCTION tallies_between(of_run text, from_day date, to_day date) RETURNS SETOF season_tallies
LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT kept.* FROM seasons_between(of_run, from_day, to_day, true) summed
    JOIN season_tallies kept ON (run, season) = (of_run, summed)
    UNION ALL
    SELECT fresh.* FROM seasons_between(of_run, from_day, to_day, false) other,
                        tallies_in_log(of_run, other, from_day, to_day) fresh;
END;

CREATE FUNCTION records_between(of_run text, from_day date, to_day date) RETURNS SETOF season_records
LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT kept.* FROM seasons_between(of_run, from_day, to_day, true) summed
    JOIN season_records kept ON (run, season) = (of_run, summed)
    UNION ALL
    SELECT fresh.* FROM seasons_between(of_run, from_day, to_day, false) other,
                        records_in_log(of_run, other, from_day, to_day) fresh;
END;

CREATE FUNCTION splits_between(of_run text, from_day date, to_day date) RETURNS SETOF season_splits
LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT kept.* FROM seasons_between(of_run, from_day, to_day, true) summed
    JOIN season_splits kept ON (run, season) = (of_run, summed)
    UNION ALL
    SELECT fresh.* FROM seasons_between(of_run, from_day, to_day, false) other,
                        splits_in_log(of_run, other, from_day, to_day) fresh;
END;

CREATE FUNCTION picks_between(of_run text, from_day date, to_day date) RETURNS SETOF season_picks
LANGUAGE sql STABLE BEGIN ATOMIC
    SELECT kept.* FROM seasons_between(of_run, from_day, to_day, true) summed
    JOIN season_picks kept ON (run, season) = (of_run, summed)
    UNION ALL
    SELECT fresh.* FROM seasons_between(of_run, from_day, to_day, false) other,
                        picks_in_log(of_run, other, from_day, to_day) fresh;
END;
