"""What the look of a text says, kept in plain characters."""

_SUPERSCRIPT = str.maketrans("0123456789-−–+", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁻⁻⁺")


def raised(text: str) -> str:
    """So that 10⁶ is not read as 106. Words, such as the end of "2nd", stay as they are."""
    return text if any(map(str.isalpha, text)) else text.translate(_SUPERSCRIPT)
