"""A browser without scripts: it opens the desk's pages, and sends their forms as they are written."""

import time

import lxml.html
import pytest


def until(happened):
    for _ in range(6000):
        if result := happened():
            return result
        time.sleep(0.01)
    pytest.fail("It never happened.")


def finished(client, batch):
    until(lambda: client.get(f"/v1/batches/{batch['id']}").json()["status"] != "running")
    return client.get(f"/v1/batches/{batch['id']}/verdicts").json()


class Page:
    def __init__(self, client, path):
        self._client, answer = client, client.get(path)
        assert answer.headers["content-type"].startswith("text/html"), answer.text
        self.path, self.status, self.html = path, answer.status_code, lxml.html.fromstring(answer.text)

    def text(self, selector="//main"):
        return " ".join(" ".join(one.text_content() for one in self.html.xpath(selector)).split())

    @property
    def alert(self):
        return self.text("//*[@role='alert']")

    def link(self, words):
        return self.html.xpath("//a[contains(., $words)]/@href", words=words)[0]

    def follow(self, words):
        return Page(self._client, self.link(words))

    def press(self, words, files=None, **typed):
        """Every form must answer with a redirect."""
        [button] = self.html.xpath("//form//button[normalize-space() = $words]", words=words)
        form = next(button.iterancestors("form"))
        data = dict(form.form_values()) | ({button.get("name"): button.get("value")} if button.get("name") else {})
        headers = {"Referer": f"{self._client.base_url}{self.path}"}
        answer = self._client.post(form.action, data=data | typed, files=files, headers=headers)
        assert answer.status_code == 303, answer.text
        return Page(self._client, answer.headers["location"])

    def settled(self):
        def is_settled():
            page = Page(self._client, self.path)
            return None if page.html.xpath("//*[@data-running]") else page

        return until(is_settled)
