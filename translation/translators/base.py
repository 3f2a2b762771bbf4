"""The contract: what a translator is given and gives back, and what forms and commands know of its kind."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Protocol

from core.errors import Refusal
from core.markup import visible_text
from core.parts import is_description
from core.progress import Progress, silent
from core.text import storable
from translation.engines.description import Option, OptionValues
from translation.translators.chat import EMPTY, Chat, Usage
from translation.translators.connection import OpenConnection
from translation.translators.language_codes import SERBIAN_LATIN, unusual_script

LONGEST_PHRASE = 200


class GlossaryTerm(Protocol):
    """What is read of a `checks.glossary.Entry`. Importing that would make a cycle, through the metrics."""

    @property
    def term(self) -> str: ...
    @property
    def translations(self) -> Sequence[str]: ...
    @property
    def do_not_translate(self) -> bool: ...
    @property
    def forbidden(self) -> Sequence[str]: ...
    @property
    def note(self) -> str: ...


@dataclass(frozen=True)
class Source:
    """A text that is not blank, as it was written, with what a translator may use beside it."""

    text: str
    is_html: bool = False
    part: str = ""
    other_parts: tuple[tuple[str, str], ...] = ()  # of its product: names and visible texts
    terms: tuple[GlossaryTerm, ...] = ()  # the glossary's entries that it holds
    picture: Path | None = None

    @property
    def is_phrase(self) -> bool:
        """Whether it is like a title, whose full stops end no sentences."""
        is_short = len(self.text) <= LONGEST_PHRASE and "\n" not in self.text
        return is_short and not self.is_html and not is_description(self.part)


@dataclass(frozen=True)
class Answer:
    """A translation, or else the reason why there is none."""

    text: str = ""
    problem: str = ""


def answer_to(source: Source, text: str) -> Answer:
    """A translation with nothing to read in it is none."""
    is_lost = source.is_html and not visible_text(text).strip() and visible_text(source.text).strip()
    return Answer(problem=EMPTY) if is_lost or not text.strip() else Answer(storable(text))


@dataclass(frozen=True)
class Answers:
    each: Sequence[Answer]  # one for each source, in order
    usage: Usage = field(default_factory=dict)
    model: str = ""  # as the service names what answered, if it does


class OpenTranslator(Protocol):
    def translate(self, sources: Sequence[Source]) -> Answers:
        """One request, with no retry, or one of `errors`. The sources agree in `is_html` and `is_phrase`."""


@dataclass(frozen=True)
class TranslatorSetup:
    model: str
    source_language: str
    target_language: str
    settings: OptionValues
    connection: OpenConnection
    progress: Progress = silent  # of a download


@dataclass(frozen=True)
class Kind:
    name: str
    label: str
    summary: str
    system_type: str  # the type label of its systems
    open: Callable[[TranslatorSetup], OpenTranslator]
    model_help: str
    default_model: str = ""  # empty if one must be named
    models: tuple[str, ...] = ()  # all that there are, if they are known
    options: tuple[Option, ...] = ()
    # The service's usual address, for a key. None for what runs on this machine.
    usual_address: Callable[[str], str] | None = None
    # Addresses that answer as another does, so that a move between them loses no answers.
    same_addresses: Mapping[str, str] = field(default_factory=dict, hash=False)
    needs_key: bool = True
    # For `code_for`: its codes of target languages. None if the model decides, or is told in words.
    codes: Mapping[str, str] | None = field(default=None, hash=False)
    chat: Callable[[OpenConnection, str, OptionValues], Chat] | None = None
    # The most in one request. A longer text goes alone.
    most_texts: int = 1
    most_characters: int = 5_000
    queue: Literal["long", "gpu"] = "long"
    requires: tuple[str, ...] = ()  # modules that a plain installation lacks
    install_hint: str = ""

    @property
    def is_service(self) -> bool:
        """Whether texts leave this machine, and may cost money."""
        return self.usual_address is not None

    @property
    def is_llm(self) -> bool:
        return self.chat is not None

    @property
    def installed(self) -> bool:
        return all(find_spec(module) for module in self.requires)

    def check_installed(self) -> None:
        if not self.installed:
            raise Refusal(f"What {self.label} needs is not installed. {self.install_hint}")

    def check_script(self, target_language: str) -> None:
        """Given the language's code alone, a service would write another script, and charge for it."""
        script = unusual_script(target_language)
        if self.codes is not None and script not in ("", SERBIAN_LATIN, *self.codes):
            raise Refusal(
                f"{self.label} has no code for the script of {target_language}, and would write another. "
                "Translate into that language with an LLM, which is told the script."
            )

    def settings(self, options: Mapping[str, object]) -> OptionValues:
        """Check the chosen options and fill in the defaults."""
        names = [option.name for option in self.options]
        if unknown := [name for name in options if name not in names]:
            raise Refusal(f"{self.label} has no option {unknown[0]!r}. It has {', '.join(names) or 'none'}.")
        return {option.name: option.check(options.get(option.name)) for option in self.options}

    def model_named(self, model: str) -> str:
        if not (model := model.strip() or self.default_model):
            raise Refusal(f"Name the model for {self.label}. {self.model_help}")
        if self.models and model not in self.models:
            raise Refusal(f"{self.label} has no model {model!r}. Choose one of {', '.join(self.models)}.")
        return model

    def start(self, setup: TranslatorSetup) -> OpenTranslator:
        """Open a translator, after checking all that can be checked without a request."""
        self.check_installed()
        self.check_script(setup.target_language)
        model, settings = self.model_named(setup.model), self.settings(setup.settings)
        return self.open(
            replace(setup, model=model, settings=settings, connection=self.completed(setup.connection))
        )

    def completed(self, connection: OpenConnection) -> OpenConnection:
        """With the usual address, if it has none."""
        if not self.usual_address:
            return connection
        if not connection.key and (self.needs_key or not connection.address):
            raise Refusal(f"{self.label} needs a key{'' if self.needs_key else ', or an address'}.")
        return replace(connection, address=connection.address or self.usual_address(connection.key))
