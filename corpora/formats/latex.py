"""LaTeX, as the text that it would print. No other file is read."""

from __future__ import annotations

import re
from functools import cache
from pathlib import Path
from typing import Any

from claimcourt.corpora import limits
from claimcourt.corpora.formats.extracted import ExtractedText, tidy
from claimcourt.corpora.formats.tables import add_table
from claimcourt.corpora.packages import blaming
from claimcourt.corpora.table_layout import Merged
from claimcourt.corpora.textfiles import whole_text
from claimcourt.corpora.typography import raised

_LEVELS = {"part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
_TABLES = {"tabular": "[{", "tabular*": "{[{", "tabularx": "{[{", "longtable": "[{"}
_UNPRINTED = dict.fromkeys(("sout", "st", "xout", "deleted", "todo", "label", "ref", "eqref", "cref", "phantom"), "[{")
_UNPRINTED |= dict.fromkeys(("cite", "citep", "citet", "autocite", "parencite"), "*[[{")
_UNPRINTED |= {"cline": "{", "cmidrule": "[{", "includegraphics": "*[{", "maketitle": "", "input": "{", "include": "{"}
_LAST_PRINTED = {"multirow": "{{{", "caption": "*[{", "footnote": "[{", "href": "{{", "textcolor": "[{{", "num": "[{"}
_COMMENT = re.compile(r"(?<!\\)%.*\n?[ \t]*")
_SWITCHED_OFF = re.compile(r"\\iffalse\b.*?(?:\\fi\b|\Z)|\\begin\{comment\}.*?(?:\\end\{comment\}|\Z)", re.S)
_DEFINITION = re.compile(r"\\(?:(?:re)?newcommand\*?|def)\s*\{?\\([A-Za-z]+)\}?\s*\{((?:[^{}#]|\{[^{}#]*\}){0,200})\}")
_POWER = re.compile(r"\^(?:\{([-+−\d]+)\}|(\d))")
# The parser's time grows with the square of a run of plain text, so an empty group breaks each up.
_PLAIN_RUN = re.compile(r"[^\\{}]{1000,}")
_UP_TO_A_BREAK = re.compile(r".{500,}?\w(?=\w)|.+", re.S)
# Between the text and its layout, these stand for the start of a heading or a table, a cell's end and a row's.
_BLOCK, _CELL, _ROW = "\x1d", "\x1f", "\x1e"
_AGAIN = "\x1c"  # opens the rest of a merged cell


def read_latex(path: Path, encoding: str | None) -> ExtractedText:
    limits.require_within(str(path), path.stat().st_size, limits.SOURCE_BYTES)
    source, extracted = _SWITCHED_OFF.sub("", _COMMENT.sub("", whole_text(path, encoding))), ExtractedText()
    defined = dict(_DEFINITION.findall(source))
    source = re.sub(r"\\([A-Za-z]+)(?:\{\})?", lambda used: defined.get(used[1], used[0]), _DEFINITION.sub("", source))
    with blaming(path, "LaTeX file"):
        if title := re.search(r"\\title\s*\{((?:[^{}]|\{[^{}]*\})*)\}", source):
            extracted.title = tidy(_printed(title[1]))
        body = source.rpartition(r"\begin{document}")[2].partition(r"\end{document}")[0]
        for place, piece in enumerate(_printed(body).split(_BLOCK)):
            if place % 2 == 0:
                for paragraph in re.split(r"\n[ \t]*\n|\n +\* ", piece):
                    extracted.add(paragraph)
            elif piece.startswith(_ROW):
                add_table(extracted, enumerate(_cells(row) for row in piece.split(_ROW) if row.strip()), headed=True)
            else:
                extracted.add_heading(piece[1:], int(piece[0]))
    if included := re.findall(r"\\(?:input|include)\s*\{([^{}]{1,80})\}", body):
        extracted.warnings.append(f"{path} takes in other files, such as {included[0]}, which must be ingested too.")
    return extracted


def _cells(row: str) -> list[str]:
    return [Merged(cell[1:]) if cell.startswith(_AGAIN) else cell for cell in row.split(_CELL)]


def formula(source: str) -> str:
    return tidy(_printed(f"${source}$"))


def _printed(source: str) -> str:
    parsing, printer = _parts()
    powered = _POWER.sub(lambda power: f"{{{raised(power[1] or power[2])}}}", source.replace("^\\circ", "°"))
    return str(printer.latex_to_text(_PLAIN_RUN.sub(_broken_up, powered), latex_context=parsing))


def _broken_up(run: re.Match[str]) -> str:
    return "{}".join(_UP_TO_A_BREAK.findall(run[0]))


@cache
def _parts() -> tuple[Any, Any]:
    from pylatexenc import latex2text, latexwalker, macrospec

    def argument(node: Any, place: int = -1) -> str:
        return str(printer.nodelist_to_text([node.nodeargd.argnlist[place]])) if node.nodeargd else ""

    def heading(node: Any) -> str:
        return f"{_BLOCK}{_LEVELS[node.macroname]}{tidy(argument(node))}{_BLOCK}"

    def spanned(node: Any) -> str:
        return (_CELL + _AGAIN).join([argument(node)] * min(int(argument(node, 0)), limits.WIDEST_SPAN))

    def table(node: Any) -> str:
        def piece(one: Any) -> str:
            if getattr(one, "macroname", None) in ("\\", "tabularnewline"):
                return _ROW
            if getattr(one, "specials_chars", None) == "&":
                return _CELL
            text = str(printer.nodelist_to_text([one]))
            return re.sub(f"[{_BLOCK}{_ROW}{_CELL}]", " ", text) if _BLOCK in text else text

        return f"{_BLOCK}{_ROW}{''.join(map(piece, node.nodelist))}{_BLOCK}"

    def fraction(node: Any) -> str:
        parts = (argument(node, place).strip() for place in (0, 1))
        return "/".join(one if re.fullmatch(r"[\w.]+", one) else f"({one})" for one in parts)

    arguments = _UNPRINTED | _LAST_PRINTED | dict.fromkeys(_LEVELS, "*[{")
    arguments |= {"multicolumn": "{{{", "textsuperscript": "{", "SI": "[{{", "replaced": "[{{"}
    printing: dict[str, Any] = {
        **dict.fromkeys(_UNPRINTED, ""),
        **dict.fromkeys(_LAST_PRINTED, argument),
        **dict.fromkeys(_LEVELS, heading),
        "caption": lambda node: f"\n\n{argument(node)}\n\n",
        "footnote": lambda node: f" ({argument(node)})",
        "multicolumn": spanned,
        "frac": fraction,
        "textsuperscript": lambda node: raised(argument(node)),
        "SI": lambda node: (
            f"{argument(node, 1)} {node.nodeargd.argnlist[2].latex_verbatim()[1:-1].replace(chr(92), '')}"
        ),
        "replaced": lambda node: argument(node, 1),
    }
    parsing, texts = latexwalker.get_default_latex_context_db(), latex2text.get_default_latex_context_db()
    parsing.add_context_category(
        "documents",
        [macrospec.MacroSpec(*one) for one in arguments.items()],
        [macrospec.EnvironmentSpec(*one) for one in _TABLES.items()],
        prepend=True,
    )
    texts.add_context_category(
        "documents",
        [latex2text.MacroTextSpec(*one) for one in printing.items()],
        [latex2text.EnvironmentTextSpec(name, table) for name in _TABLES],
        prepend=True,
    )
    printer = latex2text.LatexNodes2Text(texts, strict_latex_spaces=True)
    return parsing, printer
