"""The words on which an English claim turns: negations, directions, figures and names."""

from __future__ import annotations

import re

from claimcourt.corpora.lexical import STOP_WORDS

NEGATION = re.compile(r"\b(?:not|no|never|neither|nor|cannot|without)\b|n['’]t\b", re.I)
AUXILIARY = re.compile(r"\b(?:is|are|was|were|can|will|does|did|should|must|could|would|(?:has|have|had)(?= been))\b")
# A figure standing alone: the 19 of COVID-19 and the 53 of p53 belong to names.
FIGURE = re.compile(r"(?<![\w.,])(?<![^\W\d]-)\d+(?:,\d{3})*(?:\.\d+)?(?!-?[A-Z]|\d|[.,]\d)")
_WORD = re.compile(r"[^\W_][\w'’-]*")

_OPPOSED = """
    increase/decrease increases/decreases increased/decreased increasing/decreasing raises/lowers raised/lowered
    enhance/reduce enhances/reduces enhanced/reduced improve/worsen improves/worsens improved/worsened
    promote/inhibit promotes/inhibits promoted/inhibited activates/suppresses activated/suppressed induces/blocks
    cause/prevent causes/prevents caused/prevented rise/fall rises/falls rose/fell rising/falling grew/shrank
    higher/lower highest/lowest high/low more/less most/least larger/smaller largest/smallest longer/shorter
    better/worse best/worst faster/slower stronger/weaker older/younger oldest/youngest above/below before/after
    earlier/later first/last won/lost gain/loss positive/negative positively/negatively effective/ineffective
    safe/unsafe common/rare likely/unlikely always/never majority/minority similar/different success/failure
    successful/unsuccessful accepted/rejected supported/opposed allowed/banned dependent/independent
    upregulated/downregulated warmer/cooler warming/cooling opened/closed
"""
OPPOSITES = {a: b for pair in _OPPOSED.split() for a, b in (pair.split("/"), pair.split("/")[::-1])}


def figures(text: str) -> set[str]:
    return {figure.replace(",", "") for figure in FIGURE.findall(text)}


def names(text: str) -> list[str]:
    """Runs of capitalised words, and codes such as "p53". A lone first word may only be starting its sentence."""
    runs: list[tuple[int, int]] = []
    for word in _WORD.finditer(text):
        coded = any(c.isdigit() for c in word[0]) and word[0][0].isalpha()
        if (word[0] == word[0].lower() and not coded) or (word[0].lower() in STOP_WORDS and not word[0][1:].isupper()):
            continue
        if runs and text[runs[-1][1] : word.start()] == " ":
            runs[-1] = (runs[-1][0], word.end())
        else:
            runs.append(word.span())
    found = [re.sub(r"['’]s$", "", text[start:end]) for start, end in runs if not _merely_initial(text, start, end)]
    return list(dict.fromkeys(found))


def with_direction_reversed(text: str) -> str | None:
    for word in _WORD.finditer(text):
        if opposite := OPPOSITES.get(word[0].lower() if word.start() == 0 else word[0]):
            return text[: word.start()] + (opposite if word.start() else opposite.capitalize()) + text[word.end() :]
    return None


def with_negation_toggled(text: str) -> str | None:
    for negative, positive in (
        (r"\bcannot\b|\bcan['’]t\b", "can"),
        (r"\bwon['’]t\b", "will"),
        (r" not\b|n['’]t\b", ""),
    ):
        if re.search(negative, text):
            return re.sub(negative, positive, text, count=1)
    if NEGATION.search(text) or not AUXILIARY.search(text):
        return None
    return AUXILIARY.sub(r"\g<0> not", text, count=1)


def _merely_initial(text: str, start: int, end: int) -> bool:
    opens_sentence = start == 0 or text[:start].rstrip().endswith((".", "!", "?"))
    return opens_sentence and text[start:end].replace("-", "").isalpha() and text[start + 1 : end].islower()
