"""The arena over the Model Context Protocol: observe it, direct it, or join it.

Public names: `server.build_server`, `over_http.League`.
"""
