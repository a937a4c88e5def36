from __future__ import annotations

import json
from dataclasses import asdict

import click

from claimcourt.cli.options import TRUST, json_option, note, open_workspace, place_options, printable

_BEYOND_RECALL = (
    "What can't be recalled: backups, bundles, reports and results already written, whatever a language model or an "
    "outside service was sent, and what a tuning learnt. The document's id and hashes stay, as do claims, drafts "
    "and reviewers' reasons, even if they repeat its words."
)


@click.group("corpus", short_help="List, show, remove and erase what has been ingested.")
@place_options
def command() -> None:
    """List, show, remove and erase what has been ingested."""


@command.command("list")
@json_option
@place_options
def list_corpora(as_json: bool) -> None:
    """List the workspace's corpora."""
    from claimcourt.cli.display import show, table

    corpora = open_workspace().corpora()
    if not corpora:
        note("There is no corpus yet. Add documents with `claimcourt ingest PATH`.")
    elif as_json:
        click.echo("\n".join(json.dumps(asdict(corpus)) for corpus in corpora))
    else:
        rows = ((corpus.name, corpus.documents, corpus.passages, corpus.version[:12]) for corpus in corpora)
        show(table(("Corpus", "Documents", "Passages", "Version"), rows))


@command.command("show")
@click.argument("doc_id", required=False)
@json_option
@place_options
def show_corpus(doc_id: str | None, as_json: bool) -> None:
    """List a corpus's documents, or print the stored text of one."""
    from claimcourt.cli.display import show, table

    workspace = open_workspace()
    documents = workspace.documents() if doc_id is None else [workspace.document(doc_id)]
    if as_json:
        for document in documents:
            click.echo(json.dumps(asdict(document)))
    elif doc_id is None:
        rows = ((document.id, document.title, document.trust, len(document.text)) for document in documents)
        show(table(("Id", "Title", "Trust", "Characters"), rows, wrap=("Id", "Title")))
    else:
        for document in documents:
            note(f"{document.title} ({document.source})")
            click.echo(printable(document.text))


@command.command("remove")
@click.argument("doc_ids", metavar="DOC_ID...", nargs=-1, required=True)
@place_options
def remove(doc_ids: tuple[str, ...]) -> None:
    """Take documents out of a corpus. Their text stays in the workspace for old verdicts, unless you `erase` it."""
    open_workspace().remove(doc_ids)
    click.echo(f"{len(set(doc_ids))} removed")


@command.command("erase")
@click.argument("doc_ids", metavar="DOC_ID...", nargs=-1, required=True)
@json_option
@place_options
def erase(doc_ids: tuple[str, ...], as_json: bool) -> None:
    """Remove documents' text from every file of the workspace, for good, and sign that into the log.

    Every version goes, and so do the passages in the verdicts that read it. Those verdicts still audit, and say what
    was erased. Stop other work on the workspace first.
    """
    from claimcourt.cli.progress import progress

    with progress("records", None) as advance:
        done = open_workspace().erase(doc_ids, progress=advance)
    if as_json:
        click.echo(json.dumps(asdict(done)))
    elif done.versions:
        texts, verdicts = _counted(done.versions, "stored text"), _counted(len(done.verdicts), "verdict")
        click.echo(f"Erased {texts}, and what was read in {verdicts}.")
    else:
        click.echo("They had been erased already. The workspace's files have been cleaned again.")
    if done.verdicts:
        note("A verdict that read it is now out of date. `claimcourt recheck` hears its claim again.")
    for file in done.files:
        note(f"Your own file {file} has not been touched. Delete it, or the next ingest brings it back.")
    note(_BEYOND_RECALL)


@command.command("trust")
@click.argument("level", type=TRUST)
@click.argument("documents", metavar="DOC_ID|GLOB...", nargs=-1, required=True)
@place_options
def trust(level: str, documents: tuple[str, ...]) -> None:
    """Set how far documents are trusted. Less trusted sources, however many, never outvote a more trusted one.

    \b
      claimcourt corpus trust low "scraped/*"
    """
    click.echo(f"{open_workspace().set_trust(level, documents)} changed")


@command.command("reindex")
@place_options
def reindex() -> None:
    """Embed a corpus's stored text again, after a change of `profile` in config.toml. It resumes if interrupted."""
    from claimcourt.cli.progress import progress

    with progress("documents", None) as advance:
        needed = open_workspace().reindex(progress=advance)
    click.echo("Reindexed." if needed else "The corpus already has this profile's embedder.")


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
