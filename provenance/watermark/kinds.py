"""What kind of text this is, which sets how hard a model is steered and where a passage may be cut."""

from __future__ import annotations

import re
from typing import Literal

Kind = Literal["technical", "mixed", "prose"]

_TECHNICAL = re.compile(r"\d|[=_`{}\[\]|\\/+^#~]|\w[.(]\w|[a-z][A-Z]")
_TECHNICAL_FROM = 0.25
_PROSE_BELOW = 0.04
_FEWEST_WORDS = 12


def kind_of(text: str) -> Kind:
    """By the share of its words that are figures, names from code or symbols."""
    found = text.split()
    share = sum(bool(_TECHNICAL.search(word)) for word in found) / max(len(found), _FEWEST_WORDS)
    if share >= _TECHNICAL_FROM:
        return "technical"
    return "prose" if share < _PROSE_BELOW and len(found) >= _FEWEST_WORDS else "mixed"
