"""The reasons why a structure is not accepted. docs/flags.md lists them for users."""

from enum import StrEnum


class Flag(StrEnum):
    """One reason to look at a structure before trusting it. `meaning` says it in plain words."""

    meaning: str

    def __new__(cls, value: str, meaning: str) -> Flag:
        flag = str.__new__(cls, value)
        flag._value_, flag.meaning = value, meaning
        return flag

    MARKUSH = (
        "markush",
        "The drawing has an R group, a generic ring, an open count or bond order, or a bond into a ring.",
    )
    FRAGMENT = "fragment", "The drawing has an attachment point, or is a substituent in a table."
    POLYMER = "polymer", "The drawing has a repeat unit with an open count or open ends."

    UNREADABLE = "unreadable", "The picture could not be opened."
    NO_STRUCTURE = "no_structure", "No bond was found."
    INVALID_VALENCE = "invalid_valence", "An atom has more bonds than it can."
    DISCONNECTED = "disconnected", "The drawing is in several parts, which may belong together."
    HYDROGEN_COUNT = "hydrogen_count", "An atom's drawn hydrogens do not fit its bonds."
    UNBALANCED_CHARGE = "unbalanced_charge", "The charges do not add up to zero."
    UNKNOWN_LABEL = "unknown_label", "A label is neither a formula nor a known abbreviation."
    AMBIGUOUS_LABEL = "ambiguous_label", "A label has more than one sensible reading."
    IMPLAUSIBLE = "implausible", "The reading is unlikely chemistry, or the picture may be a pattern, a plot or text."
    UNCLEAR_SALT = "unclear_salt", "A counter-ion stands nearby, but its amount or its owner is uncertain."
    UNCLEAR_STEREO = "unclear_stereo", "A wedge or a ring in perspective gives no certain stereocentre."
    STEREO_NOTE = "stereo_note", "A note such as *R, rac or (S) may not agree with the stereo that is stored."

    UNEXPLAINED_INK = "unexplained_ink", "There is ink on or beside the drawing that the structure does not explain."
    CUT_OFF = "cut_off", "The drawing runs off the page or image."
    LOW_CONFIDENCE = "low_confidence", "The reader was unsure of an atom or a bond."
    LOW_RESOLUTION = "low_resolution", "The drawing has too few pixels for its letters and wedges to be trusted."
    TEXT_MISMATCH = (
        "text_mismatch",
        "The formula, mass or name printed with the drawing is not the structure's.",
    )
    DISAGREEMENT = "disagreement", "Other voters saw another molecule."
