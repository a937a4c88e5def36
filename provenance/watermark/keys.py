"""Each seat's key for one verdict, and the commitment to it that the header holds."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping
from typing import Any

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from claimcourt.errors import NewerFormatError
from claimcourt.provenance.watermark.words import VERSION

Keys = Mapping[str, bytes]  # by seat


def derive(secret: bytes, nonce: str, seats: Iterable[str]) -> dict[str, bytes]:
    return {
        seat: HKDF(SHA256(), 32, nonce.encode(), f"claimcourt watermark {VERSION} {seat}".encode()).derive(secret)
        for seat in seats
    }


def commitments(keys: Keys) -> dict[str, str]:
    return {seat: hashlib.sha256(b"claimcourt watermark key\n" + key).hexdigest() for seat, key in keys.items()}


def declared(nonce: str, keys: Keys) -> dict[str, Any]:
    """The header's `watermark`."""
    return {"commitments": commitments(keys), **({"version": VERSION, "nonce": nonce} if keys else {})}


def recovered(watermark: Mapping[str, Any], secrets: Iterable[bytes]) -> Keys:
    """The keys that a header commits to, or none if they don't come from one of these secrets."""
    require_known_version(watermark)
    for secret in secrets if watermark["commitments"] else ():
        keys = derive(secret, watermark["nonce"], watermark["commitments"])
        if commitments(keys) == watermark["commitments"]:
            return keys
    return {}


def require_known_version(watermark: Mapping[str, Any]) -> None:
    if watermark.get("version", VERSION) > VERSION:
        raise NewerFormatError(
            f"This verdict has watermark version {watermark['version']} and needs a newer claimcourt."
        )
