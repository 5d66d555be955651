"""Short lines for the speller: what stands beside drawings, and enough nonsense that it must read and cannot guess."""

import re
import unicodedata
from string import ascii_letters, ascii_uppercase, digits
from typing import NamedTuple

import cv2
import numpy as np

from molgraph.locate.ink import to_ink
from molgraph.pixels import Ink
from molgraph.recognise.classes import Script
from molgraph.synthetic import prose, vocabulary
from molgraph.synthetic.dice import Dice, Luck
from molgraph.synthetic.fonts import Fonts
from molgraph.synthetic.lettering import scripted, set_row
from molgraph.synthetic.sketch import Sketch, Unreadable
from molgraph.synthetic.strokes import arrowhead
from molgraph.synthetic.style import Style
from molgraph.synthetic.wear import WEARS, worn
from molgraph.text.spelling import ALPHABET, FRAME, UNKNOWN, as_line

_KINDS = {"caption": 17, "number": 16, "stereo": 10, "salt": 16, "group": 11, "index": 5, "words": 7, "prose": 7}
_KINDS |= {"any": 9, "scrap": 2}
_STEREO = vocabulary.table(
    {
        "(R) (S) (±) (+/-) rac &~1 or~1 *R *S": 3,
        "(E) (Z) R S RS (RS) (SR) (R,S) (R/S) R* S* (R*) (S*) (+) (-) +/- ± (±)- rac- (rac) Rac rel rel- abs Abs": 1,
        "&~2 &~3 or~2 or~3 and~1 OR~1 cis trans (cis) (trans) dl DL E/Z racemic Racemic racemate Chiral mixture": 1,
    }
)
_WORDS = vocabulary.table(
    {
        "Example Compound Intermediate Formula Structure -continued Scheme Step Ex. No. Table Preparation": 3,
        "enantiomer diastereomer isomer unknown relative absolute stereochemistry single pure first eluting": 1,
        "hydrochloride hydrobromide sulfate phosphate maleate fumarate mesylate tosylate acetate citrate hydrate": 1,
        "tartrate oxalate sodium potassium salt free base Substituent Ring Name Reference Comparative Claims": 1,
        "and or of from quant. reflux toluene dioxane pyridine overnight equiv. cat. aq. rt heat Yield Method": 1,
    }
)
_PROSE = vocabulary.table(
    {
        "{}- ({}- [{}- -{}-yl) {0},{0}- ]- )- yl oxy amino methyl ethyl phenyl {}H- N- ({}R)- ({}S)- _acid_ ,_ ._": 2,
        "chloro fluoro bromo pyridin pyrazol benz carbox amide piper azine indol oxo hydro cyclo sulfon tert- one": 1,
        "MS_ m/z_ (ESI)_ {2}.{0}_ [M+H]+_ (M+1)_ =_ :_ ({1}%)_ {2}_mg_ {1}_h_ {1}°_C._ 0.00{1}_ ······ -----": 1,
        "The_ of_ a_ was_ with_ in_ and_ to_ compound_ solution_ for_ A_ TABLE_ EXAMPLE_ claim_ wherein_ is_": 1,
    }
)
_AMOUNTS = {"": 10, "x": 2, "n": 1, "2": 3, "3": 1, "1/2": 0.7, "0.5": 0.7, "1.5": 0.5}
_ROMAN = "I II III IV V VI VII VIII IX X XI XII XIII XIV XV XVI XVII XVIII XIX XX XXI XXIII XXX XL L i ii iii iv"
_SAME = str.maketrans("\N{EN DASH}\N{BULLET}\N{RIGHT SINGLE QUOTATION MARK}【】", "-·'[]")
_LOOK_ALIKES = {"-": "\N{EN DASH}", "·": "\N{BULLET}", "'": "\N{RIGHT SINGLE QUOTATION MARK}"}
_FULL_WIDTH = {char: chr(ord(char) + 0xFEE0) for char in "()[]-,:;" + digits + ascii_uppercase}


class TextLine(NamedTuple):
    ink: Ink
    """As the speller takes it."""
    text: str


def draw_line(fonts: Fonts, luck: Luck) -> TextLine:
    dice, markup = luck.rendering, _markup(luck.free)
    style = Style(dice.between(44, 76), fonts, "typewriter" if dice.chance(0.04) else "own", dice)
    style.tinted, style.width = False, max(2, style.width)
    is_asian = max(markup, default="") > "\N{RIGHTWARDS ARROW}" or dice.chance(0.04)
    others, share = (_FULL_WIDTH, dice.one_of((0, 0.5, 1))) if is_asian else (_LOOK_ALIKES, 0.25)
    shown = "".join(others.get(char, char) if dice.chance(share) else char for char in markup)
    face = dice.one_of(fonts.asian) if is_asian else dice.weighted(fonts.latin) if dice.chance(0.5) else style.face
    if not face.writes(re.sub("[ _^~]", "", shown)):
        raise Unreadable
    sketch = Sketch(style)
    if markup:
        sketch.write([row := set_row(shown, style, face)])
        if dice.chance(0.08):  # A speck, or the tip of a bond.
            at = dice.one_of(row).centre + dice.heading() * style.cap * dice.between(0.6, 1)
            sketch.line(at, at + dice.heading() * style.cap * dice.between(0, 0.15))
    else:
        _scrap(sketch, dice)
    ink, text = as_line(_printed(sketch, luck.image)), _text(markup)
    if ink is None or ink.shape[1] < 2 * FRAME * len(text):
        raise Unreadable
    return TextLine(ink, text)


def _markup(dice: Dice) -> str:
    match dice.weighted(_KINDS):
        case "caption":
            return prose.caption(dice)[: 2 * dice.whole(6, 12)].rstrip("~ ")
        case "number":
            return prose.level(_number(dice))
        case "stereo":
            centres = (f"{dice.whole(1, 12)}{dice.one_of(('', '', '', 'a'))}{dice.one_of('RSRSEZ')}" for _ in "ab")
            return prose.level(f"({','.join(centres)})") if dice.chance(0.12) else dice.one_of(_STEREO)
        case "salt":
            return dice.weighted({"": 5, "·": 2, "· ": 1, ".": 0.5, "*": 0.3}) + _salt(dice)
        case "group":
            group = vocabulary.recount(vocabulary.spell(vocabulary.substituent(dice), dice, dice.chance(0.2)), dice)
            return dice.weighted({group: 5, vocabulary.variable(dice): 3, dice.one_of(vocabulary.REAGENTS): 2})
        case "index":
            low, high, letter = dice.whole(0, 9), dice.whole(2, dice.one_of((9, 60))), dice.one_of("nnnmmxyzpqkabrt")
            return prose.level(dice.one_of((letter, letter, f"{high}", f"{low}-{high}", f"{letter}{low}", f"{high}.5")))
        case "words":
            words = [dice.one_of(_WORDS) for _ in range(dice.weighted({1: 3, 2: 1}))] + [_number(dice)] * dice.whole(
                0, 1
            )
            text = " ".join(words)
            return prose.level(dice.weighted({text: 6, text.upper(): 1, text.capitalize(): 2}))
        case "prose":
            pieces = (dice.one_of(_PROSE).format(*(dice.whole(1, most) for most in (9, 40, 900))) for _ in range(5))
            return prose.level("".join(pieces).replace("_", " ").strip()[:30])
        case "any":
            chars = ALPHABET[3:].replace("⁻", "") + ascii_uppercase + digits + "αβδμ→°"
            return prose.level("".join(dice.one_of(chars) for _ in range(dice.whole(2, 7))))
    return ""


def _number(dice: Dice) -> str:
    """Of a compound or a paragraph, where 1, I and l must be told apart."""

    def piece() -> str:
        count, letter = str(dice.whole(1, dice.one_of((12, 20, 130, 1200)))), dice.one_of(ascii_letters)
        roman, usual = dice.one_of(_ROMAN.split()[: dice.one_of((4, 29))]), dice.one_of("abcdefABC")
        return dice.weighted({count: 6, roman: 2.5, count + usual: 2, roman + usual: 1, letter + count: 1, usual: 0.5})

    number = dice.one_of("---.").join(piece() for _ in range(dice.weighted({1: 6, 2: 3, 3: 0.3})))
    frames = {"{}": 10, "({})": 6, "[{}]": 1, "{},": 0.5, "{}'": 0.5, "{})": 0.3, "{}:": 0.3, "{};": 0.2}
    return dice.weighted(frames).format(number) if dice.chance(0.97) else f"[{dice.whole(1, 999):04}]"


def _salt(dice: Dice) -> str:
    amount = dice.weighted({**_AMOUNTS, f"{dice.between(0, 4):.1f}": 0.5, str(dice.whole(4, 12)): 0.7})
    salt = prose.level(amount) + " " * (bool(amount) and dice.chance(0.4)) + vocabulary.ion(dice).lstrip("2345xn")
    return f"{salt}·{_salt(dice)}" if dice.chance(0.08) else salt


def _scrap(sketch: Sketch, dice: Dice) -> None:
    """A few bonds or an arrow, which are no text."""
    points = sketch.style.cap * dice.scatter(dice.whole(3, 6)).cumsum()
    sketch.line(*points.tolist())
    if dice.chance(0.3):
        arrowhead(sketch, points[0], (points[1] - points[0]) / 3, dice)


def _printed(sketch: Sketch, dice: Dice) -> Ink:
    canvas, _ = sketch.alone(dice)
    if dice.chance(0.3):
        matrix = cv2.getRotationMatrix2D((canvas.shape[1] / 2, len(canvas) / 2), dice.normal(0.7), 1)
        canvas = cv2.warpAffine(canvas, matrix, canvas.shape[::-1])
    kind = dice.weighted(WEARS | {"scan": 45, "clean": 25, "patchy": 3})
    ink, _ = worn(canvas, kind, sketch.style, dice)
    return to_ink(np.invert(ink)) if kind in ("patchy", "grey100") else ink


def _text(markup: str) -> str:
    chars = (
        "⁻" if (char, script) == ("-", Script.SUPER) else unicodedata.normalize("NFKC", char).translate(_SAME)
        for char, script in scripted(markup)
    )
    text = "".join(char if char in ALPHABET else UNKNOWN for char in "".join(chars))
    return re.sub(r"\?[? ]*\?", UNKNOWN, " ".join(text.split())) or UNKNOWN
