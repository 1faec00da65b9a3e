"""What the inning markets ask of a line score. Without one every answer is null, so their bets stay open."""

import pandas as pd

# Five innings are complete once both clubs have batted in the fifth.
FEWER_THAN_FIVE_SQL = """g.is_shortened AND (
    SELECT away_by_inning[5] IS NULL OR home_by_inning[5] IS NULL FROM line_scores WHERE game_id = g.game_id)"""


def has_fewer_than_five(rows: pd.DataFrame) -> pd.Series:
    return rows.is_shortened & (rows.innings_batted < 5)


def runs_sql(side: str, innings: int) -> str:
    return f"(SELECT sum(runs) FROM line_scores, unnest({side}_by_inning[:{innings}]) runs WHERE game_id = g.game_id)"
