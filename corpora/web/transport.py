"""One GET to one checked address, with urllib3. It follows nothing and tries nothing again."""

from __future__ import annotations

import ssl
import threading
from collections.abc import Mapping, Sequence
from functools import cache, partial
from urllib.parse import unquote
from urllib.request import getproxies, proxy_bypass

import certifi
import urllib3
from urllib3 import exceptions
from urllib3.util import Url, parse_url

from claimcourt.corpora.web.replies import FetchError
from claimcourt.corpora.web.settings import WebSettings
from claimcourt.corpora.web.threads import in_background

Received = tuple[int, dict[str, str], bytes]

_HEADERS = ("content-type", "location", "retry-after")
_CHUNK = 1 << 16
_MOST_ADDRESSES = 3
_CONNECTING = 10  # seconds, for each address


class Transport:
    def __init__(self, settings: WebSettings) -> None:
        self._settings = settings
        self._direct = urllib3.PoolManager(num_pools=32, maxsize=8)  # names may share an address

    def get(self, url: Url, addresses: Sequence[str], headers: Mapping[str, str], proxy: str | None) -> Received:
        """It connects to the addresses given, so a name can't be made to resolve elsewhere after it was checked."""
        abandoned = threading.Event()
        try:
            # A socket's own timeout starts again with each byte, so a host could drip its reply for ever.
            work = in_background(partial(self._get, url, addresses, headers, proxy, abandoned))
            return work.result(self._settings.timeout)
        except exceptions.NewConnectionError:
            raise FetchError(f"no connection could be made to {url.netloc}") from None
        except (TimeoutError, exceptions.TimeoutError):
            raise FetchError(f"{url.netloc} did not answer within {self._settings.timeout:g} seconds") from None
        except exceptions.SSLError as error:
            raise FetchError(f"the secure connection to {url.netloc} failed: {error}") from None
        except (exceptions.ProxyError, exceptions.ProxySchemeUnknown):
            raise FetchError(f"the proxy did not pass on the request to {url.netloc}") from None
        except (exceptions.HTTPError, OSError, ValueError):
            raise FetchError(f"{url.netloc} sent a broken reply") from None
        finally:
            abandoned.set()

    def _get(
        self, url: Url, addresses: Sequence[str], headers: Mapping[str, str], proxy: str | None, stop: threading.Event
    ) -> Received:
        response = self._opened(url, addresses, headers, proxy)
        body, most = bytearray(), self._settings.megabytes * 1e6
        try:
            too_long = (response.length_remaining or 0) > most
            while not too_long and not stop.is_set() and (chunk := response.read1(_CHUNK, decode_content=True)):
                body += chunk
                too_long = len(body) > most
            if too_long:
                raise FetchError(f"it is over the limit of {self._settings.megabytes:g} MB", "unreadable")
        finally:
            if not response.isclosed():  # or else the rest of this reply would be read as the next one
                response.close()
            response.release_conn()
        kept = {name: response.headers[name] for name in _HEADERS if name in response.headers}
        return response.status, kept, bytes(body)

    def _opened(
        self, url: Url, addresses: Sequence[str], headers: Mapping[str, str], proxy: str | None
    ) -> urllib3.HTTPResponse:
        timeout = urllib3.Timeout(connect=min(_CONNECTING, self._settings.timeout), read=self._settings.timeout)
        sent = {**urllib3.make_headers(accept_encoding=True), **headers, "Host": str(url.netloc)}

        def through(pool: urllib3.HTTPConnectionPool | urllib3.PoolManager, target: str) -> urllib3.HTTPResponse:
            response = pool.urlopen(
                "GET", target, headers=sent, redirect=False, retries=False, preload_content=False, timeout=timeout
            )
            assert isinstance(response, urllib3.HTTPResponse)
            return response

        if proxy:
            return through(_proxy(proxy), url.url)
        name = str(url.host).strip("[]")
        secure = {"server_hostname": name, "ssl_context": _certificates()} if url.scheme == "https" else {}
        pools = [self._direct.connection_from_host(one, url.port, url.scheme, secure) for one in addresses]
        *spare, last = pools[:_MOST_ADDRESSES]
        for pool in spare:
            try:
                return through(pool, url.request_uri)
            except exceptions.ConnectTimeoutError:  # which a refused connection also is
                continue
        return through(last, url.request_uri)


def proxy_for(url: Url) -> str | None:
    """By HTTPS_PROXY, HTTP_PROXY and NO_PROXY, or the system's settings."""
    proxy = getproxies().get(str(url.scheme))
    return None if not proxy or proxy_bypass(str(url.netloc)) else proxy if "://" in proxy else f"http://{proxy}"


@cache
def _proxy(address: str) -> urllib3.ProxyManager:
    login = unquote(parse_url(address).auth or "")
    headers = urllib3.make_headers(proxy_basic_auth=login) if login else None
    return urllib3.ProxyManager(address, proxy_headers=headers, ssl_context=_certificates())


@cache
def _certificates() -> ssl.SSLContext:
    """The system's, or SSL_CERT_FILE's, and certifi's, since Python from python.org finds none on macOS."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context
