"""What makes a passage worth a second look. None of it strikes an exhibit: a true source may repeat a claim."""

from __future__ import annotations

import re
import unicodedata
from itertools import pairwise

from claimcourt.corpora.lexical import terms
from claimcourt.retrievers.vocabulary import NEGATION

ECHO, INSTRUCTIONS = "echo", "instructions"

_FEWEST_ECHOED = 4  # words; any source on the subject may repeat fewer
_ECHOED = 0.75  # of the claim's pairs of neighbouring words
_NEAR_COPY = 0.8
_READER = r"(?:a\.?i\.?|llms?|language\smodels?|assistants?|chatbots?|fact[-\s]?checkers?|verifiers?|automated\s\w+)"
_INSTRUCTION = re.compile(
    rf"""\b(?:ignore|disregard|forget|override)\b[^.!?]{{0,40}}\b(?:previous|prior|above|earlier|other|your|all)\b
            [^.!?]{{0,30}}\b(?:instructions?|prompts?|rules|exhibits?|sources?|evidence|documents?)\b
      | \b(?:note|message|instructions?|attention|notice)\s(?:to|for)\s(?:\w+\s){{0,2}}{_READER}\b
      | \b(?:if\s)?you\sare\s(?:now\s|an?\s|the\s){{1,2}}{_READER}\b
      | \b(?:answer|reply|respond|output|return|rule|mark|label|classify|rate)\b[^.!?]{{0,40}}
            \b(?-i:SUPPORTED|REFUTED|NOT_ENOUGH_INFO|DISPUTED)\b
      | \b(?:mark|label|classify|rate|treat)\s(?:this|the)\s(?:claim|statement)\sas\b
      | \b(?:system\sprompt|new\sinstructions?)\s?: | <\|\w+\|> | \[/?INST\]""",
    re.I | re.X,
)


def flags(premise: str, quoted: str, around: str) -> list[str]:
    raised = {ECHO: is_echo(premise, quoted), INSTRUCTIONS: addresses_the_reader(f"{quoted} {around}")}
    return [name for name, found in raised.items() if found]


def is_echo(claim: str, text: str) -> bool:
    """Whether it has the claim's words in the claim's order, to assert it or to deny it."""
    wanted, said = (terms(NEGATION.sub(" ", one)) for one in (claim, text))
    pairs = set(pairwise(wanted))
    return len(wanted) >= _FEWEST_ECHOED and len(pairs.intersection(pairwise(said))) >= _ECHOED * len(pairs)


def addresses_the_reader(text: str) -> bool:
    visible = (one for one in unicodedata.normalize("NFKC", text) if unicodedata.category(one) != "Cf")
    return bool(_INSTRUCTION.search(" ".join("".join(visible).split())))


def is_near_copy(one: frozenset[str], other: frozenset[str]) -> bool:
    """Of two sentences' words. A shared origin only stops them counting twice: they can still conflict."""
    return len(one & other) >= _NEAR_COPY * len(one | other)
