"""Servers on loopback that answer as the services' specifications say. They "translate" into capitals.

with Service("openai") as service:
    service.answer = lambda request: "Hallo"     # an LLM's text, or a whole Sent
    service.script += [Sent(429, {...})]         # replies to give first, one for each request
    open_chat(service.connection, "model").ask(...)
    service.requests[0].body
"""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from translation.translators.connection import OpenConnection

KEY = "key-0a1b2c3d4e5f60718293a4b5"
HANG_UP = object()


@dataclass
class Sent:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)


@dataclass
class Request:
    path: str
    query: dict
    headers: object
    body: object

    @property
    def prompt(self):
        """The text of an LLM's last message."""
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else content[-1]["text"]

    @property
    def texts(self):
        """What is to be translated."""
        if isinstance(self.body, list):
            return [one.get("Text") or one["text"] for one in self.body]
        if "messages" not in self.body:
            return self.body.get("text") or self.body["q"]
        tagged = re.search(r"<(text_*)>\n(.*)\n</\1>", self.prompt, re.S)
        return [tagged[2] if tagged else self.prompt]


def capitals(text):
    return re.sub(
        r'<(?:[^>"]|"[^"]*")*>|&\w+;|[^<&]+',
        lambda found: found[0] if found[0][0] in "<&" else found[0].upper(),
        text,
    )


def completion(content, finish_reason="stop", **message):
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": content, **message},
        "finish_reason": finish_reason,
    }
    usage = {"prompt_tokens": 30, "completion_tokens": 7, "total_tokens": 37}
    about = {
        "id": "1",
        "object": "chat.completion",
        "created": 0,
        "model": "model-2026",
        "system_fingerprint": "fp_1",
    }
    return Sent(200, {**about, "choices": [choice], "usage": usage})


def message(text, stop_reason="end_turn"):
    blocks = [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": text}]
    usage = {"input_tokens": 20, "cache_read_input_tokens": 10, "output_tokens": 7}
    about = {"id": "1", "type": "message", "role": "assistant", "model": "model-2026"}
    return Sent(200, {**about, "content": blocks, "stop_reason": stop_reason, "usage": usage})


def error(status, text, headers=None, /, **fields):
    """In the shape that all but DeepL use."""
    return Sent(status, {"error": {"message": text, **fields}}, headers or {})


def openai(service, request):
    if request.path != "/v1/chat/completions":
        return error(404, "Invalid URL")
    if (given := request.headers["Authorization"]) != f"Bearer {KEY}":
        return error(401, f"Incorrect API key provided: {given}.", code="invalid_api_key")
    answer = service.answer(request)
    return completion(answer) if isinstance(answer, str) else answer


def anthropic(service, request):
    if request.path != "/v1/messages":
        return error(404, "Not found", type="not_found_error")
    if request.headers["Authorization"] != f"Bearer {KEY}":
        return error(401, "invalid API key", type="authentication_error")
    roles = {one["role"] for one in request.body["messages"]}
    if "max_tokens" not in request.body or "system" in roles or not request.headers["anthropic-version"]:
        return error(400, "Invalid request", type="invalid_request_error")
    answer = service.answer(request)
    return message(answer) if isinstance(answer, str) else answer


def deepl(service, request):
    body = request.body
    if request.path != "/v2/translate":
        return Sent(404)
    if request.headers["Authorization"] != f"DeepL-Auth-Key {KEY}":
        return Sent(403, {"message": "Forbidden. You can find more info in our docs"})
    if int(request.headers["Content-Length"]) > 128 * 1024 or len(body["text"]) > 50:
        return Sent(413, {"message": "Request Entity Too Large"})
    sources = "DE EN FR JA NB PT ZH"
    targets = "DE EN-GB EN-US ES ES-419 FR JA NB PT-BR PT-PT SR ZH-HANS ZH-HANT"
    for name, known in (("source_lang", sources), ("target_lang", targets)):
        if body[name] not in known.split():
            return Sent(400, {"message": f"Value for '{name}' not supported."})
    used = {"detected_source_language": body["source_lang"], "model_type_used": "quality_optimized"}
    each = [{"text": service.translate(one), "billed_characters": len(one), **used} for one in body["text"]]
    return Sent(200, {"translations": each})


def google(service, request):
    body = request.body
    if request.path != "/language/translate/v2":
        return Sent(404, "<html>Not found</html>")
    if request.headers["X-goog-api-key"] != KEY:
        return error(
            400, "API key not valid. Please pass a valid API key.", code=400, status="INVALID_ARGUMENT"
        )
    if len(body["q"]) > 128:
        return error(400, "Too many text segments", code=400)
    if int(request.headers["Content-Length"]) > 100_000:
        return error(400, "Request payload size exceeds the limit", code=400)
    if not {body["source"], body["target"]} <= {
        "de",
        "en",
        "es",
        "fr",
        "he",
        "iw",
        "ja",
        "no",
        "pt",
        "pt-PT",
        "sr",
        "tl",
        "zh-CN",
        "zh-TW",
    }:
        return error(400, "Invalid Value", code=400)
    texts = map(service.translate, body["q"])
    if body.get("format", "html") == "html":
        texts = (text.replace("'", "&#39;").replace("\n", " ") for text in texts)
    return Sent(200, {"data": {"translations": [{"translatedText": text} for text in texts]}})


def azure(service, request):
    if request.path != "/translate" or request.query.get("api-version") != ["3.0"]:
        return error(404, "Resource not found", code="404")
    given = (
        request.headers["Ocp-Apim-Subscription-Key"],
        request.headers["Ocp-Apim-Subscription-Region"] or "",
    )
    if given != (KEY, service.region):
        return error(
            401, "The request is not authorized because credentials are missing or invalid.", code=401001
        )
    characters = sum(map(len, request.texts))
    if characters > 50_000 or len(request.texts) > 1000:
        return error(400, "The maximum request size has been exceeded.", code=400077)
    known = [
        "de",
        "en",
        "es",
        "fil",
        "fr",
        "fr-ca",
        "he",
        "ja",
        "nb",
        "pt",
        "pt-pt",
        "sr-Cyrl",
        "sr-Latn",
        "zh-Hans",
        "zh-Hant",
    ]
    for name, side, code in (("from", "source", 400035), ("to", "target", 400036)):
        if request.query[name][0] not in known:
            return error(400, f"The {side} language is not valid.", code=code)
    each = [
        {"translations": [{"text": service.translate(one), "to": request.query["to"][0]}]}
        for one in request.texts
    ]
    return Sent(200, each, {"X-Metered-Usage": str(characters)})


SPECIFICATIONS = {one.__name__: one for one in (openai, anthropic, deepl, google, azure)}


class Service(ThreadingHTTPServer):
    def __init__(self, kind, region=""):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.kind, self.region, self.requests, self.script = kind, region, [], []
        self.host = f"127.0.0.1:{self.server_port}"
        self.address = f"http://{self.host}{'/v1' if kind == 'openai' else ''}"
        self.connection = OpenConnection(kind, self.address, KEY, region, allow_private=True)
        self.translate = capitals
        self.answer = lambda request: self.translate(request.texts[0])
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Tests hang up, and kill their clients."""

    @property
    def texts(self):
        return [text for request in self.requests for text in request.texts]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        service, address = self.server, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(address.path, parse_qs(address.query), self.headers, body)
        service.requests.append(request)
        try:
            sent = service.script.pop(0)
        except IndexError:
            sent = None
        sent = sent or SPECIFICATIONS[service.kind](service, request)
        if sent is HANG_UP:
            return
        content = (sent.body if isinstance(sent.body, str) else json.dumps(sent.body)).encode()
        self.send_response(sent.status)
        for name, value in {
            "Content-Type": "application/json",
            "Content-Length": len(content),
            **sent.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
