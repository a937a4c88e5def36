"""Change a workspace's signing key, in a way that its log records."""

from __future__ import annotations

import os
from dataclasses import dataclass

from claimcourt.errors import LostKeyError, WorkspaceError
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.provenance import acts, handovers
from claimcourt.provenance.keys import KEY_VARIABLE
from claimcourt.provenance.notes import PublicKey, SigningKey


@dataclass(frozen=True)
class Rotation:
    """Without `handed_over`, the old key was lost, and auditors must be given the new one."""

    old: str
    new: str
    handed_over: bool
    secret_lost: bool


def rotate(storage: Storage) -> Rotation:
    keyring = storage.keyring
    if not storage.exists and not keyring.trusted():
        raise WorkspaceError(f"There is no workspace at {storage.folder}, so no key to change. Check --workspace.")
    with storage.writing():
        storage.finish_rotation()
        old, held = _old_key(storage)
        secret_lost = not keyring.watermark_secrets() and storage.has_marks()
        new = keyring.successor()
        consent = handovers.consent(held, new.public) if held else None
        stated = {"old": str(old), "new": str(new.public), "consent": consent, "secret_lost": secret_lost}
        storage.log.append([acts.act(acts.ROTATE, **stated)], new)
    storage.finish_rotation()
    if secret_lost:
        keyring.watermark_secret()
    storage.witness.follow(storage.log)
    return Rotation(str(old), str(new.public), bool(held), secret_lost)


def _old_key(storage: Storage) -> tuple[PublicKey, SigningKey | None]:
    """With its private half, unless that is lost or damaged."""
    keyring, signer = storage.keyring, storage.log.last_signer()
    try:
        if keyring.key_at_hand():
            return (held := keyring.signing_key()).public, held
    except LostKeyError:
        if os.environ.get(KEY_VARIABLE):  # a slip in the variable is no reason to give up the folder's key
            raise
    if signer and signer not in keyring.trusted() and signer.has_signed(storage.witness.note() or ""):
        keyring.trust(signer)  # the whole folder of keys is gone, and a file outside the database names the same key
    waiting = keyring.waiting()
    known = [key for key in keyring.published() if not waiting or key != waiting.public]
    if old := signer or next(iter(known), None):
        return old, None
    storage.log.require_own(SigningKey.generate())  # says what is wrong with a log that has no good signature
    raise WorkspaceError("This workspace has no key yet, so there is none to change. `claimcourt key` makes one.")
