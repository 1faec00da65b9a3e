"""The command line. A command imports its work inside its function, so that `--help` is quick.

Public names: `main.main`.
"""
