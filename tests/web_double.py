"""A web site on 127.0.0.1, whose pages a test sets. It also plays Europe PMC and SearXNG, as their docs have them."""

import json
import re
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HTML, JSON = {"Content-Type": "text/html; charset=utf-8"}, {"Content-Type": "application/json"}


def article(text, title="News", head=""):
    return f"<html><head><title>{title}</title>{head}</head><body><main><p>{text}</p></main></body></html>"


class Site(ThreadingHTTPServer):
    """A page is HTML, a (status, headers, body), a function of the query that gives one, or a list to give in turn.

    A body may be an iterator of bytes, which is sent as it comes.
    """

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pages, self.seen, self.headers = {}, [], []
        self.closing = threading.Event()

    def asked(self, path):
        return [query for seen, query in self.seen if seen == path]

    def be_searxng(self, results, down=()):
        def search(query):
            if query.get("format") != "json":
                return 403, {}, ""
            page = [one if isinstance(one, dict) else {"url": one} for one in results] * (query["pageno"] == "1")
            found = [{"title": "Hit", "content": "", "engine": "bing", "publishedDate": None} | one for one in page]
            return 200, JSON, json.dumps({"query": query["q"], "results": found, "unresponsive_engines": list(down)})

        self.pages["/search"] = search

    def be_europepmc(self, papers):
        """Every word must match. The last page has no `nextCursorMark`, and an error has the status 200."""

        def search(query):
            if not (words := re.match(r"\((.+?)\)", query["query"])):
                return 200, JSON, json.dumps({"errCode": 404, "errMsg": "No search criteria provided."})
            until = re.search(r"FIRST_PDATE:\[\S+ TO (\S+)\]", query["query"])
            hits = [
                {"source": "MED", "isOpenAccess": "N"} | paper
                for paper in papers
                if all(word in f"{paper['title']} {paper.get('abstractText')}".lower() for word in words[1].split())
                and not (until and paper["firstPublicationDate"] > until[1])
            ]
            start, size = int(query["cursorMark"].replace("*", "0")), int(query["pageSize"])
            more = {"nextCursorMark": str(start + size)} if hits[start + size :] else {}
            answer = {"version": "6.9", "hitCount": len(hits), **more, "resultList": {"result": hits[start:][:size]}}
            return 200, JSON, json.dumps(answer)

        self.pages["/search"] = search


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.seen.append((url.path, query := dict(parse_qsl(url.query))))
        self.server.headers.append(self.headers)
        page = self.server.pages.get(url.path, (404, {}, "Gone"))
        page = (page.pop(0) if page[1:] else page[0]) if isinstance(page, list) else page
        page = page(query) if callable(page) else page
        status, headers, body = (200, HTML, page) if isinstance(page, str) else page
        body = body.encode() if isinstance(body, str) else body
        with suppress(OSError):
            self.send_response(status)
            for name, value in (headers | ({"Content-Length": len(body)} if isinstance(body, bytes) else {})).items():
                self.send_header(name, str(value))
            self.end_headers()
            for piece in [body] if isinstance(body, bytes) else body:
                self.wfile.write(piece)

    def log_message(self, *_):
        pass


@contextmanager
def running(site=None):
    with site or Site() as site:
        threading.Thread(target=site.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield site
        finally:
            site.closing.set()
            site.shutdown()
