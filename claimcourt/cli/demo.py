from __future__ import annotations

import shlex
import shutil
from contextlib import chdir, closing
from pathlib import Path

import click

from claimcourt.cli.options import place, place_options, printable

_CLAIM = "The Saltmere ferry still runs on diesel."


@click.command("demo", short_help="Check a dozen claims about an invented town, and audit one.")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path), default="claimcourt-demo")
@place_options
@click.pass_context
def command(context: click.Context, folder: Path) -> None:
    """Copy the example documents and claims into FOLDER, check them there, and audit one verdict.

    FOLDER is ./claimcourt-demo by default. It has a workspace of its own, and files already in it are kept.
    """
    from claimcourt.workspace import Workspace

    workspace = Path(place().workspace or folder / ".claimcourt").expanduser().resolve()
    place().workspace = str(workspace)
    _copy_examples(folder)
    click.echo(printable(f"$ cd {shlex.quote(str(folder))}"))
    with chdir(folder):
        _show(context, "ingest", "harbour")
        _show(context, "verify", "claims.csv")
        _show(context, "verify", "--claim", _CLAIM)
        with closing(Workspace(workspace, corpus=place().corpus, device=place().device)) as opened:
            verdict_id = str(opened.verify(_CLAIM).verdict_id)
        _show(context, "audit", verdict_id[:12])


def _copy_examples(folder: Path) -> None:
    package = Path(__file__).parents[1]
    examples = package / "examples" if (package / "examples").is_dir() else package.parent / "examples"  # a checkout's
    (folder / "harbour").mkdir(parents=True, exist_ok=True)
    for source in (examples / "claims.csv", *(examples / "harbour").iterdir()):
        if not (target := folder / source.relative_to(examples)).exists():
            shutil.copyfile(source, target)


def _show(context: click.Context, name: str, *arguments: str) -> None:
    click.echo(f"\n$ claimcourt {shlex.join([name, *arguments])}")
    root = context.find_root()
    assert isinstance(root.command, click.Group)
    step = root.command.commands[name]
    try:
        with step.make_context(name, list(arguments), context) as own:
            step.invoke(own)
    except SystemExit as end:
        if end.code:
            raise
