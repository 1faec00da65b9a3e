"""The owner's sentence is understood whole, or refused."""

from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.conditions import as_comparison, names_in
from memory.lessons.plain_words import can_all_hold, read_rule, segments_asked, split_condition
from memory.lessons.rule import Rule, UnclearRule
from memory.lessons.segments import describe, segments_of, sentence_of

ROAD, HOME = ("at_home", "=", 0), ("at_home", "=", 1)
DOG, FAVOURITE = ("win_chance", "<", 0.5), ("win_chance", ">", 0.5)
TIRED, NIGHT = ("own_bullpen_tired", ">=", 0.28), ("night", "=", 1)


def parts(clauses):
    return set(map(as_comparison, clauses))


@pytest.mark.parametrize(
    ("sentence", "action", "amount", "clauses"),
    [
        ("skip road underdogs with a tired bullpen", "skip", 0, {ROAD, DOG, TIRED}),
        ("  Don’t bet on away dogs with tired bullpens!\n", "skip", 0, {ROAD, DOG, TIRED}),
        ("Avoid underdogs on the road when their bullpen is overworked.", "skip", 0, {ROAD, DOG, TIRED}),
        ("Never back home favorites in night games", "skip", 0, {HOME, FAVOURITE, NIGHT}),
        ("no more long shots", "skip", 0, {("win_chance", "<=", 0.4)}),
        ("stop betting against the Red Sox in April", "skip", 0, {("opp_club", "=", 111), ("month", "=", 4)}),
        ("skip the New York Mets facing an ace", "skip", 0, {("own_club", "=", 121), ("opp_starter", "<=", 0.05)}),
        ("skip teams with a tired bullpen and a weak starter", "skip", 0, {TIRED, ("own_starter", ">=", 0.9)}),
        ("skip underdogs longer than +150", "skip", 0, {DOG, ("price", ">", 2.5)}),
        ("skip favourites shorter than −200", "skip", 0, {FAVOURITE, ("price", "<", 1.5)}),
        ("skip moneyline bets at odds of 2.75 or more", "skip", 0, {("price", ">=", 2.75)}),
        ("skip bets when the edge is under 3%", "skip", 0, {("edge", "<", 0.03)}),
        ("skip home teams when it's below 50 degrees", "skip", 0, {HOME, ("temperature", "<", 10)}),
        ("Halve the stake on home favourites", "trim", 0.5, {HOME, FAVOURITE}),
        ("cut stakes in half on road teams", "trim", 0.5, {ROAD}),
        ("trim road favourites by 30%", "trim", 0.3, {ROAD, FAVOURITE}),
        ("reduce the stake to 30% on road favourites", "trim", 0.7, {ROAD, FAVOURITE}),
        ("bet less on underdogs at night", "trim", 0.25, {DOG, NIGHT}),
        ("take more home underdogs", "threshold", -0.01, {HOME, DOG}),
        ("lower the edge threshold by 1.5 points for home dogs", "threshold", -0.015, {HOME, DOG}),
        ("raise the threshold for road teams by two points", "threshold", 0.02, {ROAD}),
    ],
)
def test_ordinary_phrasings_are_read_with_no_key(sentence, action, amount, clauses):
    rule = read_rule(sentence, "moneyline")
    assert (rule.action, rule.amount, parts(rule.condition)) == (action, amount, clauses)


@pytest.mark.parametrize(
    ("sentence", "clauses"),
    [
        ("skip unders when the wind is blowing out", {("over", "=", 0), ("wind_out", ">=", 10)}),
        ("skip the over when the total is over 9", {("over", "=", 1), ("total_line", ">", 9)}),
        ("skip totals under 7.5", {("total_line", "<", 7.5)}),
        ("avoid overs with the wind blowing in over 10 mph", {("over", "=", 1), ("wind_out", "<", -16.1)}),
        ("skip unders with tired bullpens", {("over", "=", 0), ("bullpens_tired", ">=", 0.25)}),
    ],
)
def test_over_and_under_are_told_from_comparisons(sentence, clauses):
    assert parts(read_rule(sentence, "total").condition) == clauses


@pytest.mark.parametrize(
    ("sentence", "said"),
    [
        ("", "Begin with what to do"),
        ("double the stake on favourites", "No lesson raises a stake"),
        ("fade the Yankees", "Begin with what to do"),
        ("don't skip underdogs", "Begin with what to do"),
        ("skip", "Name the kind of bet"),
        ("skip left-handed starters on the road", "Can't read 'left handed starters'"),
        ("skip underdogs not at home", "Can't read 'not'"),
        ("skip underdogs except at home", "Can't read 'except'"),
        ("skip road teams or underdogs", "Can't read 'or'"),
        ("skip bets against favourites", "Can't read 'against'"),
        ("skip teams playing the Yankees", "Can't read 'playing'"),
        ("skip games at the Rockies", "Can't read 'at'"),
        ("skip the Cubs with their opponent's bullpen tired", "opponent's"),
        ("skip Cubs games", "'on the Cubs' or 'against the Cubs'"),
        ("skip Chicago", "Can't read 'chicago'"),
        ("skip overs", "for a moneyline agent"),
        ("skip road teams and underdogs", "one kind of bet, or two"),
        ("skip bets against an ace and a strong bullpen", "one kind of bet, or two"),
        ("skip bets in April and in cold weather", "one kind of bet, or two"),
        ("skip underdogs in April and May", "No bet can meet"),
        ("skip favourites over -200", "read both ways"),
        ("skip underdogs at +150", "which side of the number"),
        ("skip games over 9", "what 9 measures"),
        ("skip games below 40 degrees", "Celsius or Fahrenheit"),
        ("skip underdogs by 20%", "does not fit"),
        ("trim underdogs by 150%", "out of bounds"),
        ("lower the threshold by 5 points for underdogs", "at most 2 points"),
        ("lower the threshold to 1% for underdogs", "does not fit"),
        ("skip underdogs'; DROP TABLE lessons; --", "Can't read"),
        ("skip " + "road " * 100, "over 300 characters"),
    ],
)
def test_what_is_unknown_ambiguous_or_out_of_bounds_is_refused_by_name(sentence, said):
    with pytest.raises(UnclearRule, match=said):
        read_rule(sentence, "moneyline")


@pytest.mark.parametrize("market", ["moneyline", "total"])
def test_every_sentence_that_the_miner_can_write_reads_back_as_its_rule(market):
    segments = [segment.condition for segment in segments_of(market)]
    for place, pair in enumerate([*combinations(segments, 1), *combinations(segments, 2)]):
        if len({names_in(part) for part in pair}) == len(pair):
            action, amount = [("skip", 0), ("trim", 0.5), ("threshold", -0.02)][place % 3]
            rule = Rule(condition=pair, action=action, amount=amount)
            assert read_rule(sentence_of(rule), market) == rule


WORDS = (
    "skip trim by 5% to -200 +150 1e999 9 . , over under total road and against the cubs ace below 50 °f edge".split()
)


@given(st.one_of(st.text(), st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join)), st.booleans())
def test_any_text_gives_a_rule_or_a_refusal(text, is_total):
    try:
        rule = read_rule(f"skip {text}", "total" if is_total else "moneyline")
    except UnclearRule as refusal:
        assert "\n" not in str(refusal)
    else:
        assert rule.action == "skip" and can_all_hold(rule.condition)


def test_a_search_takes_the_segments_that_it_names_unless_a_word_could_turn_them_round():
    assert (
        describe(segments_asked("injured road underdogs with a tired bullpen")[1])
        == "road underdogs with a tired bullpen"
    )
    assert segments_asked("underdogs without a tired bullpen") == (None, [])
    assert segments_asked("a pitcher who may give up home runs") == (None, [])
    assert segments_asked("overs or unders") == ("total", [])


def test_a_condition_may_follow_an_if_in_a_lesson_and_in_a_search():
    typed = "road teams IF opp_bullpen_tired_share > 0.5 and (price > 2.5 or move < -0.02)."
    meant = ["at_home = 0", "opp_bullpen_tired > 0.5", "price > 2.5 or move < -0.02"]
    words, condition = split_condition(f"skip {typed}")
    rule = read_rule(words, "moneyline", condition)
    assert list(rule.condition) == meant == segments_asked(typed)[1]
    assert sentence_of(rule) == (
        "Skip road teams where the opponent's share of tired relievers is above 50%, either where the price is longer "
        "than +150 or where the rise in its side's chance since the first price is below −2%."
    )
    assert segments_asked("underdogs if it rains")[1] == ["win_chance < 0.5"]
    with pytest.raises(UnclearRule, match="a total backs no club"):
        read_rule("skip", "total", "own_form < 0")
