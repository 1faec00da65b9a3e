"""The built-in judge, on items written for these tests."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from news.judges.rules import judge_by_rules
from news.players.rosters import Player, Role, Rosters
from tests.news.notes import LAST_NIGHT, item, matchup

ROSTERS = [
    Player("Abel Marsh", "CHC", Role.REGULAR),
    Player("Nico Peña", "CHC", Role.REGULAR),
    Player("Tom Reed", "CHC", Role.FRINGE),
    Player("Luis Ortega", "CHC", Role.STARTER),
    Player("Sam Vogel", "CHC", Role.LATE_RELIEVER),
    Player("Cy Dunn", "CIN", Role.REGULAR),
    Player("Lee Frost", "CWS", Role.REGULAR),
]
NOTE = "Cubs' Abel Marsh: "
ARM = "Cubs' Luis Ortega: "

VETOES = [
    (ARM + "Scratched from start", "Ortega (illness) was scratched from Tuesday's scheduled start against the Reds."),
    (ARM + "Won't start Tuesday", "Ortega will not start Tuesday's game. The right-hander has a sore neck."),
    (ARM + "Start pushed back", "Ortega's next start has been pushed back from Tuesday to Thursday."),
    (ARM + "Pushed back to Thursday", "Ortega, who had been slated to start Tuesday, will pitch Thursday instead."),
    (ARM + "Having turn skipped", "The Cubs will skip Ortega's turn in the rotation Tuesday."),
    (ARM + "No longer starting Tuesday", ""),
    (ARM + "Start postponed Tuesday", "Ortega won't pitch Tuesday, as the game has been postponed due to rain."),
    (
        ARM + "Now starting Wednesday",
        "Ortega will start Wednesday after Tuesday's game against the Reds was postponed.",
    ),
    ("Cubs' Ed Pike: Gets spot start", "Pike will start Tuesday against the Reds after Luis Ortega was scratched."),
    ("Cubs' Ed Pike: Up to start", "Pike was recalled from Triple-A to start Tuesday. Luis Ortega was scratched."),
    ("Cubs' Ed Pike: Starting Tuesday", "Pike will start Tuesday. Luis Ortega was originally scheduled to start."),
    ("Cubs' Ed Pike: Gets the nod", "Pike will start Tuesday. Luis Ortega had been listed as Chicago's starter."),
    ("Cubs scratch ace Ortega with back tightness", ""),
    ("Cubs push Ortega's start back to Friday", ""),
    ("Reds-Cubs postponed; doubleheader set for Wednesday", ""),
    ("Tonight's game between the Reds and Cubs has been rained out", ""),
    ("Ortega (elbow) won't make his scheduled start Tuesday against the Reds, a beat writer reports.", ""),
]
TRIMS = [
    (NOTE + "Late scratch Tuesday", "Marsh was scratched from Tuesday's lineup due to a stomach bug."),
    (NOTE + "Scratched from lineup", ""),
    (NOTE + "Makes early exit", "Marsh was lifted from Monday's game with an apparent leg injury."),
    (NOTE + "Departs after collision", "Marsh went 1-for-2 before leaving Monday's game with a sore shoulder."),
    (NOTE + "Still sitting", "Marsh (wrist) remains out of the lineup for Tuesday's game against the Reds."),
    (NOTE + "Idle again Tuesday", "Marsh (back) isn't in the lineup Tuesday. He hopes to avoid the injured list."),
    (NOTE + "ListedLesson by oblique", "The Cubs placed Marsh on the 10-day injured list, retroactive to May 3."),
    (NOTE + "Needs surgery, goes on IL", "The Cubs placed Marsh on the 10-day injured list. He needs hand surgery."),
    (NOTE + "Steps away from team", "Chicago placed Marsh on the bereavement list Tuesday."),
    (NOTE + "Lands on concussion IL", "Marsh was placed on the 7-day concussion injured list Tuesday."),
    (NOTE + "Getting MRI", "Marsh will undergo an MRI on his left knee Tuesday."),
    (NOTE + "Hurts ankle Monday", "Marsh sprained his ankle in Monday's loss and is considered day-to-day."),
    (NOTE + "Begins ban", "Marsh will begin serving a three-game suspension Tuesday."),
    ("Cubs Place Abel Marsh On 10-Day Injured List", ""),
    ("Marsh (hamstring) to IL; Reed recalled from Triple-A", ""),
    ("Pena leaves game after being hit by pitch", ""),
    ("Cubs' Peña out again with sore heel", ""),
    ("Cubs closer Vogel hits IL with forearm strain", ""),
    ("Cubs win again, but Marsh exits with calf injury", ""),
    ("Cubs' Sam Vogel: ListedLesson", "Vogel was placed on the 15-day injured list Tuesday. He has nine saves."),
    (NOTE + "Exits early Monday", ""),
    (NOTE + "Lifted in fifth", "Marsh was removed from Monday's game in the fifth inning. He was seen limping."),
    (NOTE + "Nursing bruise", "Marsh bruised his hand Monday. He was hit by a pitch from Reds starter Joe Bell."),
    ("Marsh to open season on IL", ""),
    (NOTE + "Out for opener", "Marsh (oblique) will begin the regular season on the 10-day injured list."),
    ("Cubs OF Marsh has broken toe", ""),
    ("Marsh (thumb) is not in the starting lineup for Tuesday's game against the Reds.", ""),
]
SILENCES = [
    (NOTE + "Getting Tuesday off", "Marsh is out of the lineup for Tuesday's game. He tweaked his swing last week."),
    (NOTE + "Not starting Tuesday", ""),
    (NOTE + "Exits as precaution", "Marsh left Monday's game with a tight hamstring. The move was precautionary."),
    (NOTE + "Ejected Monday", "Marsh exited Monday's game when he was ejected for arguing that he was hit by a pitch."),
    (NOTE + "Homers Monday", "Marsh went 2-for-4 with a homer Monday after being scratched with a sore wrist Sunday."),
    (NOTE + "Back from IL", "The Cubs activated Marsh (oblique) from the 10-day injured list Tuesday."),
    (NOTE + "Back from paternity list", "Marsh was reinstated from the paternity list Tuesday."),
    (NOTE + "Shifted to 60-day IL", "The Cubs transferred Marsh (knee) to the 60-day injured list."),
    (NOTE + "Suffers setback", "Marsh (calf) was pulled from his rehab assignment with renewed soreness."),
    (NOTE + "Taking swings", "Marsh, who is dealing with a sore wrist and opened the season on the IL, hit Monday."),
    ("Marsh won't open season on IL", ""),
    (NOTE + "Avoids IL", "Marsh (hand) won't need a trip to the injured list."),
    (NOTE + "Moved back to leadoff", "Marsh will bat leadoff Tuesday."),
    (NOTE + "Suspended, will appeal", "Marsh is appealing a two-game suspension."),
    ("Cubs' Tom Reed: Lands on IL", "Reed was placed on the 10-day injured list. The backup catcher hurt his thumb."),
    ("Cubs' Al Kidd: Out at Double-A", "Kidd was placed on the 7-day injured list with a sore wrist."),
    (ARM + "Leaves start early", "Ortega was removed from Monday's start with shoulder soreness."),
    (ARM + "Hurt by long ball", "Ortega (2-3) took the loss Monday, allowing five runs."),
    (ARM + "Wins Monday", "Ortega (3-1) earned the win Monday after Sunday's game was postponed."),
    (ARM + "Starting Tuesday", "Ortega will start Tuesday after Monday's game was postponed."),
    (ARM + "Following opener", "Ortega won't start Tuesday, but will pitch behind an opener."),
    (ARM + "Return pushed back", "Ortega's next rehab start was pushed back to Friday."),
    ("Cubs' Ed Pike: Starting Tuesday", "Pike will start Tuesday. That was likely when he had his start skipped."),
    ("Cubs manager pushes back on talk of a six-man rotation", ""),
    ("White Sox's Lee Frost: Scratched Tuesday", "Frost was scratched from Chicago's lineup with a sore wrist."),
    ("Frost (wrist) is out of the lineup for Tuesday's game against the Cubs.", ""),
    ("Mets-Phillies game postponed by rain", ""),
    ("Cubs vs. Reds picks: injuries, odds and best bets", ""),
    ("Cubs drop the opener", "Marsh and the Cubs suffered a rout at the hands of the Reds on Monday."),
    ("Injuries pile up as Cubs suffer another loss", ""),
    (ARM + "Sits atop the league", "Ortega did not pitch Monday."),
    (ARM + "Sidelined by sore elbow", ""),
    (NOTE + "Scratched for load management", ""),
    ("Cubs scratch out a win in the ninth", ""),
    ("Marsh leaves eyes on stalks with leaping catch", ""),
    ("Cubs' Al Kidd: Steps away", "Kidd was placed on the paternity list Tuesday. He pitched two innings Monday."),
]


def said(items, game=None, rosters=ROSTERS):
    signal = judge_by_rules(game or matchup(), items, Rosters(rosters)).signal
    return signal.action, signal.hurts, signal.multiplier


@pytest.mark.parametrize(("action", "notes"), [("veto", VETOES), ("reduce", TRIMS), ("silent", SILENCES)])
def test_each_kind_of_item_gets_the_guides_answer(action, notes):
    assert [note for note in notes if said([item(*note)])[0] != action] == []


def test_a_hitter_costs_more_than_a_reliever_and_no_number_of_them_more_than_a_quarter():
    marsh, pena = item("Marsh exits with a sore heel"), item("Peña lands on injured list")
    assert said([marsh]) == ("reduce", "home", 0.85)
    assert said([item("Vogel placed on 15-day IL")]) == ("reduce", "home", 0.9)
    assert said([marsh, pena]) == ("reduce", "home", 0.75)
    assert said([marsh, item("Reds' Dunn scratched with a sore wrist")]) == ("reduce", "both", 0.85)


def test_three_reports_of_one_injury_trim_once():
    reports = [item(NOTE + "Exits with injury"), item("Marsh leaves game hurt"), item("Cubs put Marsh on IL", hours=1)]
    assert said(reports) == ("reduce", "home", 0.85)


def test_a_postponement_hurts_both_and_a_scratched_starter_only_his_club():
    assert said([item("Reds-Cubs postponed")]) == ("veto", "both", 0)
    assert said([item(*VETOES[0])], matchup("CIN", "CHC")) == ("veto", "away", 0)


def test_a_later_item_takes_back_an_earlier_one():
    hurt, back = item(NOTE + "Exits with injury", hours=-10), item(NOTE + "Back in lineup")
    assert said([back, hurt])[0] == "silent"
    assert said([item(NOTE + "Back in lineup", hours=-12), hurt])[0] == "reduce"


def test_what_the_model_knows_already_is_no_news():
    starter, hitter = item(*VETOES[0]), item(*TRIMS[0])
    assert said([starter], matchup(starter="Luis Ortega"))[0] == "veto"
    assert said([starter], matchup(starter="Ed Pike"))[0] == "silent"
    assert said([hitter], matchup(lineup=("Abel Marsh", "Nico Peña")))[0] == "reduce"
    assert said([hitter], matchup(lineup=("Tom Reed", "Nico Peña")))[0] == "silent"
    assert said([item(NOTE + "Exits with injury", hours=-30)])[0] == "silent"


def test_a_start_is_vetoed_on_the_day_that_the_item_names():
    assert said([item(ARM + "Scratched from Wednesday's start")])[0] == "silent"
    assert said([item(ARM + "Scratched from Tuesday's start", hours=-40)])[0] == "veto"


def test_yesterdays_rainout_does_not_veto_its_make_up():
    rained_out = matchup(last_was_postponed=True, last_played_at=LAST_NIGHT.replace(day=3))
    assert said([item("Reds-Cubs postponed", hours=-16)], rained_out)[0] == "silent"


def test_box_scores_tell_a_starter_or_a_backup_from_a_regular():
    assert said([item("Cubs place Ortega on injured list")])[0] == "silent"
    assert said([item("Cubs place Ortega on injured list")], matchup(starter="Luis Ortega"))[0] == "veto"
    assert said([item("Cubs place Reed on injured list")])[0] == "silent"
    move = "Chicago Cubs placed RHP {} on the 15-day injured list. Right elbow inflammation."
    assert [said([item(move.format(name))])[0] for name in ("Sam Vogel", "Al Kidd")] == ["reduce", "silent"]


def test_a_surname_that_two_clubs_share_is_not_guessed():
    twins = [*ROSTERS, Player("Ben Marsh", "PHI", Role.REGULAR)]
    assert said([item("Marsh placed on injured list")], rosters=twins)[0] == "silent"
    assert said([item("Cubs' Marsh placed on injured list")], rosters=twins)[0] == "reduce"


def test_a_pitchers_injury_is_not_charged_to_a_hitter_of_his_name_nor_the_reverse():
    both = [*ROSTERS, Player("Abel Marsh", "CIN", Role.LATE_RELIEVER)]
    arm, bat = (item(f"Abel Marsh placed on {days}-day injured list") for days in (15, 10))
    assert said([arm])[0] == "silent"
    assert said([arm], rosters=both) == ("reduce", "away", 0.9)
    assert said([bat], rosters=both) == ("reduce", "home", 0.85)


PIECES = [word for note in VETOES + TRIMS + SILENCES for word in " ".join(note).split()]
prose = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=25).map(" ".join)


@given(prose, prose)
def test_any_text_gets_a_verdict_that_cites_its_item_if_it_speaks(title, summary):
    verdict = judge_by_rules(matchup(), [item(title, summary)], Rosters(ROSTERS))
    assert verdict.cited == (() if verdict.signal.action == "silent" else (1,))
