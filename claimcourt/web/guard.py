"""Who may ask, from where, and for how much. It runs before any route."""

from __future__ import annotations

import base64
import hmac
import ipaddress
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from claimcourt.errors import InputError
from claimcourt.web import rendering

BODY_BYTES, UPLOAD_BYTES = 8_000_000, 100_000_000
_SHORTEST_TOKEN = 16
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_ON_A_PAGE = {
    400: "That is not a name of this server. Use the address that it printed when it started.",
    401: "This desk needs its token. Reload the page, and give the token as the password, with any user name.",
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'self'; script-src 'self'; connect-src 'self'; "
    "img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    host: str = "127.0.0.1"
    token: str | None = None
    names: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not self.token and (self.host != "127.0.0.1" or self.names):
            raise InputError("Any address or name but 127.0.0.1 needs a token. Set $CLAIMCOURT_TOKEN to a long secret.")
        if self.token and len(self.token) < _SHORTEST_TOKEN:
            raise InputError(f"The token is too short. Use {_SHORTEST_TOKEN} characters or more.")

    def refusal(self, headers: Headers, method: str) -> tuple[int, str] | None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_ours(host):
            return 400, "That is not a name of this server. If it should be, add it with --allow-host."
        foreign = origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}")
        if foreign or (method != "GET" and headers.get("sec-fetch-site", "none") not in ("none", "same-origin")):
            return 403, "Requests from other sites are refused."
        if self.token and not hmac.compare_digest(_presented(headers), self.token.encode()):
            return 401, "Give the token: as `Authorization: Bearer TOKEN`, or in a browser as the password."
        return None

    def _is_ours(self, host: str) -> bool:
        """Another site can point a name of its own at this server, but not an address."""
        with suppress(ValueError):
            name = urlsplit(f"//{host}").hostname or ""
            if "@" not in host and name in (*_LOOPBACK, self.host.lower(), *map(str.lower, self.names)):
                return True
            return bool(self.token and "@" not in host and ipaddress.ip_address(name))
        return False


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        headers, received = Headers(scope=scope), 0
        limit = UPLOAD_BYTES if headers.get("content-type", "").startswith("multipart/form-data") else BODY_BYTES
        too_large = 413, f"The request is over the limit of {limit // 10**6} MB. Send less at a time."

        async def counted() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise HTTPException(*too_large)
            return message

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._access.refusal(headers, scope["method"])
        if refusal := refusal or (too_large if int(headers.get("content-length", 0)) > limit else None):
            challenge = {"WWW-Authenticate": 'Basic realm="claimcourt", charset="UTF-8"'} if refusal[0] == 401 else {}
            if rendering.is_for_a_person(scope["path"], headers):
                answer: Response = rendering.refusal(refusal[0], _ON_A_PAGE.get(refusal[0], refusal[1]), challenge)
            else:
                answer = JSONResponse({"error": refusal[1]}, refusal[0], challenge)
            return await answer(scope, receive, stamped)
        return await self._app(scope, counted, stamped)


def _presented(headers: Headers) -> bytes:
    scheme, _, value = headers.get("authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2]
    return value.strip().encode("latin-1") if scheme.lower() == "bearer" else b""
