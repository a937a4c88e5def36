"""Checkpoints kept outside the database: someone else's, and the workspace's newest."""

from __future__ import annotations

import logging
import os
from contextlib import suppress
from pathlib import Path

from claimcourt.errors import InputError
from claimcourt.provenance.log import Log
from claimcourt.provenance.notes import Checkpoint

_logger = logging.getLogger(__name__)

_LONGEST_NOTE = 100_000


class Witness:
    """Without it, cutting the last verdicts out of the database would leave no trace."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._warned = False

    def note(self) -> str | None:
        with suppress(FileNotFoundError):
            return self.path.read_text("utf-8", errors="replace")
        return None

    def agrees_with(self, log: Log) -> bool:
        with suppress(ValueError):  # a crash can leave the file empty
            return log.extends(Checkpoint.parse(self.note() or ""))
        return True

    def follow(self, log: Log) -> None:
        """It moves only to a log that has grown from it, or the next verdict would cover the loss."""
        if not self.agrees_with(log):
            if not self._warned:
                _logger.warning("The log is not what it was. Run `claimcourt audit --all`.")
            self._warned = True
            return
        unfinished = self.path.with_name(f"{self.path.name}.{os.urandom(4).hex()}")
        unfinished.write_text(log.checkpoint(), "utf-8", newline="")
        unfinished.replace(self.path)


def read_checkpoint(path: Path) -> str:
    """Mail and editors change line ends, indents and blank lines, none of which a checkpoint gives a meaning to."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            lines = [line.strip() for line in file.read(_LONGEST_NOTE).splitlines() if line.strip()]
        note = "\n".join([*lines[:3], "", *lines[3:], ""])
        Checkpoint.parse(note)
        if lines[3:] and all(line.startswith("— ") for line in lines[3:]):
            return note
    except OSError as error:
        raise InputError(f"Can't read the checkpoint {path}: {error.strerror}.") from error
    except ValueError:
        pass
    raise InputError(
        f"{path} is not a signed checkpoint. It should be all that `claimcourt checkpoint` prints, in UTF-8."
    )
