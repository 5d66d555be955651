"""Molecules and patterns as analysts type them. An error points at its fault."""

import re

from rdkit import Chem, rdBase

from molgraph.errors import MolgraphError

_ONLY_SMARTS = re.compile(r"\[#|~")
"""RDKit takes these in a SMILES too."""


class NotationError(MolgraphError):
    """A SMILES, SMARTS, InChI or molfile cannot be read."""


class NotAromatic(NotationError):
    """The SMILES is no molecule, but is a fine SMARTS."""


def parse_smiles(text: str, keep_hydrogens: bool = False) -> Chem.Mol:
    mol = _unchecked(text)
    if mol is None:
        raise NotationError(_syntax_fault(text))
    if smarts := _ONLY_SMARTS.search(text.partition(" ")[0]):
        raise NotationError(_pointing(text, "this is SMARTS, and no one molecule", smarts.start()))
    with rdBase.BlockLogs():
        if problems := Chem.DetectChemistryProblems(mol):
            raise _chemistry_error(text, problems[0])
    Chem.SanitizeMol(mol)
    Chem.AssignStereochemistry(mol, cleanIt=True, force=True)
    return mol if keep_hydrogens else Chem.RemoveHs(mol)


def parse_smarts(text: str) -> Chem.Mol | None:
    """None unless the text is a SMARTS that is no SMILES."""
    with rdBase.BlockLogs():
        is_candidate = text.isascii() and len(text.split()) == 1 and (_ONLY_SMARTS.search(text) or not _unchecked(text))
        return Chem.MolFromSmarts(text, mergeHs=True) if is_candidate else None


def parse_molfile(text: str) -> Chem.Mol:
    with rdBase.CaptureErrorLog() as log:
        mol = Chem.MolFromMolBlock(text)
    if not mol or not mol.GetNumAtoms():
        raise NotationError(f"The molfile holds no valid molecule. {_first_line(log.messages)}".strip())
    return mol


def _unchecked(text: str) -> Chem.Mol | None:
    options = Chem.SmilesParserParams()
    options.sanitize = options.removeHs = options.parseName = False
    with rdBase.BlockLogs():
        return Chem.MolFromSmiles(text, options) if text and text.isascii() else None


def _syntax_fault(text: str) -> str:
    with rdBase.CaptureErrorLog() as log:
        (Chem.MolFromSmarts if re.search(r"\[[^]]*[#;,!&$X]", text) else Chem.MolFromSmiles)(text)
    if (bar := text.find(" |")) > 0 and _unchecked(text[:bar]):
        return _pointing(text, "this extension cannot be read", bar + 1)
    if re.fullmatch(r"[A-Za-z][a-z ]{3,}", text):
        return _pointing(text, "this looks like a name, and not like a SMILES", 0)
    if stray := re.search(r"[^!-~]", text):
        return _pointing(text, "this character does not belong in it", stray.start())
    cause = re.search(r"unclosed ring|extra (open|close) parentheses", log.messages)
    if cause and cause[0] == "unclosed ring":
        outside_brackets = re.sub(r"\[.*?]", lambda atom: " " * len(atom[0]), text)
        digits = list(re.finditer(r"%\d\d|\d", outside_brackets))
        unpaired = [digit for digit in digits if sum(other[0] == digit[0] for other in digits) % 2]
        return _pointing(text, "this ring is never closed", unpaired[-1].start() if unpaired else 0)
    position = re.search(r"position (\d+)", log.messages)
    fault = "this bracket has no partner" if cause else "it cannot be read from here on"
    return _pointing(text, fault, int(position[1]) - 1 if position else 0)


def _chemistry_error(text: str, problem: Chem.MolSanitizeException) -> NotationError:
    starts = [atom.start() for atom in re.finditer(r"\[.*?]|Cl|Br|[A-Za-z*]", text)]
    match problem.GetType():
        case "KekulizeException":
            fault = "this ring cannot be aromatic (a nitrogen with a hydrogen is written [nH])"
            return NotAromatic(_pointing(text, fault, starts[problem.GetAtomIndices()[0]]))
        case "AtomKekulizeException":
            return NotAromatic(_pointing(text, "this atom cannot be aromatic", starts[problem.GetAtomIdx()]))
    return NotationError(_pointing(text, "this atom has too many bonds", starts[problem.GetAtomIdx()]))


def _pointing(text: str, fault: str, position: int) -> str:
    return f"The structure is not valid: {fault}.\n  {text}\n  {' ' * position}^"


def _first_line(log: str) -> str:
    return log.partition("\n")[0].partition("] ")[2]
