"""Replies kept for a while, a file each, so that a rerun asks no host again. The folder can be deleted at any time."""

from __future__ import annotations

import json
import secrets
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from claimcourt.corpora.documents import sha256
from claimcourt.corpora.web.replies import Reply

FOLDER = "fetched"  # in the workspace

_FORMAT = 1


class ReplyCache:
    """A file is a line of JSON and then the body. One that can't be read or written is only a miss."""

    def __init__(self, workspace: Path, hours: float) -> None:
        self._folder, self._seconds = workspace / FOLDER, hours * 3600
        for path in self._folder.glob("*"):
            with suppress(OSError):
                if not self._is_fresh(path):
                    path.unlink()

    def get(self, url: str, token: str = "") -> Reply | None:
        """What was fetched with a `token` is given back only for that token."""
        with suppress(OSError, ValueError, TypeError, KeyError):
            if self._is_fresh(path := self._path(url, token)):
                head, _, body = path.read_bytes().partition(b"\n")
                stated = json.loads(head)
                if (stated["format"], stated["bytes"]) == (_FORMAT, len(body)):
                    return Reply(body=body, **stated["reply"])
        return None

    def put(self, reply: Reply, token: str = "") -> None:
        if not self._seconds:
            return
        fields = {name: value for name, value in asdict(reply).items() if name != "body"}
        head = json.dumps({"format": _FORMAT, "bytes": len(reply.body), "reply": fields})
        with suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            (unfinished := self._folder / secrets.token_hex(8)).write_bytes(head.encode() + b"\n" + reply.body)
            unfinished.replace(self._path(reply.url, token))

    def _path(self, url: str, token: str) -> Path:
        return self._folder / sha256(f"{url} {token}")

    def _is_fresh(self, path: Path) -> bool:
        return time.time() - path.stat().st_mtime < self._seconds
