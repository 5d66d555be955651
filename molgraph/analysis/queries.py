"""From what an analyst asks for (a line of text, a molecule, a file or a picture) to queries."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from rdkit import Chem, rdBase

import molgraph
from molgraph.analysis.notation import NotAromatic, NotationError, parse_molfile, parse_smarts, parse_smiles
from molgraph.spreadsheets import MissingColumn, decode, plainly_named, read_csv
from molgraph.structure import Structure

type Asked = str | PathLike[str] | Chem.Mol | Structure | Iterable[Asked]
type _Entry = tuple[str, str, str | None]
"""A query in a file: its place, its text and its name."""

_INCHI_KEY = re.compile(r"(?:InChIKey=)?([A-Z]{14}(?:-[A-Z]{8}SA-[A-Z])?)")
_TEXT_FILE = re.compile(r".+\.(smi|smiles|sma|smarts|txt|csv|tsv|mol|sdf|sd)", re.IGNORECASE)
_PICTURE = re.compile(r".+\.(png|jpe?g|jp2|tiff?|gif|bmp|webp|pdf)", re.IGNORECASE)
_COLUMNS = ("smiles", "canonical_smiles", "smarts", "inchi", "inchi_key", "inchikey", "query")
_LINE = re.compile(r'"?(?P<text>.[^\s"]*(?: \|[^|]*\|)?)"?\s*(?P<name>.*)')


@dataclass(frozen=True)
class Query:
    """A molecule has a `mol` and a `pattern`, a SMARTS only the `pattern`, and an InChIKey only the `key`."""

    name: str
    mol: Chem.Mol | None = None
    pattern: Chem.Mol | None = None
    key: str | None = None
    remark: str | None = None
    fault: str | None = None
    """What is wrong with a SMARTS that was probably meant as a SMILES."""

    @property
    def is_smarts(self) -> bool:
        return not self.mol and not self.key

    @classmethod
    def of(cls, name: str, mol: Chem.Mol) -> Query:
        return cls(name, Chem.RemoveHs(mol), as_pattern(mol))


def read_queries(asked: Asked) -> list[Query]:
    match asked:
        case Chem.Mol():
            return [Query.of(Chem.MolToSmiles(asked), asked)]
        case Structure():
            return [_drawn(asked.smiles or "The structure", asked)]
        case str() if not _TEXT_FILE.fullmatch(asked) and not _PICTURE.fullmatch(asked):
            return [_typed(asked)]
        case str() | PathLike():
            return _from_file(Path(asked))
    return [query for item in asked for query in read_queries(item)]


def as_pattern(mol: Chem.Mol) -> Chem.Mol:
    """`*` and R groups stand for any atom, and hydrogens that are spelt out, as in [NH2] or [H], must be there."""
    pattern = Chem.RWMol(mol)
    for atom in mol.GetAtoms():
        pattern.GetAtomWithIdx(atom.GetIdx()).SetNumRadicalElectrons(0)
        hydrogens = atom.GetNumExplicitHs()
        needs_brackets = atom.GetIsAromatic() or atom.GetChiralTag() or atom.GetFormalCharge() or atom.GetIsotope()
        if not atom.GetAtomicNum() and not atom.HasQuery():
            pattern.ReplaceAtom(atom.GetIdx(), Chem.AtomFromSmarts("*"))
        elif hydrogens and not needs_brackets:
            pattern.ReplaceAtom(atom.GetIdx(), Chem.AtomFromSmarts(f"[#{atom.GetAtomicNum()}H{hydrogens}]"))
    return Chem.MergeQueryHs(pattern)


def _typed(text: str) -> Query:
    if "M  END" in text:
        mol = parse_molfile(text)
        return Query.of(mol.GetProp("_Name").strip() or Chem.MolToSmiles(mol), mol)
    text = text.strip()
    if (key := _INCHI_KEY.fullmatch(text)) and set(text) - set("CNOSPFIB"):
        return Query(text, key=key[1])
    if text.startswith("InChI="):
        with rdBase.BlockLogs():
            if mol := Chem.MolFromInchi(text, logLevel=None):
                return Query.of(text, mol)
        raise NotationError(f"{text} is not a valid InChI.")
    if pattern := parse_smarts(text):
        return Query(text, pattern=pattern)
    try:
        return Query.of(text, parse_smiles(text, keep_hydrogens=True))
    except NotAromatic as error:
        return Query(text, pattern=Chem.MolFromSmarts(text, mergeHs=True), fault=str(error))


def _drawn(name: str, structure: Structure) -> Query:
    doubts = "".join(f" {flag.meaning}" for flag in structure.flags)
    if structure.smiles is None:
        raise NotationError(f"{name} could not be read as a molecule.{doubts}")
    remark = f"{name} was read as {structure.smiles}" + (f" (doubtful:{doubts})" if doubts else "")
    return replace(Query.of(name, parse_smiles(structure.smiles)), remark=remark)


def _from_file(path: Path) -> list[Query]:
    if not path.is_file():
        raise NotationError(f"There is no file {path}.")
    if _PICTURE.fullmatch(path.name):
        return [_drawn(path.name, molgraph.read(path))]
    queries = []
    try:
        for where, text, name in _entries(decode(path.read_bytes()), path.suffix.lower()):
            try:
                query = _typed(text)
            except NotationError as error:
                raise NotationError(f"{path}, {where}: {error}") from None
            queries.append(replace(query, name=name or query.name))
    except ValueError as error:
        raise NotationError(f"Cannot read the queries in {path}: {error}.") from error
    if not queries:
        raise NotationError(f"{path} holds no query.")
    return queries


def _entries(text: str, suffix: str) -> Iterable[_Entry]:
    """A table with one column needs no header."""
    if "M  END" in text:
        return _records(text)
    if suffix in (".csv", ".tsv", ".txt"):
        try:
            return list(_rows(text))
        except MissingColumn:
            if suffix == ".csv" and re.search("[,;]", re.sub(r'\[.*]|".*"|InChI=.*', "", text)):
                raise
    return _lines(text)


def _records(text: str) -> Iterator[_Entry]:
    records = re.split(r"^\$\$\$\$.*\n?", "\n".join(text.splitlines()), flags=re.MULTILINE)
    return ((f"record {number}", record, None) for number, record in enumerate(records, 1) if record.strip())


def _rows(text: str) -> Iterator[_Entry]:
    for number, cells in read_csv(text, _COLUMNS):
        cells = plainly_named(cells)
        yield f"row {number}", cells["smiles"], cells.get("name") or cells.get("id")


def _lines(text: str) -> Iterator[_Entry]:
    for number, line in enumerate(map(str.strip, text.splitlines()), 1):
        if (entry := _LINE.fullmatch(line)) and not line.startswith("#") and entry["text"].lower() not in _COLUMNS:
            yield f"line {number}", entry["text"], entry["name"]
