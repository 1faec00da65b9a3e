"""Postgres: the embedded server, connections, migrations, views and backups.

Public names: `connection.open_database`, `migrate.migrate`, `backup.backup`, `backup.restore`, `reader.run_query`,
`locks.alone`, `season_sums.sum_seasons`.
"""
