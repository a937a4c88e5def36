"""A workspace's signing key, its watermark secret, and the public keys that it trusts."""

from __future__ import annotations

import os
import re
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from claimcourt.errors import InputError, WorkspaceError
from claimcourt.provenance.notes import PublicKey, SigningKey

KEY_VARIABLE = "CLAIMCOURT_SIGNING_KEY"
SECRET_VARIABLE = "CLAIMCOURT_WATERMARK_SECRET"


class Keyring:
    def __init__(self, workspace: Path) -> None:
        self._folder = workspace / "keys"
        self._private = self._folder / "signing.key"
        self._secret = self._folder / "watermark.secret"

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

    def watermark_secret(self) -> bytes:
        """The environment's secret, else the workspace's own, made on first use."""
        if not self.watermark_secrets():
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            _publish(self._secret, secrets.token_hex(32))
        return self.watermark_secrets()[0]

    def watermark_secrets(self) -> list[bytes]:
        """Those that a verdict here may have been marked under. Creates nothing."""
        lines = {f"${SECRET_VARIABLE}": os.environ[SECRET_VARIABLE]} if os.environ.get(SECRET_VARIABLE) else {}
        if self._secret.exists():
            lines[str(self._secret)] = self._secret.read_text("utf-8-sig", errors="replace")
        for where, line in lines.items():
            if not re.fullmatch(r"[0-9a-fA-F]{64}", line.strip()):
                raise WorkspaceError(f"{where} is not a watermark secret. It should be one line of 64 hex digits.")
        return [bytes.fromhex(line) for line in lines.values()]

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
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent) as unfinished:
        unfinished.write(f"{line}\n")
        unfinished.flush()
        os.fsync(unfinished.fileno())
        with suppress(FileExistsError):
            os.link(unfinished.name, path)
