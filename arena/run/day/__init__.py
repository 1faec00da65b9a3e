"""The live day. Start at `tick`, then read `decision_round`.

Public names: `tick.tick`, `tick.next_job`, `slate.play_slate`, `decision_round.decide_round`, `jobs.Job`,
`alerts.alerts`, `hand_picks.place_picks`.
"""
