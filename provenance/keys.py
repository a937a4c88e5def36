"""A workspace's signing key, and the public keys that it trusts."""

from __future__ import annotations

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from claimcourt.errors import InputError, WorkspaceError
from claimcourt.provenance.notes import PublicKey, SigningKey

KEY_VARIABLE = "CLAIMCOURT_SIGNING_KEY"


class Keyring:
    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / "keys"
        self._private = self._folder / "signing.key"

    def signing_key(self) -> SigningKey:
        """The environment's key, else the workspace's own, made on first use. It is trusted from then on."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not os.environ.get(KEY_VARIABLE) and not self._private.exists():
            _publish(self._private, SigningKey.generate().reveal())
        try:
            key = SigningKey.parse((os.environ.get(KEY_VARIABLE) or self._private.read_text("utf-8")).strip())
        except ValueError:
            where = f"${KEY_VARIABLE}" if os.environ.get(KEY_VARIABLE) else self._private
            raise WorkspaceError(f"{where} is not a signing key. It should be one line: PRIVATE+KEY+...") from None
        public = self._folder / f"{key.public.id.hex()}.pub"
        if not public.exists():
            _publish(public, str(key.public))
        return key

    def trusted(self) -> list[PublicKey]:
        """Every key in `keys/*.pub`. Creates nothing."""
        return [key for path in sorted(self._folder.glob("*.pub")) for key in read_public_keys(path)]


def read_public_keys(path: Path) -> list[PublicKey]:
    try:
        keys = [PublicKey.parse(word) for word in path.read_text("utf-8-sig").split()]
    except OSError as error:
        raise InputError(f"Can't read the key file {path}: {error.strerror}.") from error
    except ValueError:
        keys = []
    if not keys:
        raise InputError(f"{path} is not a public key. Ask the signer for the line that `claimcourt key` prints.")
    return keys


def _publish(path: Path, line: str) -> None:
    """Write whole or not at all, with mode 0600, and never over a file that another process has just made."""
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent) as draft:
        draft.write(f"{line}\n")
        draft.flush()
        os.fsync(draft.fileno())
        with suppress(FileExistsError):
            os.link(draft.name, path)
