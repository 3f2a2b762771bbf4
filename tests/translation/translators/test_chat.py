import base64
import io
import json
from dataclasses import replace

import pytest
from PIL import Image

from tests.loopback_services import KEY, Sent, Service, completion, error, message
from translation.translators import open_chat
from translation.translators.chat import CUT_OFF, EMPTY, REFUSED, ChatMessage
from translation.translators.connection import OpenConnection
from translation.translators.errors import Denied, TooLong

HELLO = [ChatMessage("system", "Be brief."), ChatMessage("user", "hello")]
SCHEMA = {
    "type": "object",
    "properties": {"fine": {"type": "boolean"}},
    "required": ["fine"],
    "additionalProperties": False,
}


@pytest.fixture(params=["openai", "anthropic"])
def service(request):
    with Service(request.param) as server:
        yield server


def test_a_reply_has_its_text_usage_and_model(service):
    reply = open_chat(service.connection, "model").ask(HELLO)
    assert (reply.text, reply.problem) == ("HELLO", "")
    assert reply.usage == {"requests": 1, "input_tokens": 30, "output_tokens": 7}
    assert reply.model.startswith("model-2026")
    assert not {"temperature", "seed", "response_format", "output_config"} & set(service.requests[0].body)


def test_a_picture_and_a_schema_are_sent(service):
    picture = io.BytesIO()
    Image.new("RGB", (4, 4)).save(picture, "PNG")
    open_chat(service.connection, "model").ask(
        [ChatMessage("user", "Is it fine?", picture.getvalue())], SCHEMA
    )
    sent = json.dumps(service.requests[0].body)
    assert base64.b64encode(picture.getvalue()).decode() in sent
    assert "image/png" in sent
    assert json.dumps(SCHEMA) in sent


def test_nothing_from_the_servers_environment_reaches_the_service(service, monkeypatch):
    for name in ("API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"{service.kind.upper()}_{name}", "ours")
    monkeypatch.setenv(f"{service.kind.upper()}_CUSTOM_HEADERS", "X-Secret: ours\nAuthorization: Bearer ours")
    with Service(service.kind) as other:
        monkeypatch.setenv(f"{service.kind.upper()}_BASE_URL", other.address)
        open_chat(service.connection, "model").ask(HELLO)
    assert "ours" not in str(service.requests[0].headers)
    assert KEY in str(service.requests[0].headers)
    assert not other.requests


@pytest.mark.parametrize(
    ("kind", "sent", "problem"),
    [
        ("openai", completion("Hal", "length"), CUT_OFF),
        ("openai", completion(None, "length"), CUT_OFF),
        ("openai", completion("<think>So the word"), CUT_OFF),
        ("openai", completion("Hal", "content_filter"), REFUSED),
        ("openai", completion(None, refusal="I cannot."), f"{REFUSED} I cannot."),
        ("openai", Sent(200, {"choices": [{"index": 0, "finish_reason": "stop"}]}), REFUSED),
        ("openai", Sent(200, {"choices": []}), REFUSED),
        ("openai", completion(None), EMPTY),
        ("openai", completion("<think>Hm.</think> \n"), EMPTY),
        ("openai", completion("Let me", "tool_calls"), "(tool_calls)."),
        ("openai", completion("Let me", "function_call"), "(function_call)."),
        ("openai", completion("Hal", "model_length"), "(model_length)."),
        ("anthropic", message("Hal", "max_tokens"), CUT_OFF),
        ("anthropic", message("Hal", "model_context_window_exceeded"), CUT_OFF),
        ("anthropic", message("No", "refusal"), REFUSED),
        ("anthropic", message(""), EMPTY),
        ("anthropic", message("{", "schema_enforcement_failed"), "(schema_enforcement_failed)."),
        ("anthropic", message("Let me", "tool_use"), "(tool_use)."),
        ("anthropic", message("Let me", "pause_turn"), "(pause_turn)."),
    ],
)
def test_an_unusable_reply_has_a_problem_and_no_text(kind, sent, problem):
    with Service(kind) as service:
        service.script.append(sent)
        reply = open_chat(service.connection, "model").ask(HELLO)
    assert reply.text == ""
    assert reply.problem.endswith(problem)


@pytest.mark.parametrize("thoughts", ["", "<think>Hm.</think>"])
def test_a_text_that_holds_the_end_of_thoughts_is_not_cut_there(service, thoughts):
    service.translate = lambda text: thoughts + text
    assert (
        open_chat(service.connection, "model").ask([ChatMessage("user", "a </think> b")]).text
        == "a </think> b"
    )


def test_a_reasoning_model_gets_the_limit_under_its_new_name():
    with Service("openai") as service:
        service.script.append(
            error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        )
        chat = open_chat(service.connection, "model", {"max_tokens": 9, "temperature": 0})
        assert [chat.ask(HELLO).text for _ in range(2)] == ["HELLO", "HELLO"]
    assert [request.body.get("max_completion_tokens") for request in service.requests] == [None, 9, 9]
    assert service.requests[-1].body["temperature"] == 0


@pytest.mark.parametrize("kind", ["openai", "anthropic"])
def test_a_real_server_answers_and_refuses(llama_server, kind):
    address = llama_server.address if kind == "openai" else llama_server.root
    connection = OpenConnection(kind, address, llama_server.key, allow_private=True)
    chat = open_chat(connection, llama_server.model, {"max_tokens": 16})
    reply = chat.ask(
        [ChatMessage("system", "Be brief."), ChatMessage("user", "What is the capital of France?")]
    )
    assert "Paris" in reply.text
    assert reply.usage["input_tokens"] > 10
    if kind == "openai":
        assert set(json.loads(chat.ask(HELLO, SCHEMA).text)) == {"fine"}
    assert open_chat(connection, llama_server.model, {"max_tokens": 1}).ask(HELLO).problem == CUT_OFF
    with pytest.raises(TooLong):
        chat.ask([ChatMessage("user", "word " * 3000)])
    with pytest.raises(Denied, match="401"):
        open_chat(replace(connection, key="wrong"), llama_server.model).ask(HELLO)
