"""Audit a bundle with no workspace, corpus or model."""

from __future__ import annotations

from pathlib import Path

from claimcourt.locations import PathLike, workspace_folder
from claimcourt.provenance.audit import Audit, audit
from claimcourt.provenance.bundle import read_bundle
from claimcourt.provenance.keys import Keyring, read_public_keys
from claimcourt.provenance.notes import PublicKey


def audit_bundle(path: PathLike, *, key: PathLike | None = None, workspace: PathLike | None = None) -> Audit:
    """Check a bundle file. Trust comes from the `key` file, or else from the workspace, if there is one."""
    return audit(read_bundle(Path(path)), trusted_keys(key, workspace_folder(workspace)))


def trusted_keys(key: PathLike | None, workspace: Path) -> list[PublicKey]:
    return read_public_keys(Path(key)) if key else Keyring(workspace).trusted()
