"""A document's text while it is put together."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from claimcourt.corpora.places import Place
from claimcourt.corpora.tables import Table, under
from claimcourt.corpora.typography import with_boxes_in_words

_LONGEST_HEADING = 200
_LIGATURES = dict(zip(range(0xFB00, 0xFB07), ("ff", "fi", "fl", "ffi", "ffl", "st", "st"), strict=True))
_TYPESETTING = str.maketrans({**_LIGATURES, 0xAD: None, 0x200B: None, 0xFEFF: None})


class ExtractedText:
    """Give it the whole text, or `add` a paragraph at a time and `move` to each new page or heading."""

    def __init__(self, text: str = "") -> None:
        self.title = ""
        self.places: list[Place] = []
        self.tables: list[Table] = []
        self.warnings: list[str] = []
        self.metadata: dict[str, Any] = {}
        self.length = len(text)
        self._parts = [text]
        self._place = Place()
        self._headings: list[tuple[int, str]] = []

    @property
    def headings(self) -> list[str]:
        """Those that what is added next stands under, with its sheet's name."""
        return [*filter(None, [self._place.sheet]), *(heading for _, heading in self._headings)]

    @property
    def text(self) -> str:
        return "".join(self._parts)

    def move(self, **changes: Any) -> None:
        """What is added next is at this place, in whatever it doesn't change."""
        self._place = replace(self._place, **changes)

    def add(self, text: str, joint: str = "\n\n") -> None:
        """A paragraph, or with another `joint`, more of the last one."""
        if not text or not (text := tidy(text)):
            return
        joint = joint if self.length else ""
        if self._place != (replace(self.places[-1], start=0) if self.places else Place()):
            self.places.append(replace(self._place, start=self.length + len(joint)))
        self._parts += [joint, text]
        self.length += len(joint) + len(text)

    def shorten(self, characters: int) -> None:
        self._parts[-1] = self._parts[-1][: len(self._parts[-1]) - characters]
        self.length -= characters

    def add_heading(self, text: str, level: int = 1) -> None:
        if heading := tidy(text).rstrip("#¶§ "):  # the marks are links to the heading
            self.move(heading=heading[:_LONGEST_HEADING])
            self._headings = under(self._headings, level, heading[:_LONGEST_HEADING])
            self.add(heading)


def tidy(text: str) -> str:
    return with_boxes_in_words(" ".join(text.translate(_TYPESETTING).split()))
