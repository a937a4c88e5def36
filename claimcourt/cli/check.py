from __future__ import annotations

import json
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from claimcourt.cli.court import court_options
from claimcourt.cli.options import (
    FAIL_ON_TRIPPED,
    FILE_OR_PIPE,
    NEW_FILE,
    SOME_FAILED,
    as_of_option,
    debate_option,
    effort_option,
    encoding_option,
    fail_on_option,
    json_option,
    note,
    open_workspace,
    place_options,
)
from claimcourt.cli.outside import outside_options

_ROWS = (".jsonl", ".ndjson")
_ANSWERS = (*_ROWS, ".json", ".csv", ".tsv", ".xlsx")


@click.command("check", short_help="Check a whole draft, or a file of model answers.")
@click.argument("file", type=FILE_OR_PIPE)
@click.option(
    "-o", "--out", type=NEW_FILE, help="Write the findings as .jsonl, or the draft marked up as .html or .docx."
)
@fail_on_option
@encoding_option
@as_of_option
@click.option("--fetch-cited", is_flag=True, help="Fetch each link and DOI, and check its sentence against it.")
@outside_options
@effort_option
@debate_option
@court_options
@click.option("--no-cache", is_flag=True, help="Reuse no verdict, reading or reply.")
@json_option
@place_options
def command(
    file: Path, out: Path | None, fail_on: str | None, no_debate: bool, no_cache: bool, as_json: bool, **settings: Any
) -> None:
    """Check each sentence of a draft against the corpus, or against the source that it cites.

    A draft is Markdown, text, DOCX, PDF or HTML. In JSONL, each row's `answer` is checked against its own `context`,
    with its `question`, and no corpus is needed. - is such rows on standard input.

    \b
      claimcourt check draft.md -o draft.html
      claimcourt check draft.md --fetch-cited
      claimcourt check answers.jsonl --fail-on unsupported
    """
    from claimcourt.cli.results import refuse_overwriting
    from claimcourt.pipeline.drafts.findings import trips

    has_answers = str(file) == "-" or file.suffix.lower() in _ANSWERS
    endings = _ROWS if has_answers else (*_ROWS, ".html", ".docx")
    if out and out.suffix.lower() not in endings:
        raise click.UsageError(f"Can't tell what to write in {out.name}. End the name in one of: {', '.join(endings)}.")
    refuse_overwriting(file, out, "answer" if has_answers else "sentence")
    settings |= {"debate": not no_debate, "cache": not no_cache}
    found = list((_answers if has_answers else _draft)(file, out, as_json, settings))
    counts = Counter(standing for _, standing in found)
    counted = ", ".join(f"{count} {verdict}" for verdict, count in counts.most_common())
    note(f"{counted}.{f' Wrote {out}.' if out else ''}")
    if fail_on and any(trips(verdict, fail_on) for verdict, _ in found):
        sys.exit(FAIL_ON_TRIPPED)
    if counts["ERROR"]:
        sys.exit(SOME_FAILED)


def _draft(file: Path, out: Path | None, as_json: bool, settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each sentence's verdict: the court's, and the one that stands."""
    from claimcourt.cli.findings import show_findings
    from claimcourt.cli.progress import progress
    from claimcourt.exports.marked_html import marked_html
    from claimcourt.exports.marked_word import write_marked_word
    from claimcourt.locations import replacing_path

    suffix = out.suffix.lower() if out else ""
    with _rows_to(out if suffix in _ROWS else None, as_json) as write:
        with progress("sentences", None) as advance:
            check = open_workspace().check(file, progress=advance, **settings)
        for finding in check.findings:
            write({"file": check.source, **finding.to_dict()})
    shown = check.as_ruled()
    if not as_json:
        show_findings(shown)
    if out and suffix not in _ROWS:
        with replacing_path(out) as copy:
            write_marked_word(shown, copy) if suffix == ".docx" else copy.write_text(marked_html(shown), "utf-8")
    return ((court.verdict, one.verdict) for court, one in zip(check.findings, shown.findings, strict=True))


def _answers(file: Path, out: Path | None, as_json: bool, settings: dict[str, Any]) -> Iterator[tuple[str, str]]:
    from claimcourt.cli.findings import show_answer_check
    from claimcourt.cli.results import rereadable

    if settings.pop("as_of"):
        raise click.UsageError("--as-of is for a corpus, and answers are checked against their own context.")
    if settings.pop("fetch_cited") or settings["outside"]:
        raise click.UsageError("--fetch-cited and --outside are for a draft. Answers go by their own context.")
    with rereadable(file) as rows, _rows_to(out, as_json) as write:
        for check in open_workspace().check_answers(rows, **settings):
            write(check.to_dict())
            if not as_json:
                show_answer_check(file.name, check)
            yield check.verdict, check.verdict


@contextmanager
def _rows_to(out: Path | None, as_json: bool) -> Iterator[Callable[[dict[str, Any]], object]]:
    from claimcourt.locations import replacing

    if out:
        with replacing(out) as file:
            yield lambda row: file.write(json.dumps(row, default=str) + "\n")
    else:
        yield lambda row: click.echo(json.dumps(row, default=str)) if as_json else None
