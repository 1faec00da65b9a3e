"""The model's scores, the hunt for lookahead, and what features cost."""

from arena.db.connection import connect
from benchmarks.harness import DATA, backtested, measure, show

PEER = ("--against", DATA / "peers/fivethirtyeight.csv")
SCORED = [
    ("2012-2019",),
    ("2012-2019", "--window", "late"),
    ("2016-2019", *PEER),
    ("2021",),
    ("2021", *PEER),
    ("2025",),
]


def main() -> None:
    with backtested() as url:
        measure(url, "import", DATA / "odds-other/consensus-2025.xlsx")
        with connect(url) as conn:
            conn.execute("DELETE FROM cache")
        print("Features of 2008-2025, built and written:", measure(url, "features", "--seasons", "2008-2025", "--csv"))
        for arguments in SCORED:
            show(url, "model", "eval", "--seasons", *arguments)
        show(url, "audit", "lookahead", "--seasons", "2012-2019")


if __name__ == "__main__":
    main()
