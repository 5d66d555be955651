"""The words by which patents designate a compound: numbers, names, and the headings that hold them."""

import re
from collections.abc import Iterable, Sequence
from itertools import product
from typing import NamedTuple

_ROMAN = r"(?=[IVX])(?:XL|L?X{0,3})(?:IX|IV|V?I{0,3})"
_NUMBER = rf"""(?: (?:[A-Z]{{1,4}}[a-z]{{0,2}}[-.] | [A-Z]{{1,3}}\ ?)? [1-9]\d{{0,3}}[A-Za-z]{{0,2}}  # 12a, B-7, C5
    | [A-Z]{{1,5}}-?\d[\d/]{{2,}}  # a company's code
    | {_ROMAN} (?:-?[a-z]{{1,2}} | -?[A-H])? \d{{0,2}}
    ) (?:-\d{{1,3}}[A-Za-z]? | -[A-Za-z])* ['\u2032*]{{0,2}}"""
_WORDS = r"""(?i:(?:(?:reference|comparative|preparative|synthesis|preparation|general)\ )?
    (?:example|compound|intermediate|formula|preparation|structure|beispiel|verbindung|formel|exemple|composé|formule)
    | (?:ex|cpd|cmpd|comp|int|no)\.?)(?:\ ?(?:No\.?|\#))?
    | (?:目标|目標)?化合物|中[间間]体|[实実]施例|制备例|製造例|合成例|参考例|[对比]比?[较較]?例|(?:通|一般|化学|结构)?式
    | 화합물|중간체|실시예|제조예|화학식"""
_BARE = rf"{_NUMBER} | [A-DFGJ-MQT-Y]"
_ANY = rf"(?:{_NUMBER} | [A-Z][a-z]? | \d+\.\d+[a-z]?)"
_WORDED = rf"(?:{_WORDS})\ ?(?:{_ANY} | \({_ANY}\))"
_LABEL = re.compile(
    rf"{_BARE} | \((?:{_BARE}|[ivx]{{1,4}}[a-e]?|[a-h])\) | \[(?:{_NUMBER})\] | {_WORDED} | [(\[<]{_WORDED}[)\]>]",
    re.VERBOSE,
)
_NO_LABEL = re.compile(
    r"""^[(\[]? (?: R\w{0,3} | \d[RSEZ]  # variables and descriptors
        | \d+(?:h|hr|eq|mg|m[lL]|M|N) | pH\ ?\d+  # conditions
        | \d?(?:[NO]2 | [A-HJ-UW-Z]{2,}[2-4] | C\d+H | H2O)  # formulas
    ) [)\]]?$ | ^(?i:fig|tab|step|CAS) | N[or]$ | 1I""",
    re.VERBOSE,
)
_HEADING = re.compile(
    rf"(?:(?i:synthesis|preparation)\ of\ (?:the\ )?)?[(\[<]?({_WORDED})[)\]>]?(?![\w-]|\.\d)[\s.:;-]*(.*)", re.VERBOSE
)
_STEP = re.compile(
    r"""(?: (?i:step|stage|part|method|[ée]tape|stufe|schritt)\ ?(?:\d\w{0,2}|[A-Za-z]\d?)\b
        | 第.{1,2}步 | (?:步骤|工程|단계)\ ?\w
        | (?:\(?(?:\d{1,2}[a-z]?|[a-z])\) | \d+\.\d+\.? | [A-Z\d]\.)(?=\ )
    ) [\s.:;)-]*""",
    re.VERBOSE,
)
_MAKING = re.compile(r"^(?i:(?:synthesis|preparation) of )|的(?:合成|制备)$|の(?:合成|製造)$|의 (?:합성|제조)$")
_PARAGRAPH = re.compile(r"[\[【(]? ?0\d{3,4} ?[\]】).]?")
_SENTENCE = re.compile(
    r"(?i)\b(?:w(?:as|ere|ith|herein)|is|are|the|from|to|in|by|for|as|and|or|of|has|having|scheme|table|continued)\b"
    r"|[。=%;为是或等]|[:,]$|, |其中|所示|加入|选自"
)
_VERB = re.compile(r"(?i)\b(?:was|were|is|are|from|gave|give|using)\b|。")
_SYSTEMATIC = re.compile(r"[a-z]{2}yl|\d-\(?[a-z]{4}|[a-z]{3}o\[|[基酸胺酮酯醇烷苯]")
_TRIVIAL = re.compile(r"(?i)(?:[\w()+,'-]+ ){0,2}[\w()+,'-]*[a-z]{3}(?:[aeioy]ne|ole?|ide|ate|[ai]n|i[lbdr]|ium|ose)")
_NO_NAME = re.compile(r"(?i)(?:\w*(?:mediate|acemate|chloride|ydrate|tion|chain)|solid|liquid|control|toluene)$")
_TAIL = re.compile(rf"\ \((?:{_BARE}|{_WORDED})\)\.?$ | [.,;]$", re.VERBOSE)
_NAME_LINES = 7


class TitleLine(NamedTuple):
    text: str | None
    """None for a line to be passed over."""
    runs_on: bool = False
    """It continues the paragraph above it."""
    is_set_off: bool = False
    """There is a blank line above it."""


class Title(NamedTuple):
    number: str | None = None
    names: Sequence[str] = ()
    """The ways to read its name: a hyphen at the end of a line may or may not belong to it."""
    line: int = 0
    """Where its number stands, counted from the nearest line."""

    @property
    def label(self) -> str | None:
        return self.number or next(iter(self.names), None)


def number_in(text: str) -> str | None:
    """The text, tidied, if it is a compound's number and nothing else."""
    text = re.sub(r"(?<=[(\[-]) | (?=[)\]-])|[ ,;.。、:]+$", "", text.strip())
    text = re.sub(r"(?<![A-Za-z\d])[IVXl|]*[l|][IVXl|]*", lambda roman: re.sub("[l|]", "I", roman[0]), text)
    return text if _LABEL.fullmatch(text) and not _NO_LABEL.search(text) else None


def is_worded(number: str) -> bool:
    return bool(_HEADING.match(number))


def is_example(number: str) -> bool:
    """Such a number usually heads what follows it."""
    return bool(re.search("(?i)ex|beisp|prep|例|예", number))


def is_formula(number: str) -> bool:
    """Such a number never heads a paragraph."""
    return bool(re.search("(?i)form|式|식", number))


def names_in(lines: Sequence[str]) -> list[str]:
    """The ways to read some lines, if they are a chemical name and nothing else."""
    ways = [_TAIL.sub("", _MAKING.sub("", way)) for way in _unwrapped(lines)] if 0 < len(lines) <= _NAME_LINES else [""]
    name = ways[0]
    if _HEADING.match(name) or _STEP.match(name):
        return []
    is_name = (_SYSTEMATIC.search(name) and len(name) > 3) or (_TRIVIAL.fullmatch(name) and not _NO_NAME.match(name))
    is_whole = not name.endswith(("yl", "oxy", "基")) and sum(map(name.count, "([{")) == sum(map(name.count, ")]}"))
    return ways if is_name and is_whole and name.count(" ") < 6 and not _SENTENCE.search(name) else []


def is_prose(text: str) -> bool:
    return bool(_VERB.search(text))


def opens_section(line: str) -> bool:
    return bool(_HEADING.match(line) or _STEP.match(_PARAGRAPH.sub("", line, count=1).strip()) or _MAKING.match(line))


def read_title(upwards: Iterable[TitleLine]) -> Title:
    """From the lines over a figure, nearest first. It reads no more of them than it must.

    The title of a step names the step's product, so the number of the example above it is not taken.
    """
    below: list[str] = []
    names: Sequence[str] = ()
    for count, (text, runs_on, is_set_off) in enumerate(upwards):
        if text is None or (not below and not names and _PARAGRAPH.fullmatch(text)):
            continue
        line = tidy(text)
        if not runs_on and (heading := _HEADING.match(line)):
            rest = [part for part in (heading[2], *below) if part]
            if rest and (names or not names_in(rest)):
                break
            return Title(number_in(heading[1]), names or names_in(rest), count)
        if names:
            return Title(None, () if line.endswith(("-", ",")) else names)
        if step := _STEP.match(line):
            return Title(None, names_in([line[step.end() :], *below]))
        below.insert(0, line)
        if line and (_MAKING.match(line) or is_set_off) and (names := names_in(below)):
            below = []
        elif not line or _SENTENCE.search(line.rstrip(",")):
            break
    return Title(None, names)


def tidy(text: str) -> str:
    """Closes up the spaces that OCR leaves around punctuation, and tells l from 1 where a name's spelling can."""
    text = re.sub(r"(?<=[a-z]y)[1I]|(?<=[a-z]{2}o)[1I](?=-)|(?<=ch)[1I](?=or)|(?<=[a-z])I(?=[a-z])", "l", text)
    text = re.sub(r"(?<=[-,(\[])[lI](?=H?[-,])", "1", text) if _SYSTEMATIC.search(text) else text
    return re.sub(r"(?<=[(\[{-]) | (?=[)\]},.:-])|(?<=\d,) (?=\d)", "", text.strip())


def _unwrapped(lines: Sequence[str]) -> list[str]:
    joints = []
    for line in map(tidy, lines[:-1]):
        is_between_letters = re.search(r"[a-z]{2}-$", line)
        is_word = line.isascii() and line[-1:].isalpha()
        joints.append((line, line[:-1]) if is_between_letters else (line + " ", line) if is_word else (line,))
    return ["".join(way) + tidy(lines[-1]) for way in product(*joints)]
