"""The one engine, on arrays of agents by turns. `placing` lists its steps.

Public names: `board.Board`, `placing.decide`, `season.play`, `bankroll.Bankrolls`, `rails.OFFER_RAILS`,
`rails.STAKE_RAILS`, `reasons.REASONS`, `grading.grade_bets`, `controls.CONTROLS`.
"""
