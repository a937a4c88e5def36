"""Each service's own ways, as its docs and its users' reports give them, on a server of ours."""

import json
import socket
import threading
from dataclasses import replace

import pytest
from chat_double import ChatServer, Raw, completion, sensible

from claimcourt import ClaimcourtError, Seat
from claimcourt.pipeline.llm import prompts
from claimcourt.pipeline.llm.chat import CallError, OverfullError, Prompt
from claimcourt.pipeline.llm.connection import is_this_machine
from claimcourt.pipeline.llm.endpoint import Endpoint
from claimcourt.pipeline.llm.providers import settings_for

CLAIM = "The ferry is free."
PROMPT = Prompt("Reply in JSON.", 'Claim: "Yes."\npremises:', prompts.texts_schema("premises", 9))
PROXIES = ("HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY")


def refusal(message, status=400, **fields):
    return Raw(status, {"error": {"message": message, **fields}}, {"Retry-After": "0.01"})


def anthropic(request):
    wanted = request.get("response_format", {})
    if wanted and wanted["type"] != "json_schema":
        return refusal("response_format.type: Input should be 'json_schema'")
    if wanted and wanted["json_schema"].get("strict") is not True:
        return refusal("response_format.json_schema.strict: Field required")
    if any(word in json.dumps(wanted) for word in ("minimum", "maxItems")):
        return refusal("response_format.json_schema.schema: For 'array' type, property 'maxItems' is not supported")
    return refusal("`temperature` is deprecated for this model.") if "temperature" in request else None


def reasoning(request):
    if "max_tokens" in request:
        return refusal("Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
    if "temperature" in request:
        return refusal("Unsupported value: 'temperature' does not support 0 with this model.")
    if request["max_completion_tokens"] < 2000:
        spent = completion("", finish="length")
        spent.body["usage"] |= {"completion_tokens": 512, "completion_tokens_details": {"reasoning_tokens": 512}}
        return spent
    return None


def only(kind):
    def answer(request):
        taken = request.get("response_format", {}).get("type") in (kind, None)
        return None if taken else refusal("This response_format type is unavailable now")

    return answer


@pytest.fixture
def acting(server):
    def as_service(service):
        server.answer = lambda _: service(server.requests[-1])

    return as_service


@pytest.fixture
def endpoint(llm_seats):
    return lambda **settings: Endpoint(*llm_seats("a", **settings))


@pytest.mark.parametrize(
    ("service", "kept"), [(anthropic, "json_schema"), (only("json_object"), "json_object"), (only(None), None)]
)
def test_a_refused_request_is_reworded_once_for_the_whole_run(server, acting, endpoint, service, kept):
    acting(service)
    model = endpoint()
    assert json.loads(model.complete(PROMPT).text) == {"premises": ["Yes."]}
    learning = len(server.requests)
    model.complete(PROMPT)
    assert len(server.requests) == learning + 1 <= 5
    assert server.requests[-1].get("response_format", {}).get("type") == kept


def test_a_server_that_takes_the_request_gets_the_whole_schema_and_no_randomness(server, endpoint):
    endpoint().complete(PROMPT)
    [request] = server.requests
    assert (request["temperature"], request["max_tokens"]) == (0, 512)
    assert request["response_format"]["json_schema"] == {"name": "reply", "schema": PROMPT.schema, "strict": True}


def test_a_service_that_ignores_the_schema_still_gives_a_verdict(town, server, llm_seats):
    server.answer = lambda prompt: f"Here is my answer:\n```json\n{sensible(prompt)}\n```"
    assert town.verify(CLAIM, seats=llm_seats("a"), debate=False).verdict == "REFUTED"


def test_a_user_s_own_parameter_is_never_dropped_and_a_failed_rewording_is_not_kept(server, acting, endpoint):
    acting(anthropic)
    model = endpoint(parameters={"temperature": 0.5})
    with pytest.raises(CallError, match=r"answered 400\. Check `model` and `parameters`"):
        model.complete(PROMPT)
    acting(lambda _: None)
    model.complete(PROMPT)
    assert server.requests[-1] == server.requests[0]


def test_a_model_that_thinks_gets_room_and_every_token_is_counted_and_paid_once(town, server, acting, llm_seats):
    acting(reasoning)
    claims, court = [CLAIM, "The tower is granite."], {"seats": llm_seats("a"), "debate": False, "concurrency": 1}
    verdicts = list(town.verify_many(claims, **court))
    assert [(one.verdict, one.cost.tokens) for one in verdicts] == [("REFUTED", 812 + 340), ("SUPPORTED", 340)]
    assert server.requests[-1]["max_completion_tokens"] == 512 + 8192
    asked = len(server.requests)
    again = town.verify_many(claims[::-1], **court, watermark=False)
    assert ([one.cost.tokens for one in again], len(server.requests)) == ([340, 812 + 340], asked)


def test_room_to_think_stays_within_the_cap(town, server, acting, llm_seats):
    acting(reasoning)
    [verdict] = town.verify_many([CLAIM], seats=llm_seats("a"), debate=False, max_tokens=5000)
    assert "cap of 5,000" in verdict.error
    assert max(request.get("max_completion_tokens", 0) for request in server.requests) == 512


@pytest.mark.parametrize(
    "answer",
    [
        refusal("Could not finish the message because max_tokens or model output limit was reached."),
        completion("<think>The ferry", finish="length"),
        completion('{"che', finish="length", reasoning_content="The ferry"),
        Raw(200, {"choices": [{"finish_reason": "length"}], "usage": {"prompt_tokens": 9, "total_tokens": 521}}),
    ],
)
def test_thinking_that_takes_all_the_room_is_told_however_it_shows(server, endpoint, answer):
    server.answer = lambda _: answer
    assert endpoint().complete(PROMPT).spent_on_thinking


def test_gemini_s_thinking_is_counted_from_its_total(server, endpoint):
    answer = completion("{}")
    answer.body["usage"]["total_tokens"] = 1000
    server.answer = lambda _: answer
    reply = endpoint().complete(PROMPT)
    assert (reply.prompt_tokens, reply.reply_tokens, reply.estimated) == (300, 700, False)


@pytest.mark.parametrize(
    "answer",
    [
        Raw(200, {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT", "index": 0}]}),
        Raw(200, {"object": "chat.completion", "choices": []}),
        refusal("The prompt was filtered.", code="content_filter"),
    ],
)
def test_a_content_filter_is_named(town, server, llm_seats, answer):
    server.answer = lambda _: answer
    with pytest.raises(ClaimcourtError, match="stopped by a content filter"):
        town.verify(CLAIM, seats=llm_seats("a"), debate=False)


@pytest.mark.parametrize(
    "answer",
    [
        refusal("You exceeded your current quota.", 429, code="insufficient_quota"),
        refusal("Your credit balance is too low to access the Anthropic API."),
        refusal("Insufficient Balance", 402),
        *(
            refusal("A limit was reached.", 429, code=code)
            for code in ("credit_balance_exhausted", "project_spend_limit_exceeded", "enforced_spend_limit_reached")
        ),
    ],
)
def test_an_account_without_credit_is_asked_once(server, endpoint, answer):
    server.answer, model = lambda _: answer, endpoint(retries=3)
    for _ in range(2):
        with pytest.raises(CallError, match="no credit left"):
            model.complete(PROMPT)
    assert len(server.requests) == 1


def test_gemini_s_rate_limit_is_retried_and_its_bad_key_is_named(server, endpoint):
    answers = iter([refusal("You exceeded your current quota.", 429), Raw(400, [refusal("Pass a valid API key").body])])
    server.answer = lambda _: next(answers)
    with pytest.raises(CallError, match="Check the key"):
        endpoint(retries=1).complete(PROMPT)


@pytest.fixture
def ollama(server):
    def answer(prompt):
        request = server.requests[-1]
        assert request["path"] == "/api/chat"
        if len(prompt) > 1000 and request["truncate"] is False:
            return Raw(400, {"error": "the input length exceeds the context length"})
        return Raw(200, {"message": {"content": sensible(prompt)}, "prompt_eval_count": 30, "eval_count": 4})

    server.pages["/"], server.answer = Raw(200, "Ollama is running", {"Content-Type": "text/plain"}), answer
    return server


def test_ollama_is_told_not_to_cut_a_prompt(ollama, endpoint):
    model = endpoint(context_tokens=8000, parameters={"max_completion_tokens": 99, "seed": 1, "keep_alive": "1h"})
    assert model.complete(PROMPT).reply_tokens == 4
    [request] = ollama.requests
    assert request["options"] == {"temperature": 0, "num_predict": 99, "num_ctx": 8000, "seed": 1}
    assert (request["format"], request["keep_alive"], request["shift"]) == (PROMPT.schema, "1h", False)
    with pytest.raises(OverfullError):
        model.complete(replace(PROMPT, user="word " * 300))


def test_a_prompt_that_is_too_long_is_not_sent_again_though_the_status_is_500(ollama, endpoint):
    ollama.answer = lambda _: Raw(500, {"error": "the input length exceeds the context length"})
    with pytest.raises(OverfullError):
        endpoint(retries=2).complete(PROMPT)
    assert len(ollama.requests) == 1


def test_a_model_that_ollama_lacks_gets_the_command_that_fetches_it(ollama, endpoint):
    ollama.answer = lambda _: Raw(404, {"error": "model 'words' not found"})
    with pytest.raises(CallError, match="ollama pull words"):
        endpoint().complete(PROMPT)


@pytest.fixture
def proxy(monkeypatch):
    for name in (*PROXIES, *map(str.lower, PROXIES)):
        monkeypatch.delenv(name, raising=False)
    with ChatServer() as running:
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.shutdown()


@pytest.fixture
def as_if_elsewhere(monkeypatch):
    monkeypatch.setattr("claimcourt.pipeline.llm.connection.is_this_machine", lambda _: False)


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks4"])
def test_a_prompt_for_this_machine_never_goes_to_a_proxy(server, endpoint, proxy, monkeypatch, scheme):
    for name in ("HTTP_PROXY", "ALL_PROXY"):
        monkeypatch.setenv(name, f"{scheme}://127.0.0.1:{proxy.server_port}")
    endpoint().complete(PROMPT)
    assert (len(server.requests), proxy.requests) == (1, [])


def test_which_hosts_are_this_machine():
    assert all(map(is_this_machine, ["127.0.0.1", "127.8.0.1", "::1", "::ffff:127.0.0.1", "0.0.0.0", "localhost"]))
    assert not any(map(is_this_machine, ["192.0.2.1", "localhost.example.com", "notlocalhost", ""]))


def test_a_prompt_for_another_machine_goes_by_the_proxy(server, endpoint, proxy, as_if_elsewhere, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", f"http://127.0.0.1:{proxy.server_port}")
    endpoint().complete(PROMPT)
    assert (server.requests, len(proxy.requests)) == ([], 1)
    monkeypatch.setenv("HTTP_PROXY", f"socks4://user:secret@127.0.0.1:{proxy.server_port}")
    with pytest.raises(CallError, match=r"^a proxy variable(?!.*secret)"):
        endpoint().complete(PROMPT)


def test_a_socks_proxy_carries_a_prompt(server, endpoint, proxy, as_if_elsewhere, monkeypatch):
    def serve(listener):
        """It shakes hands, and then hands the connection to the server."""
        for _ in ("the look for Ollama", "the prompt"):
            client, address = listener.accept()
            for answer in (b"\5\0", b"\5\0\0\1\0\0\0\0\0\0"):
                client.recv(300)
                client.sendall(answer)
            server.process_request(client, address)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        (serving := threading.Thread(target=serve, args=(listener,), daemon=True)).start()
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{listener.getsockname()[1]}")
        assert endpoint().complete(PROMPT).text
        serving.join(10)
        assert not serving.is_alive()


def test_a_provider_s_name_gives_its_address_and_asks_for_its_key(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "a-key")
    monkeypatch.delenv("GEMINI_API_KEY", raising=False)
    seat = Seat("a", **settings_for(" Anthropic: a-model "))
    assert (seat.model, seat.url, seat.api_key_env) == ("a-model", "https://api.anthropic.com/v1", "ANTHROPIC_API_KEY")
    assert settings_for("transformers:C:/models/small") == {"model": "C:/models/small"}
    assert settings_for("llama3.1:8b") is settings_for("ollama:") is None
    with pytest.raises(ClaimcourtError, match="GEMINI_API_KEY"):
        settings_for("gemini:a-model")


@pytest.mark.parametrize(
    ("host", "root"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":9000", "http://127.0.0.1:9000"),
        ("box:9000", "http://box:9000"),
        ("https://box/", "https://box"),
    ],
)
def test_ollama_is_where_its_own_variable_says(monkeypatch, host, root):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert settings_for("ollama:llama3.1:8b") == {"model": "llama3.1:8b", "url": f"{root}/v1"}


def test_a_server_with_one_model_needs_only_its_address(server):
    server.pages["/v1/models"] = Raw(200, {"data": [{"id": "words"}]})
    for typed in (server.url, server.url.removesuffix("v1"), f"{server.url}/chat/completions", f"{server.url}/#words"):
        assert settings_for(typed) == {"model": "words", "url": server.url}
    server.pages["/v1/models"] = Raw(200, {"data": [{"id": "words"}, {"id": "sums"}]})
    with pytest.raises(ClaimcourtError, match=r"lists 2 models: words, sums\. Name one"):
        settings_for(server.url)
