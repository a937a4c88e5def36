from __future__ import annotations

import click

from claimcourt.cli.options import note, place, place_options, show_log
from claimcourt.cli.outside import outside_options


@click.command("serve", short_help="Open the reviewers' desk: web pages and an HTTP API.")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to bind. Any other needs a token.")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 takes any that is free."
)
@click.option("--token", envvar="CLAIMCOURT_TOKEN", help="Require this of every request.  [default: $CLAIMCOURT_TOKEN]")
@click.option(
    "--allow-host", multiple=True, metavar="NAME", help="A name that the server is reached by. Needs a token."
)
@click.option("--fetch", is_flag=True, help="Fetch the links that drafts cite, and pages that people add by address.")
@outside_options
@place_options
def command(
    host: str,
    port: int,
    token: str | None,
    allow_host: tuple[str, ...],
    fetch: bool,
    outside: tuple[str, ...],
    allow_private: bool,
) -> None:
    """Serve pages for adding documents, checking claims and ruling on verdicts, and a JSON API under /v1.

    \b
      claimcourt serve
      CLAIMCOURT_TOKEN=... claimcourt serve --host 0.0.0.0 --allow-host desk.example.org
    """
    from claimcourt.locations import workspace_folder
    from claimcourt.web.desk import Desk
    from claimcourt.web.guard import Access
    from claimcourt.web.outside import Outside
    from claimcourt.web.server import Server

    show_log()
    access = Access(host, token, allow_host)
    folder, allowed = workspace_folder(place().workspace), Outside(outside, fetch, allow_private)
    server = Server(Desk(folder, place().corpus, place().device, allowed), access, port)
    note(f"The desk is at {server.url}. Press Ctrl-C to stop.")
    server.run()
