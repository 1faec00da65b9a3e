-- Articles, and the judgements made of them.

CREATE VIEW signal_log AS
SELECT run, game_id, judged_at, judge, action, hurts, multiplier, reason, cost, decision_window,
       jsonb_array_length(bundle) AS items, failure
FROM signals;
COMMENT ON VIEW signal_log IS 'One row for a judgement of a game''s news. The latest one holds.';
COMMENT ON COLUMN signal_log.run IS 'live, or a backtest''s name.';
COMMENT ON COLUMN signal_log.game_id IS 'The game.';
COMMENT ON COLUMN signal_log.judged_at IS 'It used only articles that were known at this moment.';
COMMENT ON COLUMN signal_log.judge IS 'claude, or rules for the built-in judge.';
COMMENT ON COLUMN signal_log.action IS 'silent, reduce, veto, or unavailable when no news could be read.';
COMMENT ON COLUMN signal_log.hurts IS 'home, away or both; null unless it trims or vetoes.';
COMMENT ON COLUMN signal_log.multiplier IS 'The share of a stake that is left: 1 when silent, 0 for a veto.';
COMMENT ON COLUMN signal_log.reason IS 'Why, in words.';
COMMENT ON COLUMN signal_log.cost IS 'Dollars spent on Claude for it, its council and second opinion included.';
COMMENT ON COLUMN signal_log.decision_window IS 'The window for which it was first made: morning or late.';
COMMENT ON COLUMN signal_log.items IS 'How many articles the judge was shown.';
COMMENT ON COLUMN signal_log.failure IS 'Why Claude did not judge although a key was set; otherwise null.';

CREATE VIEW article_log AS
SELECT DISTINCT ON (story) story, first_seen_at, published_at, source, url, title, summary, club, player, sport
FROM articles
ORDER BY story, known_at DESC, article DESC;
COMMENT ON VIEW article_log IS 'One row a story, in its latest words.';
COMMENT ON COLUMN article_log.story IS 'Its number, which copies and edits share.';
COMMENT ON COLUMN article_log.first_seen_at IS 'When the arena first knew of it.';
COMMENT ON COLUMN article_log.published_at IS 'When its source dates it, or when it was seen if that is earlier.';
COMMENT ON COLUMN article_log.source IS 'The feed, service or file that it came from.';
COMMENT ON COLUMN article_log.url IS 'Its address; empty where it has none.';
COMMENT ON COLUMN article_log.title IS 'The headline.';
COMMENT ON COLUMN article_log.summary IS 'The text under the headline; often empty.';
COMMENT ON COLUMN article_log.club IS 'The club that its headline or source files it under, if any.';
COMMENT ON COLUMN article_log.player IS 'The player that its headline or source files it under, if any.';
COMMENT ON COLUMN article_log.sport IS 'baseball, unsure or other. Another sport''s item never reaches a judge.';
