"""The Streamlit pages. They read reports and call the arena; they compute nothing.

Streamlit puts this folder on the import path, so no module directly in it may share a name with another package.

Public names: `frame.SCREENS`, `visit.Visit`, `markup`.
"""
