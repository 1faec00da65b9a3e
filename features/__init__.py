"""Clubs, parks, and pre-game inputs from tables of facts. No database, network, clock or price.

Public names: `build.build_features`, `catalogue.FEATURES`, `facts.Facts`, `clubs.CLUBS`, `parks.PARKS`.
"""
