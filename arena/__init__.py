"""The application: everything that touches the database, the network or the clock. docs/architecture.md maps it.

Public names: `context.open_arena`, `context.Arena`, `errors.ArenaError`, `notebook`, `demo`.
"""
