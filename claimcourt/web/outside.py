"""Which other hosts the desk may contact. Only whoever starts the server decides that, and never a request."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from claimcourt.corpora.web import Submitted, is_url
from claimcourt.errors import InputError
from claimcourt.pipeline.run.resources import Resources

MOST_ADDRESSES = 20  # at once, since other requests wait meanwhile


@dataclass(frozen=True)
class Outside:
    """`sources` get what the corpus leaves open. With `fetch`, drafts' links and submitted addresses are fetched."""

    sources: Sequence[str] = ()
    fetch: bool = False
    allow_private: bool = False

    @property
    def options(self) -> dict[str, Any]:
        """For `verify_many`, `check` and `recheck`."""
        return {"outside": list(self.sources), "allow_private": self.allow_private}

    def require_settings(self, resources: Resources) -> None:
        if self.sources or self.fetch:
            from claimcourt.pipeline.run.outside import reach

            reach(resources, resources.config, resources.web_client(), list(self.sources), None)

    def submitted(self, addresses: Sequence[str]) -> list[Submitted]:
        """Anything else would be taken for a path on the server."""
        if not self.fetch:
            raise InputError("This server does not fetch pages. Start it with --fetch to allow that.")
        if not 1 <= len(addresses) <= MOST_ADDRESSES:
            raise InputError(f"Give 1 to {MOST_ADDRESSES} addresses at a time.")
        if (other := next((one for one in addresses if not is_url(one)), None)) is not None:
            raise InputError(f"{other[:80]!r} is not a web address, which begins with https:// or http://.")
        return list(map(Submitted, addresses))
