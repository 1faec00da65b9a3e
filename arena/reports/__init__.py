"""What the log means, and whether it is right: all that the commands and the pages show.

Public names: `standings`, `audit`, `news`, `slate`, `agent`, `decision`, `curves`, `forecasts`, `lesson_log`,
`activity`, `prices`.
"""
