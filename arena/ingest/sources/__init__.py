"""The outside services: one HTTP door, a client for each service, and the steps that store what they say.

Each `sync_*` stores what it can, then returns a one-line summary or raises SourceError in the failing source's name.

Public names: `schedule.sync_schedule`, `prices.sync_prices`, `prices.PRICE_SOURCES`, `price_source.PriceSource`,
`box_scores.sync_box_scores`, `weather.sync_weather`, `rosters.sync_rosters`, `health.source_states`.
"""
