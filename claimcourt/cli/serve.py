from __future__ import annotations

import click

from claimcourt.cli.options import note, place, place_options, show_log


@click.command("serve", short_help="Open the reviewers' desk: web pages and an HTTP API.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to bind. Any other needs a token.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any that is free."
)
@click.option("--token", envvar="CLAIMCOURT_TOKEN", help="Require this of every request.  [default: $CLAIMCOURT_TOKEN]")
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="A name that the server is reached by. Needs a token."
)
@place_options
def command(host: str, port: int, token: str | None, allow_host: tuple[str, ...]) -> None:
    """Serve pages for adding documents, checking claims and ruling on verdicts, and a JSON API under /v1.

    \b
      claimcourt serve
      CLAIMCOURT_TOKEN=... claimcourt serve --host 0.0.0.0 --allow-host desk.example.org
    """
    from claimcourt.locations import workspace_folder
    from claimcourt.web.desk import Desk
    from claimcourt.web.guard import Access
    from claimcourt.web.server import Server

    show_log()
    access = Access(host, token, allow_host)
    server = Server(Desk(workspace_folder(place().workspace), place().corpus, place().device), access, port)
    note(f"The desk is at {server.url}. Press Ctrl-C to stop.")
    server.run()
