"""Reading a table of somebody's own, about games, clubs or players.

Public names: `reader.read_my_file`, `importer.read_table_to_import`.
"""
