"""Running people's Python strategies, each in a process of its own.

Public names: `answers.ask_strategy`, `code.code_digest`.
"""
