"""An error's message as a page should give it. Most are written for a terminal, and end by naming a flag."""

from __future__ import annotations

import logging
import re
from functools import lru_cache

log = logging.getLogger(__name__)

_SENTENCE_END = re.compile(r"(?<=[.!?]) (?=[A-Z`])")
_OF_THE_TERMINAL = re.compile(r"(?<!\S)--[a-z]|`(?:claimcourt|recheck) ")
_FOR_THE_KEEPER = "Whoever runs this server can put that right: its terminal says how."
_REMEDIES = {
    "--claim-column": "Type the right one under Column, or add that header.",
    "--encoding": "Save it as UTF-8, and add it again.",
    "--text-column": "Head the column that has the documents' words “text”, and add it again.",
    "--sources-column": "If that column holds notes, give it another heading.",
    "--outside": "The desk asks no outside source, so it was left as it is.",
    "--corpus:": "",
    "--workspace": "",
    "`claimcourt ingest PATH`": "Add some under Documents.",
    "`claimcourt corpus show`": "The ids are listed under Documents.",
    "Split it": "Split it.",
}


def for_a_page(message: str) -> str:
    """The cause is kept. A remedy that takes a terminal becomes the page's own, or else goes to the server's log."""
    cause, *rest = _SENTENCE_END.split(message)
    said = [_remedy(one) if _OF_THE_TERMINAL.search(one) else one for one in rest]
    if _FOR_THE_KEEPER in said:
        _log_once(message)
    return " ".join([cause, *dict.fromkeys(filter(None, said))])


def _remedy(sentence: str) -> str:
    return next((ours for theirs, ours in _REMEDIES.items() if theirs in sentence), _FOR_THE_KEEPER)


@lru_cache(maxsize=100)
def _log_once(message: str) -> None:
    log.error("%s", message)
