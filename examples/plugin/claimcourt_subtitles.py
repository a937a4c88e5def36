"""A claimcourt plugin: SubRip subtitles as documents, and a reader that checks quotations word for word."""

import re
from collections.abc import Sequence
from pathlib import Path

from claimcourt.plugins import ExtractedText, Hardware, InputError

CUE = re.compile(r"^(\d\d:\d\d:\d\d),\d+ --> .*\n((?:.+\n?)+)", re.M)


def read_subtitles(path: Path, encoding: str | None) -> ExtractedText:
    extracted = ExtractedText()
    for time, words in CUE.findall(path.read_text(encoding or "utf-8-sig")):
        extracted.move(heading=time)  # a quotation from here on is cited by this time
        extracted.add(words, joint=" ")
    if not extracted.text:
        raise InputError("it has no subtitles")
    return extracted


class Verbatim:
    """A text supports a claim that it has word for word, and refutes one that it has but for a "not"."""

    identity = "rules 1"  # for a model, its name and revision
    max_tokens = 4096

    def __init__(self, hardware: Hardware, profile: str) -> None:
        """A model would keep `hardware.torch_device()`, and load its weights on the first read."""

    def read(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[float, float, float]]:
        return [self.chances(spaced(text), spaced(claim)) for text, claim in pairs]

    def chances(self, text: str, claim: str) -> tuple[float, float, float]:
        if claim in text:
            return 0.96, 0.01, 0.03
        if claim.replace(" not ", " ") in text.replace(" not ", " "):
            return 0.01, 0.96, 0.03
        return 0.02, 0.02, 0.96


def spaced(text: str) -> str:
    return " ".join(["", *re.findall(r"\w+", text.casefold()), ""])
