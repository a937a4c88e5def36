from __future__ import annotations

import json
from contextlib import closing
from typing import BinaryIO

import click

from claimcourt.cli.options import json_option, place, place_options, show_log
from claimcourt.errors import InputError

_MOST_BYTES_PER_CHARACTER = 4


@click.command("attribute", short_help="Show which seat wrote which part of a text.")
@click.argument("file", type=click.File("rb"))
@click.option("--verdict", metavar="ID|BUNDLE", help="The verdict that it is from.  [default: found by its sentences]")
@click.option(
    "--method",
    type=click.Choice(["auto", "index", "window", "sentences"], case_sensitive=False),
    default="auto",
    show_default=True,
    help="Exact matches, sliding windows, or decoding over sentences. With auto, the kind of text decides.",
)
@json_option
@place_options
def command(file: BinaryIO, verdict: str | None, method: str, as_json: bool) -> None:
    """Show which seat wrote which part of a transcript that has been cut, edited or stripped of its names.

    FILE is UTF-8 text, or - for standard input. Text with no mark is no error.

    \b
      claimcourt attribute email.txt
      claimcourt attribute email.txt --verdict 9f2c41d07a6b --method sentences --json
    """
    from claimcourt.attributing import MOST_CHARACTERS, attribute
    from claimcourt.locations import workspace_folder
    from claimcourt.pipeline.storage.folder import Storage

    show_log()
    data = file.read(_MOST_BYTES_PER_CHARACTER * MOST_CHARACTERS + 1)
    if len(data) > _MOST_BYTES_PER_CHARACTER * MOST_CHARACTERS:
        raise InputError(f"The text is over the limit of {MOST_CHARACTERS:,} characters. Attribute it in parts.")
    try:
        text = data.decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise InputError(f"{file.name} is not UTF-8 text. Save it as plain text in UTF-8 and try again.") from error
    with closing(Storage(workspace_folder(place().workspace))) as storage:
        result = attribute(storage, text, verdict, method)
    if as_json:
        click.echo(json.dumps(result.to_dict()))
    else:
        from claimcourt.cli.colouring import show_attribution

        show_attribution(result)
