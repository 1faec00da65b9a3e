"""Articles, as feeds and files give them and as they are stored.

Public names: `articles.Article`, `feeds.read_feed`, `article_files.read_articles`, `stories.store_articles`.
"""
