"""Text that is no part of a molecule: captions, notes, conditions and running text."""

from string import ascii_uppercase

from molgraph.synthetic import vocabulary
from molgraph.synthetic.dice import Dice

_TITLES = ("Compound", "Example", "Formula", "Intermediate", "Scheme", "Step", "Cpd.", "Ex.", "No.", "Table", "FIG.")
_WORDS = vocabulary.table(
    {
        "Chiral and or wherein racemic isomer mixture salt acid reflux yield trans cis Exact Mass Mol. Wt. with was": 1,
        "the of to in a is by methyl ethyl phenyl amino oxo chloro fluoro pyridin yl carbox amide benz oxy": 2,
        "2- 4- (3- 1H- ]- N- ,": 2,
    }
)
_ASIAN = [
    *"化合物式構造一般例示番号中間体酸基第【】・ー" * 8,
    *map(chr, [*range(0x3041, 0x3094), *range(0x30A1, 0x30F7), *range(0xFF08, 0xFF1A), *range(0x2160, 0x2166)]),
    *map(chr, [*range(0x4E00, 0x9F00, 41), *range(0xAC00, 0xD7A0, 84)]),
]
_ROMAN = ("I", "II", "III", "IV", "V", "VI", "VII", "IX", "XI", "Ia", "IIb")
_FRAMES = ("({})", "({})", "({})", "[{}]", "( {} )", "... ({})", "{})", "#{}")
_DATA = ("MS (M+H) = {}", "m/z {}", "{}%", "MW: {}.4", "{} mg", "mp {}", "{} h", "{}\N{DEGREE SIGN} C.")
STEREO_NOTES = ("(R)", "(S)", "(R)", "(S)", "(E)", "(Z)", "R", "S", "*R", "*S", "RS", "abs", "&~1", "or~1", "*", "(-)")


def level(text: str) -> str:
    """Markup that keeps all digits on the line."""
    return "".join("~" + char if char.isdigit() else char for char in text)


def _number(dice: Dice) -> str:
    code = "".join(dice.one_of(ascii_uppercase) for _ in range(dice.whole(1, 4)))
    small, dash = dice.whole(1, 40), dice.one_of(("-", "-", "\N{EN DASH}", " - "))
    lettered, series = f"{small}{dice.one_of('abcdef')}", f"{dice.one_of((code, code, 'I', 'II', 'a-1'))}{dash}{small}"
    return dice.one_of((str(small), str(dice.whole(1, 999)), dice.one_of(_ROMAN), lettered, series, series))


def _asian(dice: Dice, length: int) -> str:
    return "".join(dice.one_of(_ASIAN) for _ in range(length))


def _word(dice: Dice) -> str:
    if dice.chance(0.25):
        return "".join(dice.one_of("eeettaaooiinnsshrdlcumfpgwybvxz") for _ in range(dice.whole(2, 10)))
    return "".join(dice.one_of(_WORDS) for _ in range(dice.weighted({1: 6, 2: 2, 3: 1, 8: 0.4})))


def caption(dice: Dice) -> str:
    number = _number(dice)
    match dice.weighted({"framed": 30, "bare": 20, "titled": 15, "asian": 20, "data": 5, "words": 10}):
        case "framed":
            text = dice.one_of(_FRAMES).format(number)
        case "bare":
            text = number
        case "titled":
            text = f"{dice.one_of(_TITLES)} {number}"
        case "asian":
            words = _asian(dice, dice.whole(2, dice.one_of((5, 24))))
            text = dice.one_of(
                (words, words, f"【化{dice.whole(1, 99)}】", f"化合物{number}", f"{words[:3]}({number})")
            )
        case "data":
            text = dice.one_of(_DATA).format(dice.whole(1, 600))
        case _:
            text = dice.one_of((" ", " ", "-", ", ")).join(_word(dice) for _ in range(dice.whole(1, 6)))
    return level(text)


def phrase(kind: str, dice: Dice) -> str:
    """The next piece of running text, with the space after it."""
    if kind == "asian":
        return _asian(dice, 12)
    if kind == "sequence":
        return dice.one_of(("Ala ", "Gly ", "Ser ", "Leu ", "Lys ", "ggc ", "acgttgcatg "))
    if kind == "table":
        return dice.one_of((f"{dice.between(0, 200):.2f}", _number(dice), _word(dice))) + " " * dice.whole(2, 12)
    if dice.chance(1 if kind == "formulas" else 0.04):
        return "-" + vocabulary.spell(vocabulary.substituent(dice), dice) + dice.one_of((", ", "-, ", "- or "))
    return _word(dice) + " "
