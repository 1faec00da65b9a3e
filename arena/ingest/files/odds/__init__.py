"""One reader for odds files of any usual layout. `reader.import_odds` lists its steps.

Public names: `reader.import_odds`, `reader.OddsOptions`, `schedule.Schedule`.
"""
