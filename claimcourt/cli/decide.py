from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from claimcourt.cli.court import court_options
from claimcourt.cli.options import (
    FILE_OR_PIPE,
    NEW_FILE,
    debate_option,
    effort_option,
    encoding_option,
    evidence_column_options,
    json_option,
    open_workspace,
    place_options,
    show_log,
)
from claimcourt.cli.outside import outside_options


@click.command("decide", short_help="Choose among a question's options.")
@click.argument("question", metavar="QUESTION|FILE")
@click.option("--option", "options", multiple=True, metavar="TEXT", help="An option. Give two or more.")
@click.option("-o", "--out", type=NEW_FILE, help="Write the decisions here: .jsonl, .csv or .xlsx.")
@evidence_column_options
@encoding_option
@click.option("--no-corpus", is_flag=True, help="Have the language models decide on what they know.")
@outside_options
@effort_option
@debate_option
@court_options
@click.option("--no-cache", is_flag=True, help="Reuse no decision, reading or reply.")
@json_option
@place_options
def command(
    question: str,
    options: tuple[str, ...],
    out: Path | None,
    context_column: str | None,
    sources_column: str | None,
    encoding: str | None,
    no_corpus: bool,
    no_debate: bool,
    no_cache: bool,
    as_json: bool,
    **court: Any,
) -> None:
    """Choose among options on the evidence of the corpus, or decline. FILE has `question` and `options`.

    With no corpus it needs a language model's seat, and the decision is marked as resting on no evidence.

    \b
      claimcourt decide "What powers the ferry?" --option diesel --option batteries
      claimcourt decide questions.jsonl --protocol three-round -o decisions.jsonl
    """
    from claimcourt.cli.display import show_decision, show_decisions
    from claimcourt.cli.results import Tally, destination, refuse_overwriting, rereadable
    from claimcourt.outputs import DECISION_COLUMNS
    from claimcourt.pipeline.inputs.claimfiles import ParsedRows, RowFile
    from claimcourt.pipeline.inputs.questions import read_questions

    settings: dict[str, Any] = {"debate": not no_debate, "cache": not no_cache, "use_corpus": not no_corpus, **court}
    if options:
        with destination(out, as_json, DECISION_COLUMNS, lambda one: show_decision(*one)) as write:
            write(open_workspace().decide(question, options, **settings))
        return
    try:
        file = FILE_OR_PIPE(question)
    except click.BadParameter:
        raise click.UsageError("Give a QUESTION with --option twice or more, or a FILE that exists.") from None
    refuse_overwriting(file, out, "question")
    show_log()
    with rereadable(file) as path:
        rows = ParsedRows(read_questions(RowFile(path, None, encoding, context_column, sources_column)))
    tally = Tally("question", rows, lambda one: "declined" if one.final_choice_index is None else "chosen")
    with destination(out, as_json, DECISION_COLUMNS, show_decisions, tally.columns) as write:
        tally.follow(open_workspace().decide_many(rows, **settings), write)
    tally.finish("Decided", out)
