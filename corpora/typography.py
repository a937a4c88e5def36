"""What the look of a text says, kept in plain characters."""

import re

TICKED, UNTICKED = "☒", "☐"

_SUPERSCRIPT = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_GREEK = zip("abgdezhqiklmnxprstufcywDSWFGLPQ", "αβγδεζηθικλμνξπρστυφχψωΔΣΩΦΓΛΠΘ", strict=True)
_SIGNS = zip("-\xa3\xb3\xb1\xb4\xb0\xb7\xb8\xb9\xbb\xae\xa5", "−≤≥±×°•÷≠≈→∞", strict=True)
_MARKS = zip("\xa8opqr\xfe\xfdx\xfc\xfb\xa7l\xd8", f"{UNTICKED * 5}{TICKED * 3}✓✗•••", strict=True)
_FONTS = {
    "symbol": dict((*_GREEK, *_SIGNS)),
    "wingdings": dict(_MARKS),
    "wingdings 2": {"\xa3": UNTICKED, **dict.fromkeys("QRST", TICKED), "P": "✓", "O": "✗"},
}
_BARE_BOX = re.compile(f"{UNTICKED}(?! \\(not ticked)")


def raised(text: str) -> str:
    """So that 10⁶ is not read as 106. Words, such as the end of "2nd", stay as they are."""
    return text if any(map(str.isalpha, text)) else text.translate(_SUPERSCRIPT)


def symbol(text: str, font: str) -> str:
    """These fonts draw other signs for plain letters, so that 5 μg is stored as "5 mg"."""
    if not (drawn := _FONTS.get(font.lower())):
        return text
    codes = (chr(ord(one) - 0xF000) if "\uf020" <= one <= "\uf0ff" else one for one in text)
    return "".join(drawn.get(code, code) for code in codes)


def with_boxes_in_words(text: str) -> str:
    """A reader takes no notice of an empty box, and would count the statement beside it as made."""
    return " ".join(_BARE_BOX.sub(f"{UNTICKED} (not ticked) ", text).split()) if UNTICKED in text else text
