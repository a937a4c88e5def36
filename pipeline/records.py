"""Get a sealed verdict back out of a workspace."""

from __future__ import annotations

from claimcourt.corpora.store import stored_text
from claimcourt.errors import WorkspaceError
from claimcourt.pipeline.site import Site
from claimcourt.provenance.bundle import Bundle
from claimcourt.provenance.log import Log


def bundle_of(site: Site, verdict_id: str, with_sources: bool) -> Bundle:
    if not site.exists:
        raise WorkspaceError(
            f"There is no workspace at {site.folder}, so no verdict {verdict_id!r}. "
            "Point --workspace at the one that verified it, or give the path of a bundle."
        )
    log = Log(site.db)
    bundle = log.bundle(log.resolve(verdict_id))
    if with_sources:
        sources = [entry for entry in bundle["entries"] if isinstance(entry, dict) and entry.get("kind") == "source"]
        # A text that has been deleted from the database comes back empty, and so fails the audit.
        bundle["sources"] = {
            digest: stored_text(site.db, digest) or "" for digest in (str(s.get("sha256")) for s in sources)
        }
    return bundle
