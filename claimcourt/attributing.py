"""Find which seat wrote which part of a text. It loads no model."""

from __future__ import annotations

import logging
from pathlib import Path

from claimcourt.corpora.textfiles import storable
from claimcourt.errors import InputError, RecordError, WorkspaceError
from claimcourt.locations import PathLike, is_path
from claimcourt.pipeline.storage.folder import Storage
from claimcourt.pipeline.storage.records import as_sealed, intact_record, mark_keys
from claimcourt.provenance.bundle import read_bundle, revealed_keys
from claimcourt.provenance.checks import MALFORMED
from claimcourt.provenance.entries import Entry, header_of
from claimcourt.provenance.watermark.attribution import METHODS, Attribution, spans
from claimcourt.provenance.watermark.index import SentenceIndex
from claimcourt.provenance.watermark.keys import Keys, commitments, require_known_version

log = logging.getLogger(__name__)

MOST_CHARACTERS = 1_000_000
_MOST_NAMED = 5


def attribute(storage: Storage, text: str, verdict: PathLike | None, method: str) -> Attribution:
    method = method.strip().lower()
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose one of: {', '.join(METHODS)}.")
    if len(text) > MOST_CHARACTERS:
        raise InputError(f"The text is over the limit of {MOST_CHARACTERS:,} characters. Attribute it in parts.")
    verdict = verdict or _verdict_of(storage, storable(text))
    if verdict is None:
        log.warning("No verdict here holds a sentence of this text. If it was edited, name its verdict with --verdict.")
        return Attribution(text, None, spans(text, [], {}, "index"))
    try:
        name, entries, keys = _record(storage, verdict)
        if method != "index" and not keys:
            keys = _own_keys(storage, entries, method)
        return Attribution(text, name, spans(text, [one for one in entries if one["kind"] == "move"], keys, method))
    except MALFORMED as error:
        raise RecordError(f"{verdict} is not a sound record ({error!r}). `claimcourt audit` says more.") from error


def _verdict_of(storage: Storage, text: str) -> str | None:
    _ = storage.log
    with storage.derived if SentenceIndex(storage.db).is_behind() else storage.db as db:
        SentenceIndex(db).catch_up()
    found = SentenceIndex(db).likeliest(text)
    if len(found) > 1:
        named = ", ".join(found[:_MOST_NAMED])
        raise InputError(f"{len(found)} verdicts hold this text equally, such as {named}. Choose one with --verdict.")
    return found[0] if found else None


def _record(storage: Storage, verdict: PathLike) -> tuple[str, list[Entry], Keys]:
    """With any keys that it reveals."""
    if not is_path(verdict):
        return *intact_record(storage, str(verdict)), {}
    bundle = read_bundle(Path(verdict))
    entries, keys = as_sealed(bundle["verdict_id"], bundle["entries"]), revealed_keys(bundle)
    require_known_version(header_of(entries)["watermark"])
    if keys and commitments(keys) != header_of(entries)["watermark"]["commitments"]:
        raise RecordError(f"The watermark keys in {verdict} are not its verdict's. Export it again.")
    return bundle["verdict_id"], entries, keys


def _own_keys(storage: Storage, entries: list[Entry], method: str) -> Keys:
    try:
        return mark_keys(storage, entries, needed=True)
    except WorkspaceError as error:
        if method != "auto":
            raise
        log.warning("%s Until then, only exact matches are found.", error)
        return {}
