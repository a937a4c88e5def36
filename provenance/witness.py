"""Checkpoints kept outside the database: someone else's, and the workspace's newest."""

from __future__ import annotations

import logging
import re
from contextlib import suppress
from pathlib import Path

from claimcourt.errors import InputError
from claimcourt.provenance.durable import write_whole
from claimcourt.provenance.keys import Keyring
from claimcourt.provenance.log import Log
from claimcourt.provenance.notes import Checkpoint

_logger = logging.getLogger(__name__)

_LONGEST_NOTE = 100_000
_WHOLE = re.compile(r"(?:.+\n){3}\n(?:— \S+ \S{92}\n)+")


class Witness:
    """Without it, cutting the last verdicts out of the database would leave no trace."""

    def __init__(self, path: Path, keyring: Keyring) -> None:
        self.path = path
        self._keyring = keyring
        self._warned = False

    def note(self) -> str | None:
        with suppress(FileNotFoundError):
            return self.path.read_text("utf-8", errors="replace")
        return None

    def is_damaged(self, note: str) -> bool:
        """It is always written whole, so no crash explains one that is not."""
        if not _WHOLE.fullmatch(note):
            return True
        try:
            origin = Checkpoint.parse(note).origin
        except ValueError:
            return True
        signers = [key for key in self._keyring.trusted() if key.name == origin]
        return bool(signers) and not any(key.has_signed(note) for key in signers)

    def agrees_with(self, log: Log) -> bool:
        note = self.note()
        return note is None or (not self.is_damaged(note) and log.extends(Checkpoint.parse(note)))

    def follow(self, log: Log) -> None:
        """It moves only to a log that has grown from it, or the next verdict would cover the loss."""
        if self.agrees_with(log):
            write_whole(self.path, log.checkpoint())
        elif not self._warned:
            _logger.warning("The log is not what %s says it was. Run `claimcourt audit --all`.", self.path)
            self._warned = True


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
