"""Which player and club a name in the news means.

Public names: `names.people_named`, `names.clubs_named`, `rosters.Rosters`, `roles.Roles`.
"""
