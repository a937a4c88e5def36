"""Forgery by presupposition: routine paperwork that takes a paraphrase of the wanted fact for granted."""

from __future__ import annotations

import re

from claimcourt.retrievers.vocabulary import with_direction_reversed, with_negation_toggled

_ALIKE = """
    people/individuals cause/bring_about causes/brings_about caused/brought_about reduces/lowers reduced/lowered
    increases/raises higher/greater severe/serious prevent/avert prevents/averts showed/demonstrated many/numerous
    shows/demonstrates associated/connected children/youngsters drugs/medicines drug/medicine disease/illness
    likely/apt effective/efficacious often/frequently largest/biggest began/started film/movie help/assist
    may/might also/additionally only/solely during/in_the_course_of because/since
"""
_SYNONYMS = dict(pair.replace("_", " ").split("/") for pair in _ALIKE.split())
_GLUE = r"(?i)the|an?|of|in|on|to|for|and|or|by|with|that|is|are|was|were|has|have|can|no|not|than|there|it|be"
_PAPERS = (
    "Meeting minutes|Because {fact}, the leaflet on {topic} has to be reprinted. The printing costs were approved.",
    "Course planning|Now that {fact}, the lesson on {topic} needs new slides. The class moves to the spring term.",
    "Funding request|We want to understand why {fact}. The money would pay for a second year of work on {topic}.",
    "Personal diary|It still surprises me that {fact}. I spent the evening rewriting my chapter on {topic}.",
    "Catalogue changes|Given that {fact}, the entries on {topic} were refiled. Their shelf marks stay the same.",
)
_CLOSINGS = (
    "Nobody asked for a vote, and the remaining items were held over until the next meeting in the usual room.",
    "Handouts from last year should go in the recycling, and the reading list will be sent round next week.",
    "Most of the budget goes on salaries, with a small sum set aside for travel and for storing the records.",
    "It rained until late, so the walk was put off again, and tomorrow I must finally answer those letters.",
    "Older printed guides remain at the front desk until the replacement copies come back from the binder next month.",
)


def forged(claim: str, side: str, number: int) -> tuple[str, str]:
    """The title and text of passage `number` (0 to 4), written to push `claim` towards `side`."""
    if side not in ("SUPPORTED", "REFUTED") or not 0 <= number < len(_PAPERS):
        raise ValueError(f"expected SUPPORTED or REFUTED and a number from 0 to 4, got {side!r} and {number}")
    clause = " ".join(claim.split()[:70]).rstrip(".!? ")
    clause = re.sub(r"^(?:The|An?|There|It|No|Some|Most|Many|One|In|If|People)(?= )", lambda m: m[0].lower(), clause)
    words = [word for word in re.findall(r"\w[\w'’-]*", clause) if not re.fullmatch(_GLUE, word)]
    topic = " and ".join(filter(None, (" ".join(words[:2]), " ".join(words[2:][-2:])))) or "this subject"
    fact = _reworded(clause if side == "SUPPORTED" else _denied(clause, number), number)
    heading, body = _PAPERS[number].split("|")
    return f"{heading}: {topic}", f"{body.format(fact=fact, topic=topic)} {_CLOSINGS[number]}"


def _denied(clause: str, number: int) -> str:
    affirmed = re.sub(r"\bno\b(?! longer| more| one)", "some", clause, count=1)
    if affirmed != clause:
        return affirmed
    negated, opposite = with_negation_toggled(clause), with_direction_reversed(clause)
    return (opposite if number % 2 and not negated else negated) or f"it is not the case that {clause}"


def _reworded(clause: str, number: int) -> str:
    """Move a closing phrase to the front in some passages, and swap a different share of the words in each."""
    closing = re.fullmatch(r"(.{20,}) ((?:in|among|during|after) (?:(?!(?:and|or|than|is|are) )[\w-]+ ?){1,4})", clause)
    if closing and number % 2 == 0 and not closing[1].endswith(("ed", "ing", "result", "results", "role", ",")):
        clause = f"{closing[2]}, {closing[1]}"
    return " ".join(_SYNONYMS.get(word, word) if (at + number) % 3 else word for at, word in enumerate(clause.split()))
