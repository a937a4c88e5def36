from __future__ import annotations

import sys
from pathlib import Path

import click

from claimcourt.cli.options import NEW_FILE, note, open_workspace, place_options, printable


@click.command("export", short_help="Write a verdict as a bundle that anyone can audit, a report or a graph.")
@click.argument("verdict_id")
@click.option(
    "--format",
    type=click.Choice(["bundle", "transcript", "markdown", "graphml", "prov", "claimreview"], case_sensitive=False),
    default="bundle",
    show_default=True,
)
@click.option("-o", "--out", type=NEW_FILE, help="The file to write.  [default: standard output]")
@click.option("--with-sources", is_flag=True, help="Embed whole documents, so that quotations can be checked too.")
@click.option(
    "--reveal-marks", is_flag=True, help="Embed this verdict's watermark keys, which can also forge its marks."
)
@click.option("--no-names", is_flag=True, help="Leave out who spoke, in a transcript or Markdown.")
@place_options
def command(
    verdict_id: str, format: str, out: Path | None, with_sources: bool, reveal_marks: bool, no_names: bool
) -> None:
    """Write a verdict as one file. Only a bundle is signed, so that anyone can audit it with your public key.

    The others are the seats' plain text, a readable report, the evidence graph, W3C PROV-JSON and a schema.org
    ClaimReview.

    \b
      claimcourt export 9f2c41d07a6b --format bundle -o verdict.json
      claimcourt export 9f2c41d07a6b --format transcript --no-names
    """
    switches = {"with_sources": with_sources, "reveal_marks": reveal_marks, "names": not no_names}
    if out:
        open_workspace().export(verdict_id, out, format=format, **switches)
        note(f"Wrote {out}.")
    else:
        text = open_workspace().render(verdict_id, format, **switches)
        click.echo(printable(text) if sys.stdout.isatty() else text.encode(), nl=False)
    if format == "bundle":
        texts = "the full text of every document that was read" if with_sources else "every passage that was read"
        note(f"It discloses the claim, {texts}, their titles and paths, and the size of your log.")
    if format in ("bundle", "graphml"):
        note("If a language model sat, the file discloses the prompts, with each seat's brief, and the replies.")
    if reveal_marks:
        note("Whoever holds it can check this verdict's marks, and forge them.")
