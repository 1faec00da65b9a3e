"""Who plays: the roster file's agents, those entered since, and pauses.

Public names: `entrants.current_roster`, `entrants.find_agent`, `entrants.enter`, `pauses.paused`,
`invites.invite`, `invites.holder`.
"""
