"""What the look of a text says, kept in plain characters."""

import re

TICKED, UNTICKED = "☒", "☐"
NOT_TICKED = f"{UNTICKED} (not ticked)"

_SUPERSCRIPT = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")
_LETTERS = dict(zip("abcdefghijklmnoprstuvwxyz", "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ", strict=True))
_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_GREEK = zip("abgdezhqiklmnxprstufcywDSWFGLPQ", "αβγδεζηθικλμνξπρστυφχψωΔΣΩΦΓΛΠΘ", strict=True)
_SIGNS = zip("-\xa3\xb3\xb1\xb4\xb0\xb7\xb8\xb9\xbb\xae\xa5", "−≤≥±×°•÷≠≈→∞", strict=True)
_MARKS = zip("\xa8opqr\xfe\xfdx\xfc\xfb\xa7l\xd8", f"{UNTICKED * 5}{TICKED * 3}✓✗•••", strict=True)
_FONTS = {
    "symbol": dict((*_GREEK, *_SIGNS)),
    "wingdings": dict(_MARKS),
    "wingdings 2": {"\xa3": UNTICKED, **dict.fromkeys("QRST", TICKED), "P": "✓", "O": "✗"},
}
_BARE_BOX = re.compile(f"{UNTICKED}(?! \\(not ticked)|(?<!\\S)[□◻❏❑]")


def raised(text: str) -> str:
    """So that 10⁶ is not read as 106. Words, such as the end of "2nd", stay as they are."""
    if any(map(str.isalpha, text)):
        return _LETTERS.get(text, text)
    return f"^{text}" if re.fullmatch(r"[-−+]?\d+\.\d+", text) else text.translate(_SUPERSCRIPT)


def lowered(text: str) -> str:
    """For what stands against a figure, as in log₁₀5. Elsewhere it stays, since people search for CO2."""
    return text.translate(_SUBSCRIPT)


def symbol(text: str, font: str) -> str:
    """These fonts draw other signs for plain letters, so that 5 μg is stored as "5 mg"."""
    if not (drawn := _FONTS.get(font.lower())):
        return text
    codes = (chr(ord(one) - 0xF000) if "\uf020" <= one <= "\uf0ff" else one for one in text)
    return "".join(drawn.get(code, code) for code in codes)


def with_boxes_in_words(text: str) -> str:
    """A reader takes no notice of an empty box, and would count the statement beside it as made."""
    if text.isascii() or not _BARE_BOX.search(text):
        return text
    return " ".join(_BARE_BOX.sub(f"{NOT_TICKED} ", text).split())
