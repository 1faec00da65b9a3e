import pytest

from arena.ingest.pitchers import find_pitcher


@pytest.mark.parametrize(
    ("written", "known"),
    [
        ("Jesus Luzardo", "Jesús Luzardo"),
        ("Lance McCullers Jr.", "Lance McCullers"),
        ("McCullers Jr., Lance", "Lance McCullers Jr."),
        ("JT Ginn", "J.T. Ginn"),
        ("S Cecconi", "Slade Cecconi"),
        ("SKUBAL", "Tarik Skubal"),
        ("Luis L. Ortiz", "Luis Ortiz"),
        ("Luis Garcia (HOU)", "Luis García"),
        ("Woods Richardson", "Simeon Woods Richardson"),
        ("S. Woods-Richardson", "Simeon Woods Richardson"),
        ("Matt Boyd", "Matthew Boyd"),
        ("Mike King", "Michael King"),
        ("Zach Wheeler", "Zack Wheeler"),
        ("Riley OBrien", "Riley O\N{RIGHT SINGLE QUOTATION MARK}Brien"),
    ],
)
def test_a_starter_is_found_however_a_book_writes_his_name(written, known):
    assert find_pitcher(written, {"him": known, "other": "Paul Skenes"}) == "him"


@pytest.mark.parametrize(
    ("written", "starters"),
    [
        ("Tyler Rogers", ["Trevor Rogers"]),
        ("Luis Castillo", ["Luis Garcia"]),
        ("Luis F. Ortiz", ["Luis L. Ortiz"]),
        ("Luis Garcia", ["Luis García", "Luis Garcia Jr."]),
        ("T Rogers", ["Trevor Rogers", "Tyler Rogers"]),
        ("Gray", ["Sonny Gray", "Jon Gray"]),
        ("Tarik", ["Tarik Skubal"]),
        ("", ["Tarik Skubal"]),
        ("Tarik Skubal", []),
    ],
)
def test_a_name_that_fits_no_starter_or_both_is_never_guessed(written, starters):
    assert find_pitcher(written, dict(enumerate(starters))) is None
