"""Publication numbers and dates, however an office, a scanner or a file's name spells them."""

import datetime
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

_OFFICES = (
    "AP|AR|AT|AU|BE|BG|BR|CA|CH|CL|CN|CO|CS|CU|CY|CZ|DD|DE|DK|EA|EE|EP|ES|FI|FR|GB|GR|HK|HR|HU|IE|IL|IN|IT|JP|KR|"
    "LT|LU|LV|MA|MD|MX|MY|NL|NO|NZ|OA|PE|PH|PL|PT|RO|RS|RU|SE|SG|SI|SK|SU|TR|TW|UA|US|UY|WO|YU|ZA"
)
_GAP = r"[ _-]?"
_NUMBER = re.compile(
    rf"(?P<office>{_OFFICES}){_GAP}(?P<serial>(?:RE|PP|[DHIS])?{_GAP}\d(?:[ ,./-]{{0,2}}\d){{3,16}})"
    rf"(?:{_GAP}(?P<kind>[A-Z]\d?))?"
)
_NAMED = re.compile(
    rf"""(?P<office>{_OFFICES}){_GAP}
    (?P<serial>(?:RE|PP|[DHIS])?(?:\d\d?(?:,\d{{3}}){{2}} | (?:19|20)\d\d[ _-]\d{{6,7}} | \d{{5,15}}))
    (?:NW|{_GAP})
    (?:(?P<kind>(?-i:[ABCEHSTUY]\d? | [ab]\d | (?<=\d)(?:a|P\d))){_GAP})?  # but not _p1 or _v2
    (?P<date>(?:19|20)\d{{6}})?
    (?![A-Z\d])""",
    re.ASCII | re.IGNORECASE | re.VERBOSE,
)
_USPTO_PDF = re.compile(r"/P(?P<date>\d{8})-\d{8}/[\w/]+/(?P<serial>\w{8}|\d{11})\.pdf$")
_SERIES = {"US": ("RE", "PP", "D", "H"), "JP": ("H", "S"), "TW": ("I",)}
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*"
_DATES = [
    re.compile(rf"(?<!\d){pattern}(?!\d)", re.IGNORECASE)
    for pattern in (
        r"(?P<year>\d{4}) ?[.년年-] ?(?P<month>\d\d?) ?[.월月-] ?(?P<day>\d\d?)",
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d{4})",
        rf"{_MONTH}[ .,]*(?P<day>\d\d?)[ .,]+(?P<year>\d{{4}})",
        rf"(?P<day>\d\d?) {_MONTH} (?P<year>\d{{4}})",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)",
    )
]


@dataclass(frozen=True)
class Publication:
    """Which patent a document is, as far as it says."""

    number: str | None = None
    """As SureChEMBL writes it, `US-9259003-B2`. The kind code is left off where nothing states it."""
    office: str = "unknown"
    date: datetime.date | None = None
    title: str | None = None
    number_source: str | None = None
    """`manifest`, `xml`, `front_page`, `metadata` or `file_name`."""

    @property
    def stem(self) -> str | None:
        """The number without its kind code."""
        return self.number and "-".join(self.number.split("-")[:2])


Witness = tuple[str, Publication]
"""A place where a number can stand, and what stands there."""


def identify(office: str, serial: str, kind: str | None) -> Publication:
    """The publication that these parts name. It has no number if its office issues none of that form."""
    parts = re.fullmatch(r"(RE|PP|[A-Z]?)(\d{1,17})", re.sub(r"[\s,./_-]", "", serial), re.ASCII)
    if not parts or not re.fullmatch("[A-Z]{2}", office) or parts[1] not in ("", *_SERIES.get(office, ())):
        return Publication()
    series, digits = parts.groups()
    standard = digits if series and office == "JP" else _standard_digits(office, digits)  # H08 is a year
    suffix = f"-{kind}" if kind and re.fullmatch("[A-Z][0-9]?", kind) else ""
    return Publication(f"{office}-{series}{standard}{suffix}" if standard else None, office)


def _standard_digits(office: str, written: str) -> str | None:
    digits = written.lstrip("0")
    match office, len(digits):
        case "EP", length:  # eight digits make an application number
            return digits.zfill(7) if 0 < length <= 7 else None
        case "US", 10:  # the EPO's databases drop a zero after the year
            return f"{digits[:4]}0{digits[4:]}"
        case "US", length:
            return digits if length <= 8 or length == 11 else None
        case "KR", 13:  # an application's leading 10 only says that it is for a patent
            return digits[2:]
        case "WO", length if length < 10:
            return _long_wo_number(written)
    return digits


def _long_wo_number(digits: str) -> str | None:
    """Until 2003 the year had two digits, and until 2002 the serial number had five."""
    if len(digits) in (7, 8):
        digits = ("19" if digits >= "78" else "20") + digits
    return digits[:4] + digits[4:].zfill(6) if len(digits) in (9, 10) else None


def parse_number(text: str) -> Publication:
    """The publication that the whole of a text names: `US 9,259,003 B2`, `WO 2020/160213 A1`."""
    match = _NUMBER.fullmatch(text.strip())
    return identify(*match.group("office", "serial", "kind")) if match else Publication()


def parse_name(name: str) -> Publication:
    """The publication that a name begins with: `US9259003B2_claims.pdf`, `US06000000-19990120.ZIP`."""
    match = _NAMED.match(name)
    if not match:
        return Publication()
    office, serial, kind, date = (part.upper() for part in match.groups(""))
    return replace(identify(office, serial, kind), date=find_date(date))


def parse_url(url: str) -> Publication:
    """What a file's name says. In the USPTO's PDF archives, only the folders tell the office and the date."""
    if match := _USPTO_PDF.search(url):
        return replace(identify("US", match["serial"], None), date=find_date(match["date"]))
    return parse_name(url.rpartition("/")[2])


def find_date(text: str) -> datetime.date | None:
    for match in filter(None, (pattern.search(text) for pattern in _DATES)):
        month = int(match["month"]) if match["month"].isdigit() else _MONTHS.index(match["month"].casefold()) + 1
        try:
            date = datetime.date(int(match["year"]), month, int(match["day"]))
        except ValueError:
            continue
        if 1790 <= date.year <= 2100:
            return date
    return None


def reconcile(witnesses: Iterable[Witness]) -> Publication:
    """Take the number that most witnesses give, the earliest in a tie, and its details from those who agree.

    A text layer made by OCR can misread a digit, and a name can be anything, so no witness is trusted outright.
    """
    claims = [replace(claim, number_source=claim.number and source) for source, claim in witnesses]
    stems = [claim.stem for claim in claims if claim.number]
    stem = max(stems, key=stems.count, default=None)
    agreeing = [claim for claim in claims if claim.stem == stem]
    number = next((claim.number for claim in agreeing if claim.number != stem), stem)
    # Another kind code is another publication of the same application, with a date of its own.
    same = [claim for claim in agreeing if claim.number in (number, stem)]
    return Publication(
        number=number,
        office=next((claim.office for claim in same if claim.office != "unknown"), "unknown"),
        date=next((claim.date for claim in same if claim.date), None),
        title=next((claim.title for claim in same if claim.title), None),
        number_source=next((claim.number_source for claim in same), None),
    )
