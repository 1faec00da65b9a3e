"""Lessons: rules that trim, skip or move a threshold, and the trial that each must pass first.

Public names: `rule.Lesson`, `review.LessonBook`, `store.read_lessons`, `evidence.weigh`, `gate.rule_on`, `miner.mine`,
`plain_words.read_rule`.
"""
