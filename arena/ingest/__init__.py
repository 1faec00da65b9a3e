"""Everything that brings facts in: live sources, downloads of history, people's files and the news.

Public names: `sources`, `downloads`, `files`, `articles.pull_news`, `feeds.poll_feeds`, `rehearsal.check_clock`.
"""
