"""Three sample patents. The molecules are well-known drugs; the numbers, dates and measurements are made up."""

import re
from pathlib import Path

import pymupdf

from molgraph.demo.sheet import CENTRE, HEIGHT, LEFT, RIGHT, Sheet, scanned

IBUPROFEN = "CC(C)Cc1ccc(C(C)C(=O)O)cc1"
NAPROXEN = "COc1ccc2cc([C@H](C)C(=O)O)ccc2c1"
KETOPROFEN = "CC(C(=O)O)c1cccc(C(=O)c2ccccc2)c1"
FLURBIPROFEN = "CC(C(=O)O)c1ccc(-c2ccccc2)c(F)c1"
FENOPROFEN = "CC(C(=O)O)c1cccc(Oc2ccccc2)c1"
NITROPHENOL = "O=[N+]([O-])c1ccc(O)cc1"
AMINOPHENOL = "Nc1ccc(O)cc1"
PARACETAMOL = "CC(=O)Nc1ccc(O)cc1"
LIDOCAINE_HYDROCHLORIDE = "CCN(CC)CC(=O)Nc1c(C)cccc1C.Cl"
CAFFEINE = "Cn1c(=O)c2c(ncn2C)n(C)c1=O"
THEOPHYLLINE = "Cn1c(=O)c2[nH]cnc2n(C)c1=O"
PENTOXIFYLLINE = "CC(=O)CCCCn1c(=O)c2c(ncn2C)n(C)c1=O"
ARYLPROPIONIC_ACIDS = "*c1ccc(C(C)C(=O)O)cc1* |$R1;;;;;;;;;;;;R2$|"

CONTENTS: dict[str, dict[int, list[str]]] = {
    "US-99000001-B2": {1: [NAPROXEN], 2: [ARYLPROPIONIC_ACIDS], 3: [IBUPROFEN, KETOPROFEN, FLURBIPROFEN, FENOPROFEN]},
    "EP-9999002-A1": {1: [], 2: [NITROPHENOL, AMINOPHENOL, PARACETAMOL, LIDOCAINE_HYDROCHLORIDE]},
    "WO-2099000003-A1": {1: [CAFFEINE], 2: [THEOPHYLLINE, PENTOXIFYLLINE]},
}
"""The canonical SMILES of what is drawn, by publication number and page, in reading order."""

_DESCRIPTION = (
    "The compounds may be given alone or with a pharmaceutically acceptable carrier, as tablets, capsules, "
    "suspensions or solutions for injection. Suitable carriers include lactose, starch, microcrystalline cellulose "
    "and magnesium stearate. The dose depends on the age, weight and condition of the patient, and usually lies "
    "between 1 and 500 mg a day, given at once or in up to four portions.",
    "Unless stated otherwise, reactions were run under nitrogen in dry solvents and followed by thin-layer "
    "chromatography. Organic extracts were washed with brine, dried over sodium sulfate and concentrated under "
    "reduced pressure. Products were purified on silica gel or by crystallisation, and melting points are uncorrected.",
    "Where a compound has a centre of asymmetry, the invention covers each enantiomer and their mixtures. Enantiomers "
    "may be separated by crystallisation of diastereomeric salts or by chromatography on a chiral phase. The examples "
    "illustrate the invention and do not limit it.",
)


def write_corpus(folder: Path) -> list[Path]:
    """Write the samples. Files that are already right are left untouched, so that a lake knows them again."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{number.replace('-', '')}.pdf" for number in CONTENTS]
    for path, pdf in zip(paths, (_us_grant(), _european_application(), _scanned_application()), strict=True):
        _name_images(pdf)
        data = pdf.tobytes(garbage=3, deflate=True, no_new_id=True)
        if not path.exists() or path.read_bytes() != data:
            path.write_bytes(data)
    return paths


def _name_images(pdf: pymupdf.Document) -> None:
    """PyMuPDF names them by the clock, which would make each run's files new ones."""
    names: dict[str, str] = {}

    def renamed(source: str) -> str:
        return re.sub(r"fzImg-[\w-]+", lambda old: names.setdefault(old[0], f"Image{len(names)}"), source)

    for page in pdf:
        for content in page.get_contents():
            pdf.update_stream(content, renamed(pdf.xref_stream(content).decode("latin-1")).encode("latin-1"))
        resources = int(pdf.xref_get_key(page.xref, "Resources")[1].split()[0])
        pdf.update_object(resources, renamed(pdf.xref_object(resources)))


def _us_grant() -> pymupdf.Document:
    pdf, number = pymupdf.open(), "US 99,000,001 B2"
    _front_page(
        pdf,
        ("(12) United States Patent", f"(10) Patent No.: {number}", "(45) Date of Patent: Jan. 6, 2099"),
        "ANALGESIC ARYLALKANOIC ACIDS",
        "Arylalkanoic acids and their salts inhibit cyclooxygenase, and are useful against pain, fever and "
        "inflammation. The preferred compound is the single enantiomer of formula (I).",
    ).figure(NAPROXEN, "(I)")

    sheet = _inner_page(pdf, number)
    sheet.heading("DETAILED DESCRIPTION")
    sheet.paragraph("The acids have formula (II), where R1 and R2 are each hydrogen, halogen, alkyl, aryl or aroyl.")
    sheet.figure(ARYLPROPIONIC_ACIDS, "(II)")
    for heading in ("FORMULATIONS", "GENERAL METHODS"):
        sheet.heading(heading)
        _describe(sheet)

    sheet = _inner_page(pdf, number)
    sheet.paragraph("The compounds of Table 1 were tested against the isolated enzyme. Each value is a mean of three.")
    sheet.heading("TABLE 1")
    rows = [("1", IBUPROFEN, "7.2"), ("2", KETOPROFEN, "0.9"), ("3", FLURBIPROFEN, "0.5"), ("4", FENOPROFEN, "0.1")]
    sheet.table(("Example", "Structure", "IC50 (µM)"), rows)
    sheet.heading("What is claimed is:")
    sheet.paragraph("1. A method of treating pain, comprising giving a compound of formula (II) to a patient.")
    return pdf


def _european_application() -> pymupdf.Document:
    pdf, number = pymupdf.open(), "EP 9 999 002 A1"
    _front_page(
        pdf,
        ("(12) European Patent Application", f"(11) {number}", "(43) Date of publication: 04.02.2099"),
        "PROCESS FOR PREPARING ANILIDES",
        "Anilides are prepared from nitroarenes by catalytic reduction and acylation in one vessel. The process "
        "needs no chromatography, and gives analgesics and local anaesthetics of high purity.",
    )
    sheet = _inner_page(pdf, number)
    sheet.heading("Description")
    sheet.heading("Examples 1 to 3")
    sheet.paragraph("Nitrophenol 1 was reduced over palladium, and the amine 2 was acetylated as shown below.")
    sheet.scheme([NITROPHENOL, AMINOPHENOL, PARACETAMOL], ["reduction", "acylation"])
    _describe(sheet)
    sheet.heading("Example 4")
    sheet.molecule(CENTRE, sheet.y + 50, LIDOCAINE_HYDROCHLORIDE)
    sheet.y += 105
    sheet.paragraph(
        "The free base was dissolved in ether and treated with hydrogen chloride. The precipitate was filtered off and "
        "dried, to give the title compound as a white solid. MS (ESI): m/z 235.2 [M+H]+."
    )
    sheet.heading("Claims")
    sheet.paragraph("1. A process for preparing an anilide, in which a nitroarene is reduced and then acylated.")
    return pdf


def _scanned_application() -> pymupdf.Document:
    pdf, number = pymupdf.open(), "WO 2099/000003 A1"
    _front_page(
        pdf,
        ("(12) International Application", f"(10) {number}", "(43) Publication Date: 5 March 2099"),
        "XANTHINES AS VASODILATORS",
        "Alkylated xanthines such as that of formula (I) relax smooth muscle and improve the flow of blood.",
    ).figure(CAFFEINE, "(I)")
    sheet = _inner_page(pdf, number)
    _describe(sheet)
    sheet.heading("CLAIMS")
    for claim, smiles in enumerate((THEOPHYLLINE, PENTOXIFYLLINE), 1):
        sheet.paragraph(f"{claim}. A compound of the following formula, or a pharmaceutically acceptable salt thereof:")
        sheet.figure(smiles, f"({'I' * (claim + 1)})")
    return scanned(pdf)


def _front_page(pdf: pymupdf.Document, masthead: tuple[str, str, str], title: str, abstract: str) -> Sheet:
    sheet, (kind, number, date) = Sheet(pdf), masthead
    sheet.text(LEFT, 80, kind, size=16, bold=True)
    sheet.text(LEFT, 98, "Specimen: not a real publication")
    sheet.text(RIGHT, 80, number, size=12, bold=True, align=1)
    sheet.text(RIGHT, 98, date, bold=True, align=1)
    sheet.line(LEFT, 108, RIGHT, 108, 1.5)
    fields = {
        "(54)": title,
        "(71)": "Applicant: Example Laboratories",
        "(21)": "Application number: 00/000,000",
        "(22)": "Filed: 01.07.2097",
        "(51)": "Int. Cl.: A61K 31/00 (2006.01)",
    }
    sheet.y = 122
    for code, field in fields.items():
        sheet.text(LEFT, sheet.y + 10.5, code)
        sheet.paragraph(field, LEFT + 26, CENTRE - 20)
    bottom, sheet.y = sheet.y, 142
    sheet.text(CENTRE + 10, 132.5, "(57)")
    sheet.text((CENTRE + RIGHT) / 2, 132.5, "ABSTRACT", bold=True, align=0.5)
    sheet.paragraph(abstract, CENTRE + 10)
    sheet.y = bottom + 60
    return sheet


def _inner_page(pdf: pymupdf.Document, number: str) -> Sheet:
    sheet = Sheet(pdf)
    sheet.text(CENTRE, 48, number, size=11, bold=True, align=0.5)
    sheet.text(CENTRE, HEIGHT - 30, str(pdf.page_count), align=0.5)
    sheet.y = 70
    return sheet


def _describe(sheet: Sheet) -> None:
    for paragraph in _DESCRIPTION:
        sheet.paragraph(paragraph)
