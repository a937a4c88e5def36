from __future__ import annotations

from pathlib import Path

import click

from claimcourt.cli.options import NEW_FILE, note, open_workspace, place_options


@click.command("export", short_help="Write a verdict as one file that anyone can audit.")
@click.argument("verdict_id")
@click.option("--format", type=click.Choice(["bundle"]), default="bundle", show_default=True, expose_value=False)
@click.option("-o", "--out", type=NEW_FILE, required=True, help="The file to write.")
@click.option("--with-sources", is_flag=True, help="Embed whole documents, so that quotations can be checked too.")
@place_options
def command(verdict_id: str, out: Path, with_sources: bool) -> None:
    """Write a verdict as one file that anyone can audit with your public key.

    \b
      claimcourt export 9f2c41d07a6b --format bundle -o verdict.json
    """
    open_workspace().export(verdict_id, out, with_sources=with_sources)
    texts = "the full text of every document that was read" if with_sources else "every passage that was read"
    note(f"Wrote {out}. It discloses the claim, {texts}, their titles and paths, and the size of your log.")
    note("If a language model sat, it also discloses the prompts, with each seat's brief, and the replies.")
