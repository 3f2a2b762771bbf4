"""The translator that `evalsite translate` is given: a trained model's folder, or KIND:MODEL."""

import argparse
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from core.errors import Refusal
from core.parts import DESCRIPTION, stored_text
from core.progress import Progress
from evalsite.commands._engines import LIST_HELP, add_engine_options, chosen_options, read_pictures, say
from exchange.formats.files import InputFile
from exchange.formats.glossaries import read_glossary
from exchange.formats.lines import read_lines
from translation.checks.glossary import Glossary
from translation.engines.overlap import seen_by_model
from translation.translators import KINDS, get_kind
from translation.translators.base import Kind, OpenTranslator, Source, TranslatorSetup
from translation.translators.connection import OpenConnection
from translation.translators.dispatch import USUAL_CONCURRENCY

KEY = "EVALSITE_SERVICE_KEY"


class Chosen(NamedTuple):
    kind: Kind
    translator: OpenTranslator
    sources: list[Source | None]  # None for a blank line
    setup: TranslatorSetup | None = None


def add_translator_options(parser: argparse.ArgumentParser) -> None:
    kinds = ", ".join(name for name in KINDS if name != "trained")
    parser.add_argument(
        "model",
        metavar="MODEL",
        help=f"the folder that training wrote, or KIND:MODEL, where KIND is one of {kinds}",
    )
    parser.add_argument("--images", type=Path, metavar="LIST", help=LIST_HELP)
    parser.add_argument(
        "--shuffle-images",
        action="store_true",
        help="give each line another line's picture, to see whether the model uses them",
    )
    parser.add_argument("--seed", type=int, default=1, help="of the shuffle (default: %(default)s)")
    parser.add_argument(
        "--reference", type=Path, metavar="FILE", help="only to warn if the model was trained on these lines"
    )
    group = parser.add_argument_group("options of KIND:MODEL", f"A service's key is read from {KEY}.")
    group.add_argument("--source-language", metavar="TAG", help="such as en")
    group.add_argument("--target-language", metavar="TAG", help="such as de or pt-BR")
    group.add_argument(
        "--base-url", metavar="URL", default="", help="if it is not the service's usual address"
    )
    group.add_argument("--region", default="", help="of an Azure resource")
    group.add_argument("--prompt", type=Path, metavar="FILE", help="for an LLM, in place of the default")
    group.add_argument("--glossary", type=Path, metavar="FILE", help="an LLM is given the entries that fit")
    group.add_argument(
        "--option",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="of the kind, such as temperature=0",
    )
    group.add_argument(
        "--concurrency",
        type=int,
        default=USUAL_CONCURRENCY,
        metavar="N",
        help="requests at a time (default: %(default)s)",
    )
    add_engine_options(parser, translating=True)


def choose(arguments: argparse.Namespace, lines: Sequence[str], progress: Progress) -> Chosen:
    name, colon, model = arguments.model.partition(":")
    is_path = not colon or len(name) == 1 or not name.isalpha()  # C:\models has a colon too
    if Path(arguments.model).is_dir() or (is_path and name not in KINDS):
        return _trained(Path(arguments.model), arguments, lines, progress)
    kind = get_kind(name)
    if not (arguments.source_language and arguments.target_language):
        raise Refusal("Name both languages, as in --source-language en --target-language de.")
    if arguments.concurrency < 1:
        raise Refusal("--concurrency must be at least 1.")
    key = os.environ.get(KEY, "").strip()
    if kind.is_service and not key and (kind.needs_key or not arguments.base_url):
        raise Refusal(f"{kind.label} needs a key. Put it in the variable {KEY}.")
    # Whoever runs a command on this machine can reach its network anyway.
    connection = OpenConnection(name, arguments.base_url, key, arguments.region, allow_private=True)
    setup = TranslatorSetup(
        kind.model_named(model),
        arguments.source_language,
        arguments.target_language,
        kind.settings(_options(kind, arguments)),
        kind.completed(connection),
        progress,
    )
    pictures = _pictures(arguments, lines, kind.label, uses_pictures=kind.is_llm)
    glossary = _glossary(arguments)

    def described(source: Source) -> Source:
        visible, html = stored_text(source.text, DESCRIPTION)
        terms = tuple(glossary.contained_in(visible)) if glossary else ()
        return replace(source, is_html=bool(html), terms=terms)

    sources = [source and described(source) for source in _sources(lines, pictures)]
    return Chosen(kind, kind.start(setup), sources, setup)


def _glossary(arguments: argparse.Namespace) -> Glossary | None:
    if not arguments.glossary:
        return None
    file = read_glossary(InputFile.at(arguments.glossary), arguments.source_language, arguments.encoding)
    for problem in file.problems:
        say(f"{arguments.glossary.name}: {problem}")
    glossary = Glossary(file.entries, arguments.source_language, arguments.target_language)
    if not glossary.entries:
        raise Refusal(f"{arguments.glossary.name} has no entries for {arguments.target_language}.")
    return glossary


def _options(kind: Kind, arguments: argparse.Namespace) -> dict[str, object]:
    options: dict[str, object] = {"picture": True} if arguments.images and kind.is_llm else {}
    if arguments.glossary or kind.is_llm:
        options["glossary"] = bool(arguments.glossary)
    if arguments.prompt:
        options["prompt"] = "\n".join(read_lines(arguments.prompt, arguments.encoding))
    types = {option.name: option.type for option in kind.options}
    for given in arguments.option:
        name, _, value = given.partition("=")
        try:
            wanted = types.get(name, str)
            options[name] = {"true": True, "false": False}[value] if wanted is bool else wanted(value)
        except (KeyError, ValueError):
            options[name] = value  # the kind's own check says what it must be
    return options


def _trained(folder: Path, arguments: argparse.Namespace, lines: Sequence[str], progress: Progress) -> Chosen:
    from translation.engines.models import load
    from translation.translators.trained import KIND, TrainedTranslator

    model = load(folder, chosen_options(arguments))
    engine = model.engine
    pictures = _pictures(arguments, lines, engine.label, engine.uses_pictures)
    if engine.uses_pictures and not arguments.images:
        say(f"Without --images, {engine.label} translates from the text alone.")
    references = read_lines(arguments.reference, arguments.encoding) if arguments.reference else []
    for path, texts in ((arguments.source, lines), (arguments.reference, references)):
        if seen := seen_by_model(folder, texts):
            say(
                f"Warning: the training data has {len(seen):,} of the lines of {path.name} "
                f"(the first is line {seen[0] + 1}). Scores on them flatter the system."
            )
    model.fetch(pictures, progress)
    return Chosen(KIND, TrainedTranslator(model), _sources(lines, pictures))


def _pictures(
    arguments: argparse.Namespace, lines: Sequence[str], label: str, uses_pictures: bool
) -> list[Path | None]:
    from translation.engines.experiments import shuffle_pictures

    if arguments.shuffle_images and not (uses_pictures and arguments.images):
        raise Refusal("--shuffle-images needs --images and a model that uses pictures.")
    if arguments.images and not uses_pictures:
        say(f"{label} does not use pictures, so --images is ignored.")
    pictures = read_pictures(
        arguments.images if uses_pictures else None, arguments.source, lines, arguments.encoding
    )
    return shuffle_pictures(pictures, arguments.seed) if arguments.shuffle_images else pictures


def _sources(lines: Sequence[str], pictures: Sequence[Path | None]) -> list[Source | None]:
    pairs = zip(lines, pictures, strict=True)
    return [Source(line, picture=picture) if line.strip() else None for line, picture in pairs]
