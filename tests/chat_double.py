"""A language model that goes by words alone, and an OpenAI-compatible server for it that fails on request."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from doubles import WordReader

PROMPT_TOKENS, REPLY_TOKENS = 300, 40


def seat_of(prompt):
    return re.search(r'^You are "(.*?)"', prompt, re.M)[1]


def opinion(verdict, *citations, confidence=90, argument="So the exhibits say."):
    cited = [{"exhibit": name, "stance": verdict, "quote": quote} for name, quote in citations]
    return json.dumps({"citations": cited, "verdict": verdict, "confidence": confidence, "argument": argument})


def sensible(prompt):
    def quoted(label):
        return {name: json.loads(text) for name, text in re.findall(rf'^({label}): (".*")$', prompt, re.M)}

    [subject] = quoted("Claim|Question").values()
    if "\npremises:" in prompt:
        return json.dumps({"premises": [subject]})
    if "\nqueries:" in prompt:
        return json.dumps({"queries": [subject]})
    if "no exhibits" in prompt:
        return opinion("A")
    for name, text in quoted(r"E\d+").items():
        for letter, option in quoted("[A-Z]").items():
            if option in text:
                return opinion(letter, (name, option))
        for verdict, chance in zip(("SUPPORTED", "REFUTED"), WordReader().scores(text, subject), strict=False):
            if chance > 0.5 and "Question:" not in prompt:
                return opinion(verdict, (name, ""), argument=f"{seat_of(prompt)} relies on {name}.")
    return opinion("NOT_ENOUGH_INFO", argument=f"{seat_of(prompt)} finds nothing.")


@dataclass
class Raw:
    """An answer that is not an ordinary completion."""

    status: int
    body: object = "{}"
    headers: dict = field(default_factory=dict)


def completion(text, finish="stop", usage=True, **message):
    counts = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": REPLY_TOKENS}
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    return Raw(200, {"choices": [choice], "usage": counts if usage else None})


class ChatServer(ThreadingHTTPServer):
    """`answer` takes a prompt and returns text, a `Raw`, or None for the sensible reply."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.answer = lambda prompt: None
        self.requests, self.headers = [], []
        self.pages = {}  # by path, what a GET is answered with
        self.closing = threading.Event()

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    def handle_error(self, request, client_address):
        if not self.closing.is_set():
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send(self.server.pages.get(self.path, Raw(404)))

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request | {"path": self.path})
        self.server.headers.append(self.headers)
        prompt = request["messages"][-1]["content"]
        answer = self.server.answer(prompt)
        self.send(answer if isinstance(answer, Raw) else completion(sensible(prompt) if answer is None else answer))

    def send(self, raw):
        body = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_response(raw.status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **raw.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
