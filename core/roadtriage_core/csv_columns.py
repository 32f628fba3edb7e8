"""The words that people use in tables: for columns, for classes of damage and for statuses."""

import re
import unicodedata

from roadtriage_core.damage import Damage

# Letters and digits only, in lower case. Where a table has several, the earliest here wins.
HEADINGS = {
    "lat": "lat latitude gpslat gpslatitude decimallatitude latdd latdeg latitud",
    "lon": "lon longitude long lng gpslon gpslong gpslng gpslongitude decimallongitude londd longdd londeg longitud",
    "id": "id reportid requestid servicerequestid servicerequestnumber srnumber caseid casenumber uniquekey",
    "created": "created createdat createddate creationdate datecreated srcreatedate requesteddatetime takenat "
    "reported reportedat datereported opened timestamp datetime date",
    "time": "time",
    "closed": "closed closedat closeddate dateclosed completed completedat completeddate completiondate",
    "status": "status requeststatus casestatus",
    "class": "class damageclass damagetype damage defectclass defecttype defect",
    "category": "category type requesttype srtype servicename",
    "photo": "photo photopath photofile image imagepath imagefile picture filename filepath",
    "accuracy": "accuracy accuracym gpsaccuracy horizontalaccuracy",
}
_COLUMN_OF = {name: column for column, names in HEADINGS.items() for name in names.split()}

# The first that is found wins. D00 to D40 are the codes of the RDD data sets.
_CLASS_PATTERNS = {
    Damage.POTHOLE: r"pothole|^d40$",
    Damage.ALLIGATOR_CRACK: r"al+igator|crocodile|fatiguecrack|^d20$",
    Damage.TRANSVERSE_CRACK: r"transvers|lateralcrack|^d10$",
    Damage.LONGITUDINAL_CRACK: r"longitudinal|^d00$|^(single|linear|road)?crack(s|ing)?$",
    Damage.CONCRETE_CRACK: r"concretecrack",
}
_CLOSED_STATUS = re.compile(r"(request|case|job|work|repair)?(closed|complete|resolved|fixed|repaired|done|cancel+ed)")
_OPEN_STATUS = re.compile(r"(re)?open")
_TICKS = ("true", "yes", "y", "x", "1")
_PLACEHOLDER_DATE = re.compile(r"^[^1-9]*$|(?<!\d)(?<!:\d\d\.)(0001|1753|1899|1900|1970|9999)(?!\d)")


def find_columns(cells: list[str]) -> dict[str, list[int]]:
    """Where each known column is in a header: at more than one index only if its very heading is repeated."""
    names = [_squeeze(re.sub(r"[(\[][^(\[]*", "", cell)) for cell in cells]  # "Latitude (WGS 84)" is a latitude.
    best = {_COLUMN_OF[name]: name for name in reversed(_COLUMN_OF) if name in names}
    return {column: [index for index, name in enumerate(names) if name == best[column]] for column in best}


def damage_named(text: str) -> Damage | None:
    """A plain "crack" counts as longitudinal: single cracks are one family, whichever way they run."""
    name = _squeeze(text)
    return next((damage for damage, pattern in _CLASS_PATTERNS.items() if re.search(pattern, name)), None)


def is_closed(status: str, closed: str) -> bool:
    """`closed` is a date or a tick. A request that is open again often keeps its old date, so its status wins."""
    status = _squeeze(status)
    if _OPEN_STATUS.match(status):
        return False
    if _CLOSED_STATUS.match(status):
        return True
    mark = _squeeze(closed)
    dated = len(re.findall(r"\d", closed)) >= 4 and not _PLACEHOLDER_DATE.search(closed)
    return dated or mark in _TICKS or bool(_CLOSED_STATUS.match(mark))


def _squeeze(text: str) -> str:
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", text).casefold())
