"""What the news filter said, what that was worth, and what it cost.

Public names: `summary.news_report`, `judgements.judgements`, `search.search_news`, `spending.spending_by_day`.
"""
