"""Raised figures, as a reader can take them in. Its tokeniser would turn 10⁶ into 106."""

from __future__ import annotations

import re
from decimal import Decimal

_PLAIN = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
_POWER = re.compile(r"(?<![\d.,])(?:(\d{1,6}(?:\.\d{1,6})?) ?[×x*·] ?)?(\d[\d.,]{0,20})(⁻?[⁰¹²³⁴-⁹]+)")
_MOST_DIGITS = 15


def with_powers_written_out(text: str) -> str:
    return text if text.isascii() else _POWER.sub(_written, text)


def _written(found: re.Match[str]) -> str:
    """A power of ten is given in full. Another may as well be a footnote's mark."""
    factor, base, power = found[1], found[2], found[3].translate(_PLAIN)
    if base == "10" and len(power) < 4 and abs(int(power)) <= _MOST_DIGITS:
        return f"{Decimal(factor or 1).scaleb(int(power)):,f}"
    return f"{found[0].removesuffix(found[3])}^{power}"
