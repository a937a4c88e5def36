"""A workspace's signing key, its watermark secret, and the public keys that it trusts."""

from __future__ import annotations

import logging
import os
import re
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache
from pathlib import Path

from claimcourt.errors import InputError, LostKeyError, WorkspaceError
from claimcourt.provenance.durable import sync_folder, write_whole
from claimcourt.provenance.notes import PublicKey, SigningKey

log = logging.getLogger(__name__)

KEY_VARIABLE = "CLAIMCOURT_SIGNING_KEY"
SECRET_VARIABLE = "CLAIMCOURT_WATERMARK_SECRET"

_RETIRED = ".retired.pub"
_OWN_PUBLIC = re.compile(r"[0-9a-f]{8}(\.retired)?\.pub")
_WAYS_ON = (
    "Put it back with `claimcourt restore BACKUP --keys`, or set ${} if you keep it there. "
    "If it is lost for good, `claimcourt key --rotate` records that and makes a new one."
)


class Keyring:
    """A key is made on first use, and never in place of one that has been used. `was_used` looks in the log."""

    def __init__(self, workspace: Path) -> None:
        self.folder = workspace / "keys"
        self._private = self.folder / "signing.key"
        self._next = self.folder / "signing.next"
        self._secret = self.folder / "watermark.secret"

    def signing_key(self, was_used: Callable[[], bool] = bool) -> SigningKey:
        """The environment's key, else the workspace's own. It is trusted from then on."""
        if self.key_at_hand() is None:
            with self.locked():
                if self.key_at_hand() is None:
                    if self.published() or was_used():
                        ways = _WAYS_ON.format(KEY_VARIABLE)
                        raise LostKeyError(f"The signing key {self._private} is missing. {ways}")
                    self._publish(self._private, SigningKey.generate().reveal())
        key = self.key_at_hand()
        assert key is not None
        if self._public_file(key.public, _RETIRED).exists():
            where = f"Unset ${KEY_VARIABLE}, or set it to" if os.environ.get(KEY_VARIABLE) else "Put back"
            raise LostKeyError(f"The key {key.name} has been retired. {where} the one that `key --rotate` made.")
        with suppress(OSError):  # a workspace that is read-only still knows its own key
            self.trust(key.public)
        return key

    def key_at_hand(self) -> SigningKey | None:
        """Creates nothing."""
        if line := os.environ.get(KEY_VARIABLE):
            return _signing_key(line, f"${KEY_VARIABLE}")
        return _key_in(self._private)

    def watermark_secret(self, was_used: Callable[[], bool] = bool) -> bytes:
        """The environment's secret, else the workspace's own."""
        if not self.watermark_secrets():
            with self.locked():
                if not self.watermark_secrets():
                    if was_used():
                        ways = _WAYS_ON.format(SECRET_VARIABLE)
                        raise LostKeyError(f"The watermark secret {self._secret} is missing. {ways}")
                    self._publish(self._secret, secrets.token_hex(32))
        return self.watermark_secrets()[0]

    def watermark_secrets(self) -> list[bytes]:
        """Those that a verdict here may have been marked under. Creates nothing."""
        lines = {f"${SECRET_VARIABLE}": os.environ[SECRET_VARIABLE]} if os.environ.get(SECRET_VARIABLE) else {}
        with suppress(FileNotFoundError, NotADirectoryError):
            lines[str(self._secret)] = self._secret.read_text("utf-8-sig", errors="replace")
        for where, line in lines.items():
            if not re.fullmatch(r"[0-9a-fA-F]{64}", line.strip()):
                raise WorkspaceError(f"{where} is not a watermark secret. It should be one line of 64 hex digits.")
        return [bytes.fromhex(line) for line in lines.values()]

    def trusted(self) -> list[PublicKey]:
        """Every key in `keys/*.pub`, and the signing key's own, whatever has become of its file. Creates nothing."""
        return list(dict.fromkeys([*self._own(), *self._public_keys("*.pub")]))

    def in_use(self) -> list[PublicKey]:
        """Those of them that have not been retired."""
        return self._unless_retired(self.trusted())

    def in_use_on_disk(self) -> list[PublicKey]:
        """The same by the folder alone, whatever the environment has."""
        own = _key_in(self._private)
        return self._unless_retired([*([own.public] if own else []), *self._public_keys("*.pub")])

    def _unless_retired(self, keys: list[PublicKey]) -> list[PublicKey]:
        retired = self._public_keys(f"*{_RETIRED}")
        return [key for key in keys if key not in retired]

    def published(self) -> list[PublicKey]:
        """The keys that have been this workspace's own."""
        return [key for key in self._public_keys("*.pub") if self._public_file(key).exists()]

    def trust(self, key: PublicKey) -> None:
        path = self._public_file(key)
        with suppress(OSError):
            if path.read_bytes().strip() == str(key).encode():
                return
        self._publish(path, str(key))

    def successor(self) -> SigningKey:
        """The key that a rotation will hand over to. It is on disk before the log names it."""
        if (key := self.waiting()) is None:
            self._publish(self._next, (key := SigningKey.generate()).reveal())
        self.trust(key.public)
        return key

    def waiting(self) -> SigningKey | None:
        return _key_in(self._next)

    def promote(self, old: PublicKey) -> None:
        """The successor becomes the signing key. If this is cut short, it can be done again."""
        self._publish(self._public_file(old, _RETIRED), str(old))
        self._public_file(old).unlink(missing_ok=True)
        with suppress(FileNotFoundError):  # another process has just done it
            self._next.replace(self._private)
        sync_folder(self.folder)

    @contextmanager
    def locked(self) -> Iterator[None]:
        from filelock import FileLock

        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with FileLock(self.folder / ".lock"):
            yield

    def _own(self) -> list[PublicKey]:
        with suppress(WorkspaceError, OSError):  # an auditor may be unable to read it
            return [key.public] if (key := self.key_at_hand()) else []
        return []

    def _public_keys(self, pattern: str) -> list[PublicKey]:
        keys = []
        for path in sorted(self.folder.glob(pattern)):
            try:
                keys += read_public_keys(path)
            except InputError as error:
                if not _OWN_PUBLIC.fullmatch(path.name):
                    _warn_once(str(error))
        return keys

    def _public_file(self, key: PublicKey, suffix: str = ".pub") -> Path:
        return self.folder / f"{key.id.hex()}{suffix}"

    def _publish(self, path: Path, line: str) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_whole(path, f"{line}\n", 0o644 if path.suffix == ".pub" else 0o600)
        sync_folder(self.folder)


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


def _key_in(path: Path) -> SigningKey | None:
    try:
        return _signing_key(path.read_text("utf-8", errors="replace"), str(path))
    except (FileNotFoundError, NotADirectoryError):
        return None


@lru_cache(maxsize=4)
def _signing_key(line: str, where: str) -> SigningKey:
    try:
        return SigningKey.parse(line.strip())
    except ValueError:
        raise LostKeyError(f"{where} is not a signing key. It should be one line: PRIVATE+KEY+...") from None


@cache
def _warn_once(message: str) -> None:
    log.warning("%s", message)
