"""A bundle: one JSON file that holds everything needed to check one verdict."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from claimcourt.errors import InputError, NewerFormatError

Bundle = dict[str, Any]

BUNDLE_FORMAT = "claimcourt-bundle"
NEWEST_VERSION = 4
KEYS_FIELD, REVIEWS_FIELD, ERASURE_FIELD, HANDOVERS_FIELD = "watermark_keys", "reviews", "erasure", "handovers"
OPTIONAL_FIELDS = {KEYS_FIELD: 2, REVIEWS_FIELD: 3, ERASURE_FIELD: 4, HANDOVERS_FIELD: 4}  # each with its first version
BUNDLE_FIELDS = {"format", "version", "verdict_id", "entries", "seal", "inclusion", "checkpoint", "signer", "sources"}
MAX_BUNDLE_BYTES = 200_000_000


def bundle_text(bundle: Bundle) -> str:
    return json.dumps(bundle, ensure_ascii=False, indent=1) + "\n"


def revealing(bundle: Bundle, keys: Mapping[str, bytes]) -> Bundle:
    return versioned(bundle | {KEYS_FIELD: {seat: key.hex() for seat, key in keys.items()}})


def versioned(bundle: Bundle) -> Bundle:
    """With the lowest version that has its fields, so that earlier releases can audit as many as possible."""
    return bundle | {"version": max((OPTIONAL_FIELDS.get(field, 1) for field in bundle), default=1)}


def revealed_keys(bundle: Bundle) -> dict[str, bytes]:
    keys = {seat: bytes.fromhex(key) for seat, key in bundle.get(KEYS_FIELD, {}).items()}
    if KEYS_FIELD in bundle and (not keys or revealing(bundle, keys)[KEYS_FIELD] != bundle[KEYS_FIELD]):
        raise ValueError(f"`{KEYS_FIELD}` should have each seat's key in lower-case hex")
    return keys


def read_bundle(path: Path) -> Bundle:
    try:
        if path.stat().st_size > MAX_BUNDLE_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BUNDLE_BYTES // 10**6} MB for a bundle.")
        bundle = json.loads(path.read_text("utf-8-sig"), object_pairs_hook=_without_repeats)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a bundle: {error}. Make one with `claimcourt export VERDICT_ID`.") from error
    if not isinstance(bundle, dict) or not bundle.keys() & {"entries", "seal", "checkpoint", "format"}:
        raise InputError(f"{path} is not a bundle. Make one with `claimcourt export VERDICT_ID`.")
    version = bundle.get("version")
    if bundle.get("format") == BUNDLE_FORMAT and isinstance(version, int) and version > NEWEST_VERSION:
        raise NewerFormatError(f"{path} is a bundle of version {version} and needs a newer claimcourt.")
    return bundle


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With a repeated key, another program could show a value that the audit never saw."""
    found = dict(pairs)
    if len(found) < len(pairs):
        raise ValueError("an object repeats a key")
    return found
