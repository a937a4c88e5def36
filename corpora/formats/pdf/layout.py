"""From what a page draws to its blocks of text and its tables, in reading order."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from claimcourt.corpora.formats.pdf.aligned import Found, aligned_tables, is_figure
from claimcourt.corpora.formats.pdf.lines import RIGHT_TO_LEFT, Stretch, cells_of, rows_of, stretches_of
from claimcourt.corpora.formats.pdf.marks import Marks, Word, turned
from claimcourt.corpora.formats.pdf.overlays import read_words
from claimcourt.corpora.formats.pdf.paragraphs import FINISHED, UNSPACED, Block, Line
from claimcourt.corpora.formats.pdf.ruled import ruled_tables
from claimcourt.corpora.formats.reading_order import Box, in_reading_order

Chain = list[Stretch]

_MARGIN = 0.08  # of the page, where what runs up its side is a stamp, unless it is a sentence
_OPENING_ROWS = 5  # which may be the last of a table on the page before
_FULL_LINE_CHARS = 18
_WIDEST_SPACING, _USUAL_SPACING = 2.5, 1.55  # ems from one line to the next


def blocks_of(marks: Marks) -> list[Block]:
    """Text that is turned follows the rest."""
    words, sizes = read_words(marks), Counter[int]()
    for word in words:
        sizes[word.angle] += len(word.text)
    blocks: list[Block] = []
    for angle in sorted(sizes, key=lambda angle: (angle % 90 != 0, -sizes[angle])):
        own = [word for word in words if word.angle == angle]
        if angle % 90:
            reach = 2 * max(map(abs, marks.frame))
            blocks += _blocks(own, [], Box(-reach, -reach, reach, reach))
            continue
        frame = turned(marks.frame, angle)
        is_stamp = blocks and not any(FINISHED.search(word.text) for word in own[-1:])
        margin = _MARGIN * (frame.bottom - frame.top) if is_stamp else 0
        shown = [one for one in own if frame.top + margin < one.base < frame.bottom - margin + one.size]
        shown = [one for one in shown if one.right > frame.left and one.left < frame.right]
        blocks += _blocks(shown, [turned(rule, angle) for rule in marks.rules], frame) if shown else []
    return blocks


def _blocks(words: Sequence[Word], rules: Sequence[Box], frame: Box) -> list[Block]:
    rows = rows_of(words, rules)
    tables = list(ruled_tables(rows, rules))
    stretches = stretches_of(rows)
    prose = _running_text(stretches)
    in_prose = {id(one) for chain in prose for one in chain}
    aligned, loose = aligned_tables([one for one in stretches if id(one) not in in_prose], list(map(_box, prose)))
    pieces: list[Chain | Found] = [*prose, *([one] for one in _with_values(loose)), *tables, *aligned]
    cells = {number: cells_of(row) for number, row in enumerate(rows[:_OPENING_ROWS])}
    text = "".join(one.text for one in stretches)
    from_right = not text.isascii() and 2 * len(RIGHT_TO_LEFT.findall(text)) > len(text)

    def box(piece: Chain | Found) -> Box:
        found = piece.box if isinstance(piece, Found) else _box(piece)
        return Box(-found.right, found.top, -found.left, found.bottom) if from_right else found

    blocks, last = list[Block](), None
    for piece in in_reading_order(pieces, box):
        if isinstance(piece, Found):
            blocks.append(Block([], [row[::-1] for row in piece.rows] if from_right else piece.rows))
            last = None
            continue
        for one in piece:
            if (
                not last
                or not _is_beneath(last, one, _USUAL_SPACING if one is piece[0] else _WIDEST_SPACING)
                or (one is piece[0] and one.bold != last.bold)
            ):
                blocks.append(Block([]))
            left, right = (-one.right, -one.left) if from_right else (one.left, one.right)
            depth = (one.base - one.size - frame.top) / (frame.bottom - frame.top)
            blocks[-1].lines.append(Line(one.text, left, right, depth, one.size, one.bold, cells.get(one.row, ())))
            last = one
    return blocks


def _box(chain: Chain) -> Box:
    return Box(min(one.left for one in chain), chain[0].box.top, max(one.right for one in chain), chain[-1].box.bottom)


def _is_beneath(above: Stretch, below: Stretch, ems: float) -> bool:
    overlaps = above.left < below.right and below.left < above.right
    return overlaps and abs(above.size - below.size) < 0.6 and 0.5 < (below.base - above.base) / above.size <= ems


def _running_text(stretches: Sequence[Stretch]) -> list[Chain]:
    """Lines whose sentences run on from one to the next."""
    chains: list[Chain] = []
    recent: list[Chain] = []
    for one in stretches:
        recent = [chain for chain in recent if one.base - chain[-1].base <= _WIDEST_SPACING * chain[-1].size]
        above = [chain for chain in recent if chain[-1].left < one.right and one.left < chain[-1].right]
        if len(above) == 1 and _runs_on(above[0][-1], one):
            above[0].append(one)
        else:
            chains.append([one])
            recent = [*(chain for chain in recent if not any(chain is other for other in above)), chains[-1]]
    figures = Counter(one.row for one in stretches if is_figure(one.text))
    # A table's label may be wrapped too.
    return [chain for chain in chains if len(chain) > 1 and not _is_label(chain, [figures[one.row] for one in chain])]


def _is_label(chain: Chain, figures: Sequence[int]) -> bool:
    return any(figures) and (len(chain) < 3 or all(figures)) and not FINISHED.search(chain[-1].text)


def _runs_on(last: Stretch, line: Stretch) -> bool:
    is_unspaced = bool(UNSPACED.match(last.text[-1]) or RIGHT_TO_LEFT.match(last.text[-1]))
    if len(last.text) * (1 + is_unspaced) < _FULL_LINE_CHARS or not _is_beneath(last, line, _WIDEST_SPACING):
        return False
    is_justified = len(line.text) > 2 * _FULL_LINE_CHARS and abs(last.right - line.right) < 0.2 * line.size
    if FINISHED.search(last.text):
        return is_justified and _is_beneath(last, line, _USUAL_SPACING) and line.left < last.left + 1
    is_cut = len(last.text) > 2 * _FULL_LINE_CHARS and bool(
        re.search(r"(?:,|-|\b(?:the|of|and|an?|in|to|by))$", last.text)
    )
    return line.text[0].islower() or ((is_justified or is_cut or is_unspaced) and last.bold == line.bold)


def _with_values(loose: Sequence[Stretch]) -> list[Stretch]:
    """A label keeps the value that stands apart on its line."""
    kept: list[Stretch] = []
    for one in loose:
        last = kept[-1] if kept and kept[-1].row == one.row else None
        if (
            last
            and one.left - last.right < 25 * one.size
            and (last.text.endswith(":") or is_figure(one.text) or is_figure(last.text))
        ):
            kept[-1] = replace(last, text=f"{last.text} {one.text}", right=one.right)
        else:
            kept.append(one)
    return kept
