"""Telling a doubleheader's games apart."""

# A column for a query whose `d` has a game_id: 1 or 2, and null for a game that stands alone.
DOUBLEHEADER_GAME = """
    (SELECT its.game_number FROM games its WHERE its.game_id = d.game_id AND (its.game_number > 1 OR EXISTS (
        SELECT FROM games other
        WHERE (other.game_date, other.home, other.away) = (its.game_date, its.home, its.away) AND other.game_number > 1
    ))) AS doubleheader_game"""
