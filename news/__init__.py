"""The news filter: articles, the embedder, retrieval, the judges, and the Claude client with its spending cap.

Public names: `sources`, `players`, `retrieval`, `judges`, `claude.Claude`, `embedder.load_embedder`.
"""
