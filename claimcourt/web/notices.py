"""What a form has to say to the page that it redirects to: how it went, and what was typed if it was refused.

No page is the answer to a POST, so Back and reload never send a form again.
"""

from __future__ import annotations

import secrets
import threading
from typing import Any

_MOST_KEPT = 64


class Notices:
    """The latest few, in memory. A page whose notice has gone is shown without it."""

    def __init__(self) -> None:
        self._kept: dict[str, dict[str, Any]] = {}
        self._lock = threading.Lock()

    def keep(self, notice: dict[str, Any]) -> str:
        with self._lock:
            self._kept[name := secrets.token_hex(8)] = notice
            for old in list(self._kept)[:-_MOST_KEPT]:
                del self._kept[old]
        return name

    def get(self, name: str | None) -> dict[str, Any]:
        return self._kept.get(name or "", {})
