"""Whether Google's and Azure's own libraries send what our translators send, to the tests' loopback servers.

They bring gRPC and much else, so the tests do not install them. First:
pip install google-cloud-translate azure-ai-translation-text==1.0.1
"""

from typing import Any

from tests.loopback_services import KEY, Service
from translation.translators import get_kind
from translation.translators.base import Source, TranslatorSetup

TEXT = "<b>men's</b> chair"


def ask_google(service: Service, is_html: bool) -> str:
    from google.auth.api_key import Credentials
    from google.cloud.translate_v2 import Client

    client = Client(credentials=Credentials(KEY), client_options={"api_endpoint": service.address})
    return client.translate(TEXT, "zh-TW", "html" if is_html else "text", "en")["translatedText"]


def ask_azure(service: Service, is_html: bool) -> str:
    from azure.ai.translation.text import TextTranslationClient
    from azure.core.credentials import AzureKeyCredential

    client = TextTranslationClient(
        endpoint=service.address, credential=AzureKeyCredential(KEY), region=service.region
    )
    [item] = client.translate(
        [TEXT], to_language=["zh-Hant"], from_language="en", text_type="html" if is_html else "plain"
    )
    return item.translations[0].text


def given(request: Any) -> object:
    """Google's library also sends empty fields, and Azure takes its names in any case."""
    body = request.body if isinstance(request.body, dict) else {"texts": request.texts}
    fields = {**body, **request.query}
    return request.path, {name: value for name, value in fields.items() if value and name != "prettyPrint"}


def main() -> None:
    for name, ask in {"google": ask_google, "azure": ask_azure}.items():
        for is_html in (False, True):
            with Service(name, region="westeurope") as service:
                translator = get_kind(name).start(TranslatorSetup("", "en", "zh-TW", {}, service.connection))
                [ours] = translator.translate([Source(TEXT, is_html)]).each
                same = ask(service, is_html) == ours.text and given(service.requests[0]) == given(
                    service.requests[1]
                )
            print(
                name, "HTML" if is_html else "plain", "same" if same else list(map(given, service.requests))
            )


if __name__ == "__main__":
    main()
