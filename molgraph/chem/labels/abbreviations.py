"""The names that a label may use: the built-in tables, and the user's own."""

import hashlib
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from os import PathLike
from pathlib import Path

from molgraph.chem.labels.glyphs import raise_charges
from molgraph.chem.labels.group import from_smiles
from molgraph.errors import MolgraphError
from molgraph.spreadsheets import decode

_CELL = re.compile(r'(?:[^\s,;"]|(?<=\d),(?=\d))+')  # a comma between digits is part of a name: 2,6-Xyl
_NAME = re.compile(r"[A-Za-z\d()\[\]+=',-]+")
_PREFIX_WORDS = {"t": "tert", "s": "sec", "i": "iso", "c": "cyclo"}
_LONGEST_CHAIN = 40


class AbbreviationsError(MolgraphError):
    """The user's file of abbreviations cannot be used."""


@dataclass(frozen=True)
class Abbreviations:
    """SMILES by name, in every spelling. Tables with the same content are equal."""

    digest: str
    groups: dict[str, str] = field(compare=False, repr=False)
    ions: dict[str, str] = field(compare=False, repr=False)

    @staticmethod
    def load(path: str | PathLike[str] | None = None) -> Abbreviations:
        """The built-in tables, with the entries of the file at `path` added or put in their place."""
        if path is None:
            return _built_in()
        return _extend(_built_in(), _read_user_file(Path(path)))


@cache
def _built_in() -> Abbreviations:
    table = _extend(Abbreviations("", {}, {}), dict(_chains()))
    for name in ("groups.tsv", "ions.tsv"):
        text = Path(__file__).with_name(name).read_text(encoding="utf-8")
        table = _extend(table, {cells[0]: cells[1] for _, cells in _rows(text)})
    return table


def _chains() -> Iterator[tuple[str, str]]:
    """Unbranched chains: C4H9, C4F9, and the linkers C4H8 and C4F8."""
    for n in range(2, _LONGEST_CHAIN + 1):
        yield f"n-C{n}H{2 * n + 1}", "*" + "C" * n
        yield f"n-C{n}F{2 * n + 1}", "*" + "C(F)(F)" * n + "F"
        yield f"C{n}H{2 * n}", "*" + "C" * n + "*"
        yield f"C{n}F{2 * n}", "*" + "C(F)(F)" * n + "*"


def _extend(base: Abbreviations, entries: dict[str, str]) -> Abbreviations:
    groups = {raise_charges(name): smiles for name, smiles in entries.items() if "*" in smiles}
    variants = {variant: smiles for name, smiles in groups.items() for variant in _spellings(name)}
    ions = {name: smiles for name, smiles in entries.items() if "*" not in smiles}
    digest = hashlib.sha256(repr((base.digest, sorted(entries.items()))).encode()).hexdigest()
    return Abbreviations(digest, base.groups | variants | groups, base.ions | ions)


def _spellings(name: str) -> Iterator[str]:
    """t-C4H9 is also tC4H9, tert-C4H9, C4H9(t), H9C4-t and so on."""
    prefix, stem = (name[0], name[2:]) if re.match("[ntsic]-", name) else ("", name)
    formula = re.fullmatch(r"(C\d+)([HFD]\d+)", stem)
    for form in [stem, formula[2] + formula[1]] if formula else [stem]:
        if prefix in ("", "n"):
            yield form
        if prefix:
            yield from (f"{prefix}-{form}", prefix + form, form + prefix, f"{form}-{prefix}", f"{form}({prefix})")
        if word := _PREFIX_WORDS.get(prefix):
            yield from (f"{word}-{form}", word + form)


def _rows(text: str) -> list[tuple[int, list[str]]]:
    """Line numbers and cells, without comments, empty rows, the header and any title above it."""
    lines = enumerate(unicodedata.normalize("NFKC", text).splitlines(), 1)
    rows = [(number, cells) for number, line in lines if (cells := _CELL.findall(line)) and cells[0][0] != "#"]
    header = next((number for number, cells in rows if "".join(cells[1:2]).lower() == "smiles"), 0)
    return [(number, cells) for number, cells in rows if number > header or "*" in "".join(cells)]


def _read_user_file(path: Path) -> dict[str, str]:
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise AbbreviationsError(f"Cannot read the abbreviations in {path}: {error.strerror}") from error
    except ValueError as error:
        raise AbbreviationsError(f"Cannot read the abbreviations in {path}: {error}") from error
    entries: dict[str, str] = {}
    for number, cells in _rows(text):
        try:
            name, smiles = _entry(cells)
            if entries.setdefault(name, smiles) != smiles:
                raise ValueError(f"{name!r} is already defined as {entries[name]!r}")
        except ValueError as error:
            raise AbbreviationsError(f"{path}, line {number}: {error}") from None
    if not entries:
        raise AbbreviationsError(f"{path} holds no abbreviations")
    return entries


def _entry(cells: list[str]) -> tuple[str, str]:
    if len(cells) < 2:
        raise ValueError("expected a name and then its SMILES, such as: Boc *C(=O)OC(C)(C)C")
    name, smiles = cells[:2]
    if not _NAME.fullmatch(name):
        raise ValueError(f"the name {name!r} may hold only letters, digits and ()[]+-=',")
    if not smiles.isascii() or ("*" not in smiles and "*" in "".join(cells)):
        raise ValueError(f"expected SMILES after {name!r}, not {smiles!r}: a name has no spaces")
    from_smiles(smiles)
    return name, smiles
