"""The demo: a simulated league with known true strengths, played through the real arena.

Public names: `league.simulate_league`, `store.store_league`, `play.play_demo`.
"""
