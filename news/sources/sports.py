"""Which sport an item is about. The Giants, Cardinals and Rangers play more than one."""

import re
from typing import Literal
from urllib.parse import unquote

from features.clubs import CLUBS
from news.players.names import clubs_named
from news.wording import unaccented

Sport = Literal["baseball", "unsure", "other"]

# Nicknames that other sports' clubs, wildlife or monarchs answer to as well.
SHARED_NICKNAMES = {"SF", "STL", "TEX", "DET", "CIN", "KC", "PIT", "ATH"}

BASEBALL_ADDRESS = re.compile(r"mlb|baseball|fangraphs", re.I)
OTHER_ADDRESS = re.compile(
    r"[/.](?:nfl|w?nba|nhl|ncaa[fb]|(?:college-)?(?:foot|basket)ball|soccer|hockey|rugby[\w-]*|cricket|tennis|golf"
    r"|motogp|f1|formula-?1)[/.]",
    re.I,
)
BASEBALL = re.compile(
    r"\b(?:MLB|IL|RBI|ERA|[RL]HP|HRs?|HBP|DH|(?:Triple|Double|High|Single)-A|Tommy John|Cy Young|World Series"
    rf"|{'|'.join(re.escape(club.name) for club in CLUBS.values() if club.name != club.nickname)}"
    r"|(?i:baseball|innings?|pitch(?:ers?|ing|ed|es)|by a? ?pitch|injured list|bullpen|homer(?:s|ed)?|home runs?"
    r"|shortstop|catcher|outfield(?:er)?|infield(?:er)?|baseman|reliever|strikeouts?|at-bats?|batting|slugger"
    r"|no-hitter|doubleheader|rained out|rainout|spring training"
    r"|minor[- ]league|(?:right|left)-hander|southpaw|\d-for-\d|mound))\b"
)
OTHER = re.compile(
    r"\b(?:NFL|NBA|WNBA|NHL|MLS|NCAA|QBs?|RB|WR|TE|OG|OT|OL|DL|DT|LB|CB|HC|FC|PUP|MotoGP|Week \d+|Super Bowl"
    r"|Pro Bowl|Stanley Cup|World Cup|(?:Premier|Champions|Europa) League|Premiership|Scottish|Celtic|Ibrox"
    r"|(?:New York|NY) (?:Giants|Rangers)|Arizona Cardinals|Queens Park|(?:LSU|Clemson|Auburn|Memphis) Tigers"
    r"|49ers|Bengals|Broncos|Browns|Buccaneers|Chargers|Chiefs|Colts|Commanders|Cowboys|Dolphins|Eagles|Falcons"
    r"|Jaguars|Jets|Packers|Panthers|Raiders|Rams|Ravens|Seahawks|Steelers|Texans|Titans|Vikings|Lakers|Knicks"
    r"|Celtics|Spurs|Islanders|Bruins|Flyers|Penguins|Liverpool|Arsenal"
    r"|(?i:football|soccer|hockey|basketball|rugby|cricket|quarterbacks?|touchdowns?|linebackers?|cornerbacks?"
    r"|running back|(?:wide )?receivers?|tight end|line?man|(?:offensive|defensive) (?:line|tackle|end|coordinator)"
    r"|edge rusher|head coach|injured reserve|training camp|preseason game|\d+ yards|\d+-on-\d+|goalie|goalkeeper"
    r"|goaltender|defenseman|striker|midfielder|winger|power play|(?:upper|lower)-body injury|wickets?))\b"
)


def sport_of(title: str, summary: str, url: str) -> Sport:
    """The address decides where it names a sport; otherwise the words do, if they lean one way."""
    address = unquote(url).partition("?")[0]
    if OTHER_ADDRESS.search(address):
        return "other"
    # A slug may name anything, as in "nfl-star-throws-first-pitch-at-mlb-game".
    if BASEBALL_ADDRESS.search(address.rstrip("/").rpartition("/")[0]):
        return "baseball"
    text = unaccented(f"{title} {summary}")
    clubs = {mention.club for mention in clubs_named(text) if mention.by_nickname}
    # Two of the nicknames together are baseball's, unless they are the two that meet in the NFL.
    is_a_meeting = len(clubs) > 1 and clubs != {"SF", "STL"}
    baseball = len(set(BASEBALL.findall(text))) + len(clubs - SHARED_NICKNAMES) + is_a_meeting
    other = len(set(OTHER.findall(text)))
    return "baseball" if baseball > other else "other" if other else "unsure"
