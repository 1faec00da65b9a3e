"""Small files in the publishers' layouts, about a made-up week of April 2019."""

import io

import openpyxl

from arena.ingest.files.importer import import_files
from arena.ingest.files.odds.header import parse_renames
from arena.ingest.files.odds.reader import OddsOptions
from arena.ingest.files.packing import File

GAMEINFO = """\
gid,visteam,hometeam,site,date,number,starttime,daynight,innings,timeofgame,sky,temp,winddir,windspeed,suspend,gametype,vruns,hruns
CHN201904050,SLN,CHN,CHI11,20190405,0,1:20PM,day,,180,sunny,50,tocf,10,,regular,2,5
SFN201904050,LAN,SFN,SFO03,20190405,0,7:15PM,night,,170,cloudy,0,unknown,-1,,regular,4,3
SFN201904060,LAN,SFN,SFO03,20190406,0,6:05PM,night,,170,cloudy,59,fromcf,5,,regular,0,1
NYA201904061,BOS,NYA,NYC21,20190406,1,1:05PM,day,,145,sunny,68,ltor,8,,regular,7,1
NYA201904062,BOS,NYA,NYC21,20190406,2,3:33AM,day,,150,sunny,68,ltor,8,,regular,3,6
TBA201904130,TOR,TBA,STP01,20190413,0,6:10PM,night,,190,dome,72,unknown,0,20190601,regular,8,9
CHN201905040,SLN,CHN,CHI11,20190504,0,3:05PM,day,,180,sunny,55,tolf,4,,regular,1,0
"""
CUBS, GIANTS, GIANTS_NEXT_DAY = "2019-04-05-STL-CHC-1", "2019-04-05-LAD-SF-1", "2019-04-06-LAD-SF-1"
OPENER, NIGHTCAP, RAYS = "2019-04-06-BOS-NYY-1", "2019-04-06-BOS-NYY-2", "2019-04-13-TOR-TB-1"

PITCHING = """\
gid,id,team,p_seq,stattype,p_ipouts,p_bfp,p_h,p_d,p_t,p_hr,p_r,p_er,p_w,p_iw,p_k,p_hbp,p_wp,save
CHN201904050,awaya001,SLN,1,value,24,36,9,2,1,3,5,4,6,0,7,1,2,
CHN201904050,awaya001,SLN,1,official,24,36,9,2,1,3,5,5,6,0,7,1,2,
CHN201904050,homea001,CHN,1,value,21,27,5,1,0,1,2,2,1,0,8,0,0,
CHN201904050,homeb001,CHN,2,value,6,6,0,0,0,0,0,0,0,0,2,0,0,1
SFN201904050,awayb001,LAN,1,value,18,24,5,1,0,1,3,3,1,0,8,0,0,
SFN201904050,homec001,SFN,1,value,21,28,6,1,0,1,4,4,1,0,8,0,0,
"""
BATTING = (
    "gid,id,team,b_lp,b_seq,b_pa,b_ab,b_h,b_d,b_t,b_hr,b_w,b_iw,b_hbp,b_k,b_sf,b_sb,b_cs,b_gdp\n"
    + "".join(
        f"CHN201904050,{club.lower()}{slot},{club},{slot},1,5,4,2,1,0,1,1,0,0,2,0,1,0,0\n"
        for club in ("SLN", "CHN")
        for slot in range(9, 0, -1)
    )
    + "CHN201904050,pinch001,CHN,9,2,1,1,0,0,0,0,0,0,0,1,0,0,0,0\n"
    + "CHN201904050,homeb001,CHN,,,0,0,0,0,0,0,0,0,0,0,0,0,0,0\n"
)
TEAMSTATS = """\
gid,team,inn1,inn2,inn3,inn4,inn5,inn6,inn7,inn8,inn9
CHN201904050,SLN,1,0,0,0,0,0,0,0,1
CHN201904050,CHN,0,0,3,0,1,1,0,0,
"""
REGISTER = """\
key_person,key_mlbam,key_retro,name_last,name_first,birth_year,birth_month,birth_day,mlb_played_last
0a,101,homea001,Peña,José,1990,6,12,2019
0b,102,,Rookie,Rex,2003,,,2026
0c,103,,Minors,Max,1999,1,1,
0d,,awaya001,Old,Otto,1988,2,3,2019
"""
ARCHIVE_HEADER = ["Date", "Rot", "VH", "Team", "Pitcher", "1st", "Final", "Open", "Close"]
ARCHIVE_HEADER += ["Run Line", None, "Open OU", None, "Close OU", None]
ARCHIVE = [
    ARCHIVE_HEADER,
    [405, 901, "V", "STL", "AAWAY-R", 0, 2, 120, 150, 1.5, -140, "8½", -110, 9, 100],
    [405, 902, "H", "CUB", "AHOME-L", "x", 5, -140, -160, -1.5, 120, "8½", -110, 9, -125],
]
# What ARCHIVE says, as `quotes` gives it.
MONEYLINE = {(CUBS, "archive", "moneyline", "late"): (None, 1.62, 2.5)}
CLOSES = MONEYLINE | {
    (CUBS, "archive", "run_line", "late"): (-1.5, 2.2, 1.71),
    (CUBS, "archive", "total", "late"): (9, 2.0, 1.8),
}
OPENS = {
    (CUBS, "archive", "moneyline", "morning"): (None, 1.71, 2.2),
    (CUBS, "archive", "total", "morning"): (8.5, 1.91, 1.91),
}
ODDS = """\
Date,Away,Home,Away ML,Home ML
2019-04-05,Cardinals,Cubs,+150,-160
2019-04-13,Blue Jays,Rays,+100,-125
"""


def game_log_line(day, number, away, home, runs, outs, light="N", completion="", played=10):
    fields = [""] * 161
    fields[:11] = [day, number, "Fri", away, "AL", played, home, "AL", played, *runs]
    fields[12], fields[13], fields[43], fields[71] = light, completion, *outs
    return ",".join(f'"{field}"' if isinstance(field, str) else str(field) for field in fields) + "\r\n"


def workbook(merged=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    saved = io.BytesIO()
    book.save(saved)
    return saved.getvalue()


def read(arena, content, name="odds.csv", renames=(), **options):
    """Import one file, and give the report on what was read of it."""
    file = File.of(name, content.encode() if isinstance(content, str) else content)
    return import_files(arena, [file], OddsOptions(parse_renames(list(renames)), **options))[0]


def quotes(conn):
    """Each stored quote's line and prices, to the cent, by game, book, market and stamp."""
    rows = conn.execute("SELECT game_id, book, market, stamp, line, first_price, second_price FROM quotes")
    return {row[:4]: (row[4], round(row[5], 2), round(row[6], 2)) for row in rows}


def reasons(report):
    return {aside.reason: aside.count for aside in report.set_aside}


def everything(conn):
    """Every row of history, with the transaction that last wrote it."""
    tables = "games players pitching_lines batting_lines starters lineups weather quotes".split()
    return {table: sorted(conn.execute(f"SELECT xmin::text, t::text FROM {table} t")) for table in tables}
