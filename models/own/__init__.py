"""The user's own forecasters, given the shape of the built-in ones.

Public names: `python.from_python`, `imported.from_imports`.
"""
