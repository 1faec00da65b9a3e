"""Judging a game's news: stay silent, trim or veto.

Public names: `rules.judge_by_rules`, `claude_judge.ClaudeJudge`, `matchup.Matchup`, `matchup.Verdict`,
`evaluation.score`.
"""
