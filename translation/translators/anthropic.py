"""Anthropic's messages."""

from collections.abc import Mapping, Sequence
from typing import Any

from translation.engines.description import Option, OptionValues
from translation.translators.chat import CUT_OFF, REFUSED, ChatMessage, Reply, encoded, reply_of
from translation.translators.connection import OpenConnection
from translation.translators.llm import MAX_TOKENS, llm_kind

_PROBLEMS = {
    "end_turn": "",
    "stop_sequence": "",
    "max_tokens": CUT_OFF,
    "model_context_window_exceeded": CUT_OFF,
    "refusal": REFUSED,
}


class AnthropicChat:
    def __init__(self, connection: OpenConnection, model: str, settings: OptionValues) -> None:
        import anthropic

        from translation.translators.sdk_client import client_arguments

        self.connection, self.model, self.settings = connection, model, settings
        self.messages = anthropic.Anthropic(**client_arguments(connection), open_telemetry=False).messages

    def ask(self, messages: Sequence[ChatMessage], schema: Mapping[str, Any] | None = None) -> Reply:
        from translation.translators.sdk_client import service_errors

        request = {
            "model": self.model,
            "max_tokens": self.settings["max_tokens"],
            "messages": [_message(one) for one in messages if one.role != "system"],
        }
        if system := "\n\n".join(one.text for one in messages if one.role == "system"):
            request["system"] = system
        output = {
            "effort": self.settings["effort"],
            "format": schema and {"type": "json_schema", "schema": schema},
        }
        if output := {name: value for name, value in output.items() if value}:
            request["output_config"] = output
        with service_errors(self.connection):
            reply = self.messages.create(**request)
            text = "".join(block.text for block in reply.content if block.type == "text")
            problem = _PROBLEMS.get(
                reply.stop_reason, f"The model stopped before its answer ({reply.stop_reason})."
            )
            usage = reply.usage
            read = (usage.input_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens)
            return reply_of(
                messages, text, problem, sum(filter(None, read)), usage.output_tokens, reply.model
            )


def _message(message: ChatMessage) -> dict[str, Any]:
    if not message.picture:
        return {"role": message.role, "content": message.text}
    media_type, data = encoded(message.picture)
    picture = {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}
    return {"role": message.role, "content": [picture, {"type": "text", "text": message.text}]}


KIND = llm_kind(
    name="anthropic",
    label="Anthropic",
    summary="Claude, with your prompt.",
    chat=AnthropicChat,
    address="https://api.anthropic.com",
    needs_key=True,
    options=(
        Option("max_tokens", MAX_TOKENS, int, 8192, "Thinking counts too.", minimum=1),
        Option(
            "effort",
            "Effort",
            str,
            None,
            "Left empty, it is not sent.",
            ("low", "medium", "high", "xhigh", "max"),
        ),
    ),
)
