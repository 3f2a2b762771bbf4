"""Each service's codes, formats and errors, against servers that follow its specification."""

import json
from dataclasses import replace

import pytest

from core.errors import Refusal
from tests.loopback_services import HANG_UP, KEY, Sent, Service, error
from tests.servers import free_port
from tests.translation.translators.conftest import start
from translation.translators import get_kind
from translation.translators.base import Source
from translation.translators.connection import OpenConnection
from translation.translators.errors import Denied, Rejected, ServiceError, Throttled, TooLong, Unavailable

CHAIR = [Source("red chair")]
GEMINI_429 = [{"error": {"code": 429, "message": "Quota exceeded", "details": [{"retryDelay": "17s"}]}}]


def failure(connection, **options):
    with pytest.raises(ServiceError) as raised:
        start(connection, **options).translate(CHAIR)
    return raised.value


@pytest.mark.parametrize(
    ("kind", "sent", "expected"),
    [
        *[("openai", error(status, "Later"), Unavailable) for status in (408, 409, 500, 502, 503)],
        ("openai", error(429, "Rate limit reached", code="rate_limit_exceeded"), Throttled),
        ("openai", Sent(429, GEMINI_429), Throttled),
        ("openai", error(429, "You exceeded your current quota", code="insufficient_quota"), Denied),
        ("openai", error(400, "Too many tokens", code="context_length_exceeded"), TooLong),
        ("openai", error(400, "Too many tokens", code=400, type="exceed_context_size_error"), TooLong),
        ("openai", Sent(400, [{"error": {"message": 'Unknown name "seed"'}}]), Rejected),
        ("openai", Sent(400, [{"error": {"message": "Please pass a valid API key"}}]), Denied),
        ("openai", error(404, "The model does not exist"), Denied),
        ("anthropic", error(400, "Could not process image"), Rejected),
        ("anthropic", error(400, "prompt is too long"), TooLong),
        ("anthropic", error(400, "Your credit balance is too low"), Denied),
        *[("anthropic", error(status, "No"), Denied) for status in (401, 402, 403, 404)],
        ("anthropic", error(413, "Request exceeds the maximum size"), TooLong),
        *[("anthropic", error(status, "Overloaded"), Throttled) for status in (429, 529)],
        *[("anthropic", error(status, "Later"), Unavailable) for status in (500, 503, 504)],
        ("deepl", Sent(400, {"message": "Tag handling parsing failed"}), Rejected),
        ("deepl", Sent(403, {"message": "Forbidden"}), Denied),
        ("deepl", Sent(413, {"message": "Too much"}), TooLong),
        *[("deepl", Sent(status, {"message": "Slow down"}), Throttled) for status in (429, 529)],
        ("deepl", Sent(456, {"message": "Quota exceeded"}), Denied),
        *[("deepl", Sent(status, {"message": "Later"}), Unavailable) for status in (500, 504)],
        ("google", error(403, "Daily Limit Exceeded"), Denied),
        ("google", error(403, "User Rate Limit Exceeded"), Throttled),
        ("google", error(403, "The API has not been used in this project"), Denied),
        ("google", error(400, "Text too long"), TooLong),
        ("google", error(429, "Resource exhausted"), Throttled),
        ("azure", error(403, "The subscription exceeded its free quota", code=403001), Denied),
        ("azure", error(429, "The client exceeded request limits", code=429001), Throttled),
        ("azure", error(400, "The input text is too long", code=400050), TooLong),
        ("azure", error(503, "Temporarily unavailable", code=503000), Unavailable),
    ],
)
def test_an_error_says_whether_a_retry_can_help_and_gives_the_services_reason(kind, sent, expected):
    with Service(kind) as service:
        service.script.append(sent)
        found = failure(service.connection)
    assert type(found) is expected
    reason = str(found).partition(f"answered {sent.status}: ")[2].partition(".")[0]
    assert reason and json.dumps(reason) in json.dumps(sent.body)
    assert len(service.requests) == 1


@pytest.mark.parametrize(
    ("sent", "seconds"),
    [
        (error(429, "", {"Retry-After": "7"}), 7),
        (error(429, "", {"Retry-After": "7", "retry-after-ms": "6500"}), 6.5),
        (error(503, "", {"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}), 0),
        (error(429, "", {"Retry-After": "soon"}), None),
        (Sent(429, GEMINI_429), 17),
    ],
)
def test_a_services_own_delay_is_read(sent, seconds):
    with Service("google") as service:
        service.script.append(sent)
        assert failure(service.connection).seconds == seconds


def test_silence_and_a_proxys_page_are_outages(service):
    service.script += [HANG_UP, Sent(502, "<html>Bad gateway</html>")]
    closed = replace(service.connection, address=f"http://127.0.0.1:{free_port()}")
    for connection in (service.connection, service.connection, closed):
        assert type(failure(connection)) is Unavailable


@pytest.mark.parametrize("body", ["<html>Welcome</html>", {}, [], {"translations": []}])
def test_a_reply_of_another_shape_is_no_translation(service, body):
    service.script.append(Sent(200, body))
    assert "not as this kind of service does" in str(failure(service.connection))


def test_an_empty_answer_is_no_translation(service):
    for source, text in [(CHAIR[0], " "), (Source("<p>chair</p>", is_html=True), "<p></p>")]:
        service.translate = lambda _, text=text: text
        [answer] = start(service.connection).translate([source]).each
        assert (answer.text, answer.problem) == ("", "The answer was empty.")


def test_a_wrong_key_stops_the_work_and_is_not_repeated(service):
    found = failure(replace(service.connection, key="wrong-key-123"))
    assert type(found) is Denied
    service.script.append(error(401, f"Incorrect key {KEY}, or {KEY[:8]}******{KEY[-4:]}"))
    told = f"{found} {failure(service.connection)} {service.connection!r}"
    assert not any(secret in told for secret in ("wrong-key-123", KEY[:8], KEY[-4:]))
    assert not any(KEY in str(request.query) for request in service.requests)


@pytest.mark.parametrize("status", [302, 307])
def test_a_redirect_is_not_followed(service, status):
    with Service(service.kind) as other:
        service.script.append(Sent(status, "", {"Location": other.address}))
        assert "redirects" in str(failure(service.connection))
    assert not other.requests


def test_a_private_address_is_not_reached_unless_it_is_allowed(service):
    guarded = replace(service.connection, allow_private=False)
    assert "only over https" in str(failure(guarded))
    assert "private network" in str(failure(replace(guarded, address=f"https://{service.host}")))
    assert not service.requests


@pytest.mark.parametrize(
    "values",
    [
        {"address": "ftp://127.0.0.1"},
        {"address": "127.0.0.1:1"},
        {"address": "https://me:secret@127.0.0.1"},
        {"address": "https://127.0.0.1/?key=secret"},
        {"address": "https://127.0.0.1:port"},
        {"key": "secret\nHost: other"},
    ],
)
def test_a_malformed_connection_is_refused_without_its_secret(values):
    with pytest.raises(Refusal) as raised:
        OpenConnection("deepl", **values)
    assert "secret" not in str(raised.value)


def test_an_address_may_have_the_start_of_the_path_in_it(service):
    start(service.connection).translate(CHAIR)
    for address in (service.requests[0].path, service.requests[0].path.rpartition("/")[0] + "/"):
        start(replace(service.connection, address=f"http://{service.host}{address}")).translate(CHAIR)
    assert len({request.path for request in service.requests}) == 1


@pytest.mark.parametrize(
    ("tag", "deepl", "google", "azure"),
    [
        ("de_AT", "DE", "de", "de"),
        ("en", "EN-US", "en", "en"),
        ("en-GB", "EN-GB", "en", "en"),
        ("es-MX", "ES-419", "es", "es"),
        ("es-PA", "ES-419", "es", "es"),
        ("pt-AO", "PT-PT", "pt-PT", "pt-pt"),
        ("pt", "PT-BR", "pt", "pt"),
        ("pt-PT", "PT-PT", "pt-PT", "pt-pt"),
        ("zh", "ZH-HANS", "zh-CN", "zh-Hans"),
        ("zh-TW", "ZH-HANT", "zh-TW", "zh-Hant"),
        ("zh-Hans-HK", "ZH-HANS", "zh-CN", "zh-Hans"),
        ("no", "NB", "no", "nb"),
        ("sr", "SR", "sr", "sr-Cyrl"),
        ("sr_Latn_RS", "SR", "sr", "sr-Latn"),
        ("sr-ME", "SR", "sr", "sr-Latn"),
    ],
)
def test_each_service_gets_its_own_language_codes(tag, deepl, google, azure):
    for kind, code in {"deepl": deepl, "google": google, "azure": azure}.items():
        with Service(kind) as service:
            start(service.connection, "en-GB", tag).translate(CHAIR)
            assert type(failure(service.connection, target="tlh")) is Denied
        request = service.requests[0]
        assert code == (
            request.query["to"][0]
            if kind == "azure"
            else request.body.get("target") or request.body["target_lang"]
        )


@pytest.mark.parametrize("kind", ["deepl", "google"])
def test_serbian_comes_in_the_script_that_was_asked_for(kind):
    cyrillic = "Љубичаста ФОТЕЉА, 2 џепа и ђачка ћошка"
    with Service(kind) as service:
        service.translate = lambda text: cyrillic
        found = [
            start(service.connection, "en", tag).translate(CHAIR).each[0].text for tag in ("sr", "sr-Latn")
        ]
    assert found == [cyrillic, "Ljubičasta FOTELJA, 2 džepa i đačka ćoška"]


def test_a_script_that_a_service_has_no_code_for_is_refused_before_any_request():
    for kind in ("deepl", "google", "azure"):
        with Service(kind) as service:
            start(service.connection, "uz-Cyrl", "uz-Latn")
            with pytest.raises(Refusal, match="no code for the script of uz-Cyrl"):
                start(service.connection, "en", "uz-Cyrl")
    with Service("openai") as service:
        start(service.connection, "en", "uz-Cyrl").translate(CHAIR)
    assert "into Uzbek (Cyrillic)" in service.requests[0].body["messages"][0]["content"]


def test_html_is_declared_and_usage_counted():
    sent = {}
    for kind in ("deepl", "google", "azure"):
        with Service(kind, region="westeurope") as service:
            answers = start(service.connection).translate([Source("<b>oak</b>", is_html=True)])
        assert answers.usage == {"requests": 1, "characters": 10}
        sent[kind] = service.requests[0]
    assert sent["deepl"].body["tag_handling"] == sent["google"].body["format"] == "html"
    assert sent["azure"].query["textType"] == ["html"]


def test_deepl_is_sent_what_its_own_library_sends(monkeypatch):
    import deepl

    monkeypatch.setenv("no_proxy", "*")
    shared = {
        "source_lang": "EN",
        "target_lang": "PT-BR",
        "preserve_formatting": True,
        "formality": "prefer_less",
    }
    with Service("deepl") as service:
        ours = start(service.connection, "en", "pt-BR", "quality_optimized", formality="prefer_less")
        theirs = deepl.DeepLClient(KEY, server_url=service.address)
        for source, more in [
            (Source("5 in. oak"), {"split_sentences": "0"}),
            (Source("<b>oak</b>", is_html=True), {"tag_handling": "html"}),
        ]:
            result = theirs.translate_text(source.text, model_type="quality_optimized", **shared, **more)
            assert ours.translate([source]).each[0].text == result.text
            official, own = service.requests[-2:]
            assert (own.path, own.body) == (official.path, official.body)
    free = deepl.DeepLClient("key:fx").server_url
    assert get_kind("deepl").completed(OpenConnection("deepl", key="key:fx")).address == free
