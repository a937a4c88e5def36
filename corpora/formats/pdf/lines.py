"""From a page's words to rows, and to the stretches of each row that belong together."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import attrgetter

from claimcourt.corpora.formats.extracted import tidy
from claimcourt.corpora.formats.pdf.marks import UNKNOWN, Word
from claimcourt.corpora.formats.reading_order import Box
from claimcourt.corpora.typography import TICKED, UNTICKED, lowered, raised

Row = list[Word]

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
MARKER = re.compile(rf"[•▪◦●■○–*{TICKED}{UNTICKED}{UNKNOWN}-]|\(?(?:\d{{1,2}}|[a-z]|[ivx]{{1,4}})[.)]|\[\d{{1,3}}\]")

_LEFT_TO_RIGHT = re.compile(r"[A-Za-z\d]+(?:[.,:/%-][A-Za-z\d]+)*%?")
_CURRENCIES = ("$", "€", "£", "¥")
_LEADER = re.compile(r"[._…·]{3,}")
_NOTE_MARK = re.compile(r"(?:(?<=[.,;:!?])|(?<=[.,;:!?]\s))[⁰¹²³⁴-⁹]+(?:[,⁻][⁰¹²³⁴-⁹]+)*(?![\w⁄])")
_NUMERATOR = re.compile(r"[⁰¹²³⁴-⁹]+(?=⁄)")
_ACCENTS = dict(zip("¨´ˆ˜ˇ˘˚", "\u0308\u0301\u0302\u0303\u030c\u0306\u030a", strict=True))
_LOOSE_ACCENT = re.compile("([¨ˆ˜ˇ˘˚]|´(?=[aeiouı]))([A-Za-zı])")
_GAP, _WIDE_GAP = 0.8, 3  # in ems: what may part two columns, and what surely does


@dataclass(slots=True)
class Stretch:
    """Words that are read together: a column's line, or a table's cell."""

    text: str
    left: float
    right: float
    base: float
    size: float
    bold: bool
    row: int

    @property
    def box(self) -> Box:
        return Box(self.left, self.base - 0.7 * self.size, self.right, self.base + 0.1 * self.size)


def rows_of(words: Sequence[Word], rules: Sequence[Box]) -> list[Row]:
    """Down the page, each from the left. What is struck out, or only numbers the lines, is left out."""
    rows = _level(words)
    if _attach_scripts(rows):
        rows = _level(words)
    _strike(rows, rules)
    rows = [kept for row in rows if (kept := list(_printed_once(row)))]
    for side in (0, -1):
        for row in _numbered_lines(rows, side):
            row.pop(side)
        rows = list(filter(None, rows))
    return rows


def stretches_of(rows: Sequence[Row]) -> list[Stretch]:
    found = []
    for number, row in enumerate(rows):
        start = 0
        for place, (before, word) in enumerate(pairwise(row), 1):
            if word.left - before.right > _GAP * min(before.size, word.size) and _is_parted(rows, number, start, place):
                found.append(stretch(row[start:place], number))
                start = place
        found.append(stretch(row[start:], number))
    return _with_signs([one for one in found if one.text])


def cells_of(row: Row) -> list[str]:
    """By its own gaps alone."""
    starts = [place for place, (a, b) in enumerate(pairwise(row), 1) if b.left - a.right > _GAP * a.size]
    return [one.text for one in _with_signs([stretch(row[a:b]) for a, b in pairwise([0, *starts, len(row)])])]


def _with_signs(stretches: Sequence[Stretch]) -> list[Stretch]:
    """A currency's sign stands at its column's left, far from its figure."""
    kept: list[Stretch] = []
    for one in stretches:
        if kept and kept[-1].text in _CURRENCIES and kept[-1].row == one.row:
            sign = kept.pop()
            one.text, one.left = sign.text + one.text, sign.left
        kept.append(one)
    return kept


def stretch(words: Sequence[Word], row: int = 0) -> Stretch:
    usual = max(words, key=lambda word: len(word.text))
    is_bold = 2 * sum(len(word.text) for word in words if word.bold) > sum(len(word.text) for word in words)
    return Stretch(_text(words), words[0].left, words[-1].right, usual.base, round(usual.size, 1), is_bold, row)


def _level(words: Sequence[Word]) -> list[Row]:
    rows: list[Row] = []
    for word in sorted(words, key=attrgetter("base")):
        if not rows or word.base - rows[-1][0].base > 0.2 * min(word.size, rows[-1][0].size):
            rows.append([])
        rows[-1].append(word)
    return [sorted(row, key=attrgetter("left")) for row in rows]


def _attach_scripts(rows: Sequence[Row]) -> bool:
    """What is raised or lowered beside a word goes on that word's line. Returns whether anything moved."""
    moved, bases, sizes = False, [row[0].base for row in rows], [max(word.size for word in row) for row in rows]
    for number, row in enumerate(rows):
        near = range(max(number - 3, 0), min(number + 4, len(rows)))
        others = [one for n in near if abs(bases[n] - bases[number]) < 0.65 * sizes[n] for one in rows[n]]
        if len(others) == len(row) and min(word.size for word in row) > 0.9 * sizes[number]:
            continue
        reach = 0.35 * max(sizes[n] for n in near)
        for word in (word for word in row if len(word.text) < 12):
            left, right = word.left - reach, word.right + reach
            touching = [one for one in others if one.right > left and one.left < right and one.base != word.base]
            if (beside := next((one for one in touching if _is_script(word, one)), None)) is not None:
                if word.base < beside.base:
                    word.text = raised(word.text)
                elif any(_meets_a_digit(word, one) for one in touching if _is_script(word, one)):
                    word.text = lowered(word.text)
                word.base, word.size, word.spaced, moved = beside.base, beside.size, False, True
    return moved


def _meets_a_digit(word: Word, other: Word) -> bool:
    return other.text[-1].isdigit() if other.left < word.left else other.text[0].isdigit() and not other.spaced


def _is_script(word: Word, of: Word) -> bool:
    follows, leads = (-0.3 < gap / of.size < 0.35 for gap in (word.left - of.right, of.left - word.right))
    rise = (of.base - word.base) / of.size
    if word.size < 0.9 * of.size:
        return (follows or leads) and word.size > 0.3 * of.size and 0.12 < abs(rise) < 0.65
    return follows and 0.25 < rise < 0.65 and word.size <= of.size and word.text.lstrip("-−").isdigit()


def _strike(rows: Sequence[Row], rules: Sequence[Box]) -> None:
    """A line through words, that ends where they do."""
    bases = [row[0].base for row in rows]
    for rule in (one for one in rules if one.right - one.left > one.bottom - one.top):
        depth = (rule.top + rule.bottom) / 2
        for row in rows[bisect_left(bases, depth) : bisect_right(bases, depth + 12)]:
            crossed = [
                word
                for word in row
                if word.left < rule.right and rule.left < word.right and 0.15 < (word.base - depth) / word.size < 0.5
            ]
            if crossed and max(crossed[0].left - rule.left, rule.right - crossed[-1].right) < 0.6 * crossed[0].size:
                for word in (word for word in crossed if len(word.middles) == len(word.text)):
                    kept = [
                        one for one in zip(word.text, word.middles, strict=True) if not rule.left < one[1] < rule.right
                    ]
                    word.text, word.middles = "".join(letter for letter, _ in kept), [middle for _, middle in kept]


def _printed_once(row: Row) -> Iterator[Word]:
    """Bold or a shadow may be the same word again, a little to one side."""
    last = None
    for word in row:
        is_again = last and last.text == word.text and word.left - last.left < 0.3 * (word.right - word.left)
        if word.text and not is_again and not _LEADER.fullmatch(word.text):
            yield (last := word)


def _numbered_lines(rows: Sequence[Row], side: int) -> list[Row]:
    """Those that have a margin's number on that side: it counts lines, and the sentences run on past it."""
    counted = [
        (number, row)
        for number, row in enumerate(rows)
        if re.fullmatch("[0-9]{1,5}", row[side].text) and (len(row) == 1 or _gap(row, side) > 0.4 * row[side].size)
    ]
    if len(counted) < 2:
        return []
    numbers = {id(row[side]) for _, row in counted}
    edges = sorted(one.left if side == 0 else -one.right for row in rows for one in row if id(one) not in numbers)
    edge = edges[len(edges) // 50] if edges else 0  # a running header may reach further
    counted = [
        one for one in counted if (one[1][0].right if side == 0 else -one[1][-1].left) <= edge + one[1][side].size
    ]
    steps = [(int(b[side].text) - int(a[side].text), m - n) for (n, a), (m, b) in pairwise(counted)]
    is_enough = len(steps) > 1 or (steps == [(5, 5)] and int(counted[0][1][side].text) % 5 == 0)
    if not is_enough or sum(step in (1, 5, 10) and 0 < apart <= 2 * step for step, apart in steps) < 0.7 * len(steps):
        return []
    texts = [
        [one for one in row if id(one) not in numbers]
        for row in rows[counted[0][0] : counted[-1][0] + 1]
        if len(row) > (id(row[side]) in numbers)
    ]
    whole = [row for row in texts if len(row) > 3 and all(b.left - a.right < 2 * a.size for a, b in pairwise(row))]
    is_prose = 2 * len(whole) > len(texts) and 4 * sum(row[0].text[0].islower() for row in whole) >= len(whole)
    is_ruled_paper = len(counted) >= 20 and len(texts) < 0.9 * len(counted)
    return [row for _, row in counted] if is_prose or is_ruled_paper else []


def _gap(row: Row, side: int) -> float:
    return row[1].left - row[0].right if side == 0 else row[-1].left - row[-2].right


def _is_parted(rows: Sequence[Row], number: int, start: int, place: int) -> bool:
    """A gap in a justified line has words above and below it, and one between columns hasn't."""
    before, word = rows[number][place - 1 : place + 1]
    width = (word.left - before.right) / min(before.size, word.size)
    if word.text in _CURRENCIES and before.text[-1] in "0123456789)—":
        return True
    if word.is_filled_in or before.is_filled_in:
        return word.text in (TICKED, UNTICKED) if before.is_filled_in == word.is_filled_in else False
    if place - start == 1 and MARKER.fullmatch(before.text) and width < 4 and (place == 1 or before.text != "-"):
        return False
    return width > _WIDE_GAP or any(_is_clear(rows, number, step, before, word) for step in (-1, 1))


def _is_clear(rows: Sequence[Row], number: int, step: int, before: Word, after: Word) -> bool:
    """Whether the gap goes on through the next lines, up or down, with words on both its sides."""
    near = (rows[n] for n in range(number + step, number + 6 * step, step) if 0 <= n < len(rows))
    words = [one for row in near if abs(row[0].base - before.base) < 4 * before.size for one in row]
    left, right, least = before.right, after.left, 0.7 * min(before.size, after.size)
    for one in (one for one in words if one.right > before.right and one.left < after.left):
        left, right = (
            (max(left, one.right), right) if one.left - left < right - one.right else (left, min(right, one.left))
        )
    return right - left > least and any(one.right <= left for one in words) and any(one.left >= right for one in words)


def _text(words: Sequence[Word]) -> str:
    groups = [[words[0]]]
    for before, word in pairwise(words):
        gap = (word.left - before.right) / word.size
        if gap > (0.03 if word.spaced else 0.14) or word.is_filled_in or before.is_filled_in:
            groups.append([])
        groups[-1].append(word)
    text = " ".join("".join(word.text for word in group) for group in groups)
    if text.isascii():
        return text
    if RIGHT_TO_LEFT.search(text):
        text = _in_spoken_order(groups)
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _LOOSE_ACCENT.sub(_accented, re.sub(r"^− (?=\d)", "−", text))
    # After punctuation a raised number points to a footnote. Before a fraction's bar it is a numerator.
    text = _NUMERATOR.sub(lambda found: unicodedata.normalize("NFKC", found[0]), _NOTE_MARK.sub("", text))
    # A sign with no letter to it is a bullet if it opens a line. Before a number it may as well be a minus.
    return tidy(re.sub(rf"^{UNKNOWN}(?= \D)", "•", text))


def _accented(found: re.Match[str]) -> str:
    """TeX draws an accent, and then the letter under it."""
    mark = _ACCENTS[found[1]]
    return unicodedata.normalize("NFC", found[2].replace("ı", "i") + mark)


def _in_spoken_order(groups: Sequence[Sequence[Word]]) -> str:
    """Hebrew and Arabic run from the right, but for the numbers and Latin words in them."""

    def spoken(group: Sequence[Word]) -> str:
        if not all(word.middles for word in group):
            return "".join(word.text for word in group)
        letters = sorted(
            (one for word in group for one in zip(word.text, word.middles, strict=False)), key=lambda one: -one[1]
        )
        return _LEFT_TO_RIGHT.sub(lambda found: found[0][::-1], "".join(letter for letter, _ in letters))

    seen = [("".join(word.text for word in group), group) for group in groups]
    whole = "".join(text for text, _ in seen)
    from_right = 2 * len(RIGHT_TO_LEFT.findall(whole)) >= sum(map(str.isalpha, whole))
    runs = []
    for is_latin, run in groupby(
        seen, lambda one: bool(re.search("[A-Za-z]", one[0])) or not (from_right or RIGHT_TO_LEFT.search(one[0]))
    ):
        own = list(run)
        runs.append(
            " ".join(text for text, _ in own) if is_latin else " ".join(spoken(group) for _, group in own[::-1])
        )
    text = " ".join(runs[::-1] if from_right else runs)
    return re.sub("[\ufb1d-\ufdff\ufe70-\ufefc]+", lambda found: unicodedata.normalize("NFKC", found[0]), text)
