"""Questions put to past games. No answer here is logged as a decision.

Public names: `sweep`, `trial.try_agent`, `tried.count_trials`, `ablation.ablation`, `scoring.evaluate`,
`closing.closing_errors`, `system.System`, `system.try_system`, `answers.review`, `judge_scores.score_judge`.
"""
