"""The user's own forecasters, given the shape of the built-in ones.

Public names: `process.in_its_process`, `process.loaded_afresh`, `imported.from_imports`.
"""
