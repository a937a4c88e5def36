"""The `claimcourt` command. Each subcommand has a module, and imports what it needs only when it runs."""

from __future__ import annotations

import atexit
import gc
import sqlite3
from typing import Any

import click

from claimcourt.cli import (
    attribute,
    audit,
    backup,
    blame,
    check,
    checkpoint,
    corpus,
    decide,
    demo,
    doctor,
    evaluate,
    export,
    ingest,
    key,
    models,
    recheck,
    report,
    restore,
    review,
    search,
    serve,
    stress,
    tune,
    verify,
    withdraw,
)
from claimcourt.cli.options import BAD_INPUT, INTERRUPTED, Place, place_options, printable
from claimcourt.errors import ClaimcourtError

_ALLOCATIONS_PER_SWEEP = 50_000
_STORAGE_FAULTS = tuple(
    f"SQLITE_{name}" for name in ("FULL", "READONLY", "IOERR", "CANTOPEN", "PERM", "BUSY", "LOCKED")
)


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Finished work is saved: run the same command to resume.", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            raise  # click ends quietly
        except (ClaimcourtError, OSError, sqlite3.Error) as error:
            if ctx.ensure_object(Place).verbose:
                raise
            click.echo(f"Error: {printable(str(error))}{_hint(error)}", err=True)
            ctx.exit(BAD_INPUT)


def _hint(error: Exception) -> str:
    if isinstance(error, ClaimcourtError):
        return ""
    if isinstance(error, OSError) or getattr(error, "sqlite_errorname", "").startswith(_STORAGE_FAULTS):
        return ". Check disk space and permissions, then run it again."
    return ". The workspace's database is damaged. Restore it from a backup."


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="claimcourt", prog_name="claimcourt")
@place_options
def main() -> None:
    """Check claims against your own documents, and audit the evidence behind any verdict.

    \b
      claimcourt ingest reports/
      claimcourt verify claims.csv -o verdicts.csv
      claimcourt audit VERDICT_ID
    """
    # Importing torch makes a great many objects that last, and sweeping them, then and at exit, takes nearly a second.
    gc.set_threshold(_ALLOCATIONS_PER_SWEEP)
    atexit.register(gc.freeze)


_CHECKING = (ingest, corpus, search, verify, check, decide, evaluate, stress, tune, models, demo, doctor)
_AUDITING = (audit, attribute, blame, checkpoint, export, key, withdraw, backup, restore)
_REVIEWING = (serve, review, report, recheck)
for _module in (*_CHECKING, *_REVIEWING, *_AUDITING):
    main.add_command(_module.command)
