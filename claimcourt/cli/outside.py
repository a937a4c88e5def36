"""The flags that let a command contact other hosts. Without one, none is contacted."""

from __future__ import annotations

from typing import Any

import click

from claimcourt.cli.options import F
from claimcourt.corpora.web import is_url

allow_private_option = click.option(
    "--allow-private", is_flag=True, help="Let links, redirects and search results reach private addresses."
)


class PathOrUrl(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return value if is_url(value) else super().convert(value, param, ctx)


def outside_options(command: F) -> F:
    outside = click.option(
        "--outside",
        multiple=True,
        metavar="NAME",
        help="Send what the corpus leaves open to wikipedia, europepmc, searxng or a [source.NAME] of config.toml.",
    )
    return outside(allow_private_option(command))
