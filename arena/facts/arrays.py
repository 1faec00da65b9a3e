"""Long lists of ids as query parameters."""

from collections.abc import Iterable


def text_array(texts: Iterable[str]) -> str:
    """For `= ANY(%s)`. psycopg would write the same of a list, at several times the cost."""
    return "{" + ",".join(['"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"' for text in texts]) + "}"
