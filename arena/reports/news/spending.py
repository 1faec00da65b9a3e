"""What Claude has cost."""

import pandas as pd

from arena.db.connection import Connection
from memory.frames import read_frame


def spending_by_day(conn: Connection) -> pd.DataFrame:
    """day, calls, input_tokens, output_tokens and cost in dollars, latest day first; the lab's calls are included."""
    return read_frame(
        conn,
        """SELECT day, count(*) AS calls, coalesce(sum(input_tokens), 0) AS input_tokens,
                  coalesce(sum(output_tokens), 0) AS output_tokens, sum(cost) AS cost
           FROM spend GROUP BY day ORDER BY day DESC""",
    )
