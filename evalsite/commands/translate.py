"""`evalsite translate`: one line out for each line in."""

import argparse
import sys
from pathlib import Path

from core.errors import Refusal
from evalsite.commands._engines import (
    LIST_HELP,
    add_engine_options,
    chosen_options,
    progress_bars,
    read_pictures,
    say,
)
from exchange.formats.lines import read_lines
from translation.engines.overlap import seen_by_model


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("model", type=Path, metavar="MODEL", help="the folder that training wrote")
    parser.add_argument("--source", type=Path, metavar="FILE", required=True, help="one source per line")
    parser.add_argument(
        "--reference", type=Path, metavar="FILE", help="only to warn if the model was trained on these lines"
    )
    parser.add_argument("--images", type=Path, metavar="LIST", help=LIST_HELP)
    parser.add_argument(
        "--shuffle-images",
        action="store_true",
        help="give each line another line's picture, to see whether the model uses them",
    )
    parser.add_argument("--seed", type=int, default=1, help="of the shuffle (default: %(default)s)")
    parser.add_argument("--encoding", metavar="NAME", help="of the files, if it is not found by itself")
    add_engine_options(parser, translating=True)


def run(arguments: argparse.Namespace) -> None:
    from translation.engines.experiments import shuffle_pictures
    from translation.engines.models import load

    sources = read_lines(arguments.source, arguments.encoding)
    model = load(arguments.model, chosen_options(arguments))
    engine = model.engine
    if arguments.shuffle_images and not (engine.uses_pictures and arguments.images):
        raise Refusal("--shuffle-images needs --images and a model that uses pictures.")
    if arguments.images and not engine.uses_pictures:
        say(f"{engine.label} does not use pictures, so --images is ignored.")
    if engine.uses_pictures and not arguments.images:
        say(f"Without --images, {engine.label} translates from the text alone.")
    images = arguments.images if engine.uses_pictures else None
    pictures = read_pictures(images, arguments.source, sources, arguments.encoding)
    if arguments.shuffle_images:
        pictures = shuffle_pictures(pictures, arguments.seed)
    references = read_lines(arguments.reference, arguments.encoding) if arguments.reference else []
    for path, lines in ((arguments.source, sources), (arguments.reference, references)):
        if seen := seen_by_model(arguments.model, lines):
            say(
                f"Warning: the training data has {len(seen):,} of the lines of {path.name} "
                f"(the first is line {seen[0] + 1}). Scores on them flatter the system."
            )

    with progress_bars() as progress:
        outputs = model.translate(sources, pictures, progress)
    # UTF-8 whatever the console's encoding, which may lack a character that was carried over.
    sys.stdout.buffer.write("".join(f"{output}\n" for output in outputs).encode())
    sys.stdout.buffer.flush()
