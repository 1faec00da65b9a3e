"""The words in which baseball writers report an absence. They are matched against lower-case text without accents."""

import re

WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
LIST = r"(?:(?:injured|disabled|paternity|bereavement|emergency|restricted) list|\bil\b|\w+(?:ty|nt|ive) leave)"
NOT = r"(?:(?<!did )\bnot|\b(?:wo|is|ca)n't|no longer|unable to|unlikely to)"
BODY = (
    "(?:hamstring|oblique|quad|calf|groin|wrist|ankle|knee|shoulder|elbow|thumb|finger|toe|hip|neck|forearm|rib|heel"
    "|foot|hand|leg|thigh|shin|bicep|tricep|lat|abdomen|adductor|achilles|glute|head|face|eye|arm|back|side|body)"
)


def _any(*phrases: str) -> re.Pattern[str]:
    """Any of the phrases, from the start of a word."""
    return re.compile(rf"(?<!\w)(?:{'|'.join(phrases)})")


HURT = _any(
    r"injur|hurts?\b(?! by)|sore|tightness|strain|sprain|discomfort|inflam|irritat|contusion|bruis|fractur|spasm|torn",
    r"stiff|ill(?:ness)?\b|sick|flu\b|virus|stomach|migraine|dizz|concuss|pain\b|ail(?:ment|ing)|tweak|dislocat|limp",
    r"blister|lacerat|swell|cramp|x-ray|mri\b|imaging|trainer|colli[ds]|hbp|hit.by|plunk|day.to.day|undisclosed",
    r"(?:remains|still) (?:out|sidelined)\b(?! of)|personal (?:reason|matter)|family (?:matter|emergency)",
    # A part of the body counts only where it is somebody's: "at the hands of" and "back in town" are no injuries.
    rf"(?:left|right|his|tight|broken|lower|upper|off)[ -]{BODY}s?\b(?!-)|\({BODY}\w*[)/]|{BODY} (?:issue|problem)",
    # A player note is given such a headline, and no text, only when he is hurt.
    r"^(?:exits|leaves|departs|makes early exit)[\w ']*\. $",
)
POSTPONED = _any(r"postpon|(?:rain|snow|wash)(?:ed|es)?.?out|called off|game .{0,40}(?:in doubt|in jeopardy|cancel)")
SCRATCHED = _any(r"scratch(?:ed|es)?\b(?! (?:across|out|together))|(?:removed|pulled) from .{0,30}lineup")
LISTED = _any(
    rf"(?:plac|put|land|go|went|open|begin|start)(?:e|s|es|ed|t?ing)? .{{0,70}}?\bon .{{0,25}}?{LIST}",
    rf"(?:to|hit(?:s|ting)?|(?:bound|headed) for|(?:need|require)s?) (?:the |an? )?(?:\d+-day )?{LIST}",
    r"away from (?:the )?(?:team|club)|suspended .{0,30}games|(?:serv|begin).{0,25}suspension",
)
START_MOVED = _any(
    r"(?:start|turn|outing)\b.{0,40}\b(?:skipped|pushed|bumped|moved back)|(?:pushed|bumped) (?:back )?to \w+day",
    r"(?:skip|push|miss)\w* (?:\S+ ){0,3}(?:\w+'s|his|a|next|scheduled) (?:start|turn)\b|start .{0,60}instead of",
    r"(?:initially|originally|had been) .{0,20}(?:as .{0,25}(?:starter|pitcher)|to (?:start|pitch))",
)
NOT_STARTING = _any(rf"{NOT} (?:be |\w+ to )*(?:(?:start|pitch)(?:ing)?\b|take the (?:mound|hill|ball)|make his)")
OUT = _any(
    rf"(?:{NOT} .{{0,9}}in|out of|absent from) .{{0,35}}lineup|{NOT} (?:be )?(?:play|available|ready)|unavailable",
    r"(?:remains?|still|is|ruled|held|be) out\b|out (?:again|with|for \w+day|\w+day)|sidelined|sit(?:s|ting)?\b",
)
AILING = _any(
    r"exit|depart|leav(?:e|es|ing)\b|left (?:\w+'s|the|game|during|in|after|early|with|due)|removed|lifted|pulled",
    r"(?:forced|knocked|taken) out|(?:carted|helped) off|day.to.day|questionable|diagnosed|battling|nursing|dealing",
    r"mri\b|imaging|suffer|sustain|tweak|aggravat|injures|(?:hurt|sprain|strain|bruis)\w* (?:his|left|right|after)",
    r"(?:for|get\w*|undergo\w*) x-ray|hop(?:eful|es|ing) .{0,30}play|has (?:a )?(?:fractur|broken|torn)",
    rf"miss (?:\S+ ){{0,3}}(?:time|games?|days|weeks)|{LIST} (?:stint|trip|move)",
)
CLEARED = _any(
    r"back in (?:\S+ ){0,2}(?:lineup|action)|rejoin|(?<!from )return(?:s|ed|ing)\b|(?:good|ready) to go|cleared to",
    rf"activat|reinstat|(?:off|from) (?:the )?(?:\d+-day )?{LIST}|is (?:starting|batting|in the)|pinch-hits",
    r"(?:stay|remain)\w* in (?:the )?game|bulk.(?:relie|inning)|(?:behind|follow\w*) (?:an |the )?open(?:er|ing p)",
)

# What makes a report no news. The first two are looked for just before its words.
DENIED = re.compile(rf"(?:{NOT}|avoid\w*) (?:\S+ ){{0,3}}$|\b(?:could|may|might) (?:be )?$")
LOOKING_BACK = re.compile(r"\b(?:after|following|since|despite|when) (?:\S+ ){0,5}$")
NO_WORRY = _any(
    rf"precaution|{NOT} (?:\w+ ){{0,4}}(?:serious|concern|worried)|nothing serious|(?:is|he's|be|feel\w*) (?:fine|ok)",
    r"cramp|eject|(?:expect\w*|should) (?:to )?(?:play|be back|be in the lineup|be available|return to the lineup)",
)
MINOR_LEAGUES = _any(
    r"(?<!from )(?:triple|double|high|single|low)-a\b|minor.league|minors|prospect|spring (?:training|game)",
    r"(?:7|seven)-day (?!concussion)",
)
AWAY_OR_ROUTINE = _any(
    r"load.management|maintenance|day off|traded",
    r"rehab|setback|60-day|transfer|throwing program|bullpen session|live (?:batting|bp)|simulated|shut down|resum",
    r"play\w* catch|ramp|recover|baseball activities|eligible|timetable|timeline|surgery|months|healing|season-ending",
    r"(?:rest|remainder) of the season|until (?:\w+[- ])?(?:may|june|july|august|sept)|releas|for assignment|appeal",
    rf"(?:is|remains?|still|been|stay|(?:open|start)ed the season) on (?:the )?(?:\d+-day )?{LIST}|sign(?:s|ed)\b",
)
BOX_SCORE = _any(r"went \d-for-\d|\(\d+-\d+\)|no-decision|(?:allow(?:ed|ing)|gave up|tossed|struck out) ")

# What a player does.
HITTER = _any(r"lineup|starting nine|10-day|\d-for-\d|at-bat|the (?:shortstop|\w+ baseman|catcher|\w+ ?fielder)")
PITCHER = _any(r"15-day|[rl]hp\b|righty|lefty|southpaw|pitche[rd]|reliever|\w+-hander|velocity|mound|comebacker|era\b")
STARTER = _any(r"rotation|ace\b|start(?:er\b|ing pitcher)|(?:his|\w+day's|next|scheduled|from|leaves|exits) start\b")
LATE_RELIEVER = _any(r"closer\b(?! to)|set-?up|high.leverage|saves?\b|holds\b")
