"""One signing key names its successor, so that whoever trusts the old key can trust the new."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from claimcourt.provenance.notes import PublicKey, SigningKey

Handover = Mapping[str, Any]  # `old`, `new`, and the old key's `consent`, which is None if that key was lost


def consent(old: SigningKey, new: PublicKey) -> str:
    return old.sign(_words(str(new)))


def has_consented(old: str, new: str, note: str) -> bool:
    with suppress(ValueError):
        return PublicKey.parse(old).open(note) == _words(new)
    return False


def leading_to(signer: str, handovers: Sequence[Handover]) -> list[Handover]:
    """The unbroken run of signed ones that ends at `signer`, oldest first."""
    run: list[Handover] = []
    for one in reversed(handovers):
        if one["new"] == signer and one["consent"]:
            run.insert(0, {name: one[name] for name in ("old", "new", "consent")})
            signer = one["old"]
    return run


def vouched_for(trusted: Iterable[PublicKey], handovers: Sequence[Handover]) -> set[PublicKey]:
    """With each key that one of them handed over to, and each that one of them took the log over from."""
    keys = set(map(str, trusted))
    for one in handovers:
        if one["old"] in keys and one["consent"] and has_consented(one["old"], one["new"], one["consent"]):
            keys.add(one["new"])
    for one in reversed(handovers):
        if one["new"] in keys:
            keys.add(one["old"])
    return set(map(PublicKey.parse, keys))


def _words(new: str) -> str:
    """A checkpoint has three lines, so this can't be taken for one."""
    return f"claimcourt hand-over\n{new}\n"
