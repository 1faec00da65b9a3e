-- Lessons and recall.

CREATE VIEW lesson_log AS
SELECT l.run, l.lesson, l.agent, l.sentence, c.stage, c.stage = 'active' AND c.changed_by = 'owner' AS is_forced,
       l.proposer, l.learned_from, teacher.agent AS teacher, l.proposed_at, c.changed_at AS stage_since, c.why,
       coalesce((l.evidence ->> 'touched')::integer, 0) AS bets, (l.evidence ->> 'touched_clv')::float8 AS clv,
       (l.evidence ->> 'usual_clv')::float8 AS usual_clv, (l.evidence ->> 'gain')::float8 AS gain,
       (l.evidence ->> 'low')::float8 AS gain_low, (l.evidence ->> 'high')::float8 AS gain_high, l.rule
FROM lessons l
LEFT JOIN lessons teacher ON (teacher.run, teacher.lesson) = (l.run, l.learned_from)
CROSS JOIN LATERAL (
    SELECT * FROM lesson_changes c WHERE (c.run, c.lesson) = (l.run, l.lesson) ORDER BY change DESC LIMIT 1) c;
COMMENT ON VIEW lesson_log IS 'One row a lesson, as it stands now.';
COMMENT ON COLUMN lesson_log.run IS 'live, or a backtest''s name. A lesson never leaves its run.';
COMMENT ON COLUMN lesson_log.lesson IS 'Its number, which counts the lessons tried in the run.';
COMMENT ON COLUMN lesson_log.agent IS 'The agent that it is for.';
COMMENT ON COLUMN lesson_log.sentence IS 'The rule in words, written by code.';
COMMENT ON COLUMN lesson_log.stage IS 'shadow, canary, active or retired.';
COMMENT ON COLUMN lesson_log.is_forced IS 'True if it is active on the owner''s word and not the gate''s.';
COMMENT ON COLUMN lesson_log.proposer IS 'miner, strategist, owner or sharing.';
COMMENT ON COLUMN lesson_log.learned_from IS 'The number of the lesson that it was copied from.';
COMMENT ON COLUMN lesson_log.teacher IS 'The agent that it was copied from.';
COMMENT ON COLUMN lesson_log.proposed_at IS 'Only bets decided after this count as evidence.';
COMMENT ON COLUMN lesson_log.stage_since IS 'When it entered its stage.';
COMMENT ON COLUMN lesson_log.why IS 'Why it entered its stage.';
COMMENT ON COLUMN lesson_log.bets IS 'Settled bets with a close that it has touched, or would have, since.';
COMMENT ON COLUMN lesson_log.clv IS 'Their mean closing line value.';
COMMENT ON COLUMN lesson_log.usual_clv IS 'That of as many of the agent''s bets, drawn at random from the same seasons.';
COMMENT ON COLUMN lesson_log.gain IS 'CLV gained on each touched bet, against choosing as many at random.';
COMMENT ON COLUMN lesson_log.gain_low IS
    'The gain''s lower bound, allowing for daily looks and the lessons tried; null while it is too early.';
COMMENT ON COLUMN lesson_log.gain_high IS 'Its upper bound.';
COMMENT ON COLUMN lesson_log.rule IS 'The condition, the action and its amount.';

CREATE VIEW lesson_change_log AS
SELECT run, lesson, change, changed_at, stage, changed_by, why FROM lesson_changes;
COMMENT ON VIEW lesson_change_log IS 'One row for each time that a lesson entered a stage.';
COMMENT ON COLUMN lesson_change_log.run IS 'live, or a backtest''s name.';
COMMENT ON COLUMN lesson_change_log.lesson IS 'The lesson''s number.';
COMMENT ON COLUMN lesson_change_log.change IS 'Rises with each change.';
COMMENT ON COLUMN lesson_change_log.changed_at IS 'When.';
COMMENT ON COLUMN lesson_change_log.stage IS 'The stage that it entered.';
COMMENT ON COLUMN lesson_change_log.changed_by IS 'Its proposer for shadow; after that, gate or owner.';
COMMENT ON COLUMN lesson_change_log.why IS 'The evidence at that moment, or the proposer''s or owner''s own words.';

CREATE VIEW lesson_use_log AS
SELECT run, agent, game_id, lesson, stage, acted, nullif(subject, '') AS subject
FROM lesson_marks JOIN lessons USING (run, lesson);
COMMENT ON VIEW lesson_use_log IS 'One row for each decision that a lesson changed, or would have changed.';
COMMENT ON COLUMN lesson_use_log.run IS 'live, or a backtest''s name.';
COMMENT ON COLUMN lesson_use_log.agent IS 'The agent that decided.';
COMMENT ON COLUMN lesson_use_log.game_id IS 'The game.';
COMMENT ON COLUMN lesson_use_log.lesson IS 'The lesson''s number.';
COMMENT ON COLUMN lesson_use_log.stage IS 'Its stage at the time.';
COMMENT ON COLUMN lesson_use_log.acted IS 'False in shadow, and in the games that a canary leaves alone.';
COMMENT ON COLUMN lesson_use_log.subject IS 'The pitcher or club that the bet is about; null for the whole game.';

CREATE VIEW recall_log AS
SELECT run, agent, game_id, multiplier, memories, nullif(subject, '') AS subject FROM recalls;
COMMENT ON VIEW recall_log IS 'One row for each bet that an agent trimmed or skipped on its own recall.';
COMMENT ON COLUMN recall_log.run IS 'live, or a backtest''s name.';
COMMENT ON COLUMN recall_log.agent IS 'The agent that decided.';
COMMENT ON COLUMN recall_log.game_id IS 'The game.';
COMMENT ON COLUMN recall_log.multiplier IS 'The share of the stake that was kept.';
COMMENT ON COLUMN recall_log.memories IS
    'The agent''s own decisions that it recalled, nearest first: each a game, with /subject where it has one.';
COMMENT ON COLUMN recall_log.subject IS 'The pitcher or club that the bet is about; null for the whole game.';
