"""Translating with any LLM: one text a request, with a prompt."""

from collections.abc import Callable, Sequence

from translation.engines.description import Option, OptionValues
from translation.translators.base import Answer, Answers, Kind, Source, TranslatorSetup, answer_to
from translation.translators.chat import REFUSED, Chat
from translation.translators.connection import MOST_REASON_CHARACTERS, OpenConnection
from translation.translators.prompts import (
    DEFAULT_PROMPT,
    PLACEHOLDERS_HELP,
    is_refusal,
    messages_for,
    unwrapped,
)

MAX_TOKENS = "Maximum tokens in an answer"
INSTALL_HINT = "Run pip install 'evalsite[services]', or start Evalsite with ./run and without --light."
OPTIONS = (
    Option("prompt", "Prompt", str, DEFAULT_PROMPT, PLACEHOLDERS_HELP),
    Option("other_parts", "Give the product's other parts", bool, False, "As context. More text is sent."),
    Option("glossary", "Give the glossary's entries", bool, True, "Only those whose terms a text holds."),
    Option("picture", "Give the picture", bool, False, "The model must accept pictures."),
)


class LLMTranslator:
    def __init__(self, chat: Chat, setup: TranslatorSetup) -> None:
        self.chat, self.setup = chat, setup

    def translate(self, sources: Sequence[Source]) -> Answers:
        [source] = sources
        reply = self.chat.ask(messages_for(source, self.setup))
        text, problem = unwrapped(reply.text, source.text), reply.problem
        if is_refusal(text, source.text, self.setup.target_language):
            problem = f"{REFUSED} {text[:MOST_REASON_CHARACTERS]}"
        answer = Answer(problem=problem) if problem else answer_to(source, text)
        return Answers([answer], reply.usage, reply.model)


def llm_kind(
    *,
    name: str,
    label: str,
    summary: str,
    chat: Callable[[OpenConnection, str, OptionValues], Chat],
    address: str,
    needs_key: bool,
    options: tuple[Option, ...],
) -> Kind:
    """`name` is also that of the official library."""
    return Kind(
        name=name,
        label=label,
        summary=summary,
        system_type="LLM",
        open=lambda setup: LLMTranslator(chat(setup.connection, setup.model, setup.settings), setup),
        model_help="As the service names it.",
        options=OPTIONS + options,
        usual_address=lambda key: address,
        needs_key=needs_key,
        chat=chat,
        requires=(name,),
        install_hint=INSTALL_HINT,
    )
