"""Reading people's files: history, player ids, odds, props, forecasts and news.

Public names: `importer.import_paths`, `report.Report`, `records`.
"""
