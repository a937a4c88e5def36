"""A form's tick boxes. A reader takes the words beside an empty one for a statement."""

from __future__ import annotations

import re
from collections.abc import Iterator

from claimcourt.corpora.splitting import sentence_spans
from claimcourt.corpora.typography import UNTICKED
from claimcourt.retrievers.queries import coverage
from claimcourt.retrievers.vocabulary import NEGATION

_BOX = re.compile(rf"({UNTICKED}(?: \(not ticked\))?|[☒☑✓✔])")
_YES = re.compile(r"\W*yes\W*", re.I)


def unticked_item(claim: str, passage: str) -> str | None:
    """The words that the claim rests on, if their box is empty and nothing else says as much."""
    if UNTICKED not in passage:
        return None
    items = [(coverage(claim, words), not is_empty, words) for words, is_empty in _items(passage)]
    share, is_stated, words = max(items, default=(0, True, ""))
    denies_it = NEGATION.search(claim) and not NEGATION.search(words)
    return None if is_stated or not share or denies_it else words.strip(" .;:")


def _items(passage: str) -> Iterator[tuple[str, bool]]:
    """Each run of words, and whether it has an empty box. A question has that of its "yes"."""
    runs: list[tuple[str, bool]] = []
    for start, end in sentence_spans(passage):
        pieces = _BOX.split(passage[start:end])
        words, empty = pieces[::2], [box.startswith(UNTICKED) for box in pieces[1::2]]
        boxes_lead = any(map(str.isalnum, words[-1]))
        runs += zip(words, [False, *empty] if boxes_lead else [*empty, False], strict=True)
    runs = [run for run in runs if any(map(str.isalnum, run[0]))]
    for (text, is_empty), (following, its_box) in zip(runs, [*runs[1:], ("", False)], strict=False):
        yield text, is_empty or (its_box and bool(_YES.fullmatch(following)))
