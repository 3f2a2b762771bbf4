"""Any server that speaks OpenAI's chat completions: OpenAI, Gemini, Ollama, vLLM, llama.cpp."""

from collections.abc import Mapping, Sequence
from typing import Any

from translation.engines.description import Option, OptionValues
from translation.translators.chat import CUT_OFF, REFUSED, ChatMessage, Reply, encoded, reply_of
from translation.translators.connection import OpenConnection
from translation.translators.errors import Rejected
from translation.translators.llm import MAX_TOKENS, llm_kind

NOT_SET = "Left empty, it is not sent."
# Servers have reasons of their own for breaking off, so only those for a whole answer are listed.
_FINISHED = ("", "stop", "stop_sequence", "eos", "eos_token", "end_turn")


class OpenAIChat:
    def __init__(self, connection: OpenConnection, model: str, settings: OptionValues) -> None:
        import openai

        from translation.translators.sdk_client import client_arguments

        self.connection, self.model = connection, model
        self.completions = openai.OpenAI(**client_arguments(connection)).chat.completions
        # Only what the user set: Gemini and reasoning models refuse fields that others take.
        names = ("max_tokens", "temperature", "seed", "reasoning_effort")
        self.fields = {name: settings[name] for name in names if settings[name] not in (None, "")}

    def ask(self, messages: Sequence[ChatMessage], schema: Mapping[str, Any] | None = None) -> Reply:
        fields = self.fields
        try:
            return self._ask(messages, schema, fields)
        except Rejected as rejection:
            # Ollama knows only the old name, and OpenAI's reasoning models only the new one.
            if "max_tokens" not in fields or "max_completion_tokens" not in str(rejection):
                raise
        self.fields = {
            "max_completion_tokens" if name == "max_tokens" else name: fields[name] for name in fields
        }
        return self._ask(messages, schema, self.fields)

    def _ask(
        self, messages: Sequence[ChatMessage], schema: Mapping[str, Any] | None, fields: OptionValues
    ) -> Reply:
        from translation.translators.sdk_client import service_errors

        request = {"model": self.model, "messages": [_message(one) for one in messages], **fields}
        if schema:
            described = {"name": "answer", "strict": True, "schema": schema}
            request["response_format"] = {"type": "json_schema", "json_schema": described}
        with service_errors(self.connection):
            completion = self.completions.create(**request)
            text, problem = _outcome(completion.choices[0]) if len(completion.choices) else ("", REFUSED)
            usage, fingerprint = completion.usage, completion.system_fingerprint
            model = (completion.model or self.model) + (f" ({fingerprint})" if fingerprint else "")
            read, written = (usage.prompt_tokens, usage.completion_tokens) if usage else (0, 0)
            return reply_of(messages, text, problem, read, written, model)


def _message(message: ChatMessage) -> dict[str, Any]:
    if not message.picture:
        return {"role": message.role, "content": message.text}
    picture = {
        "type": "image_url",
        "image_url": {"url": "data:{};base64,{}".format(*encoded(message.picture))},
    }
    return {"role": message.role, "content": [picture, {"type": "text", "text": message.text}]}


def _outcome(choice: Any) -> tuple[str, str]:
    if choice.finish_reason == "length":
        return "", CUT_OFF
    # Gemini sends no message for an answer that it blocked.
    if (
        not choice.message
        or choice.message.refusal
        or (choice.finish_reason or "").startswith("content_filter")
    ):
        return "", f"{REFUSED} {(choice.message and choice.message.refusal) or ''}".strip()
    if (choice.finish_reason or "").lower() not in _FINISHED:
        return "", f"The model stopped before its answer ({choice.finish_reason})."
    return choice.message.content or "", ""


KIND = llm_kind(
    name="openai",
    label="OpenAI-compatible",
    summary="An LLM with your prompt: OpenAI, Gemini, Ollama, vLLM or llama.cpp.",
    chat=OpenAIChat,
    address="https://api.openai.com/v1",
    needs_key=False,
    options=(
        Option("max_tokens", MAX_TOKENS, int, None, f"Thinking counts too. {NOT_SET}", minimum=1),
        Option("temperature", "Temperature", float, None, NOT_SET, minimum=0, maximum=2),
        Option("seed", "Seed", int, None, NOT_SET),
        Option("reasoning_effort", "Reasoning effort", str, None, f"Such as low or high. {NOT_SET}"),
    ),
)
