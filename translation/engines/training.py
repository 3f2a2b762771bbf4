"""Training any engine: from text to a model folder."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import cast

from core.errors import FinalRefusal, Refusal
from translation.engines import get_engine
from translation.engines.base import MAX_SEED, Backend, Monitor, TrainingData
from translation.engines.description import Engine
from translation.engines.files import write_json
from translation.engines.folder import (
    CHECKPOINTS,
    FORMAT,
    TEXT,
    ModelRecord,
    check_replaceable,
    checksum,
    publish,
)
from translation.engines.held_out import LeftOut, without_test_lines
from translation.engines.overlap import stock_titles, write_seen
from translation.engines.text import prepare


def train(
    engine_name: str,
    data: TrainingData,
    folder: Path,
    options: Mapping[str, object] | None = None,
    *,
    work: Path | None = None,
    monitor: Monitor | None = None,
) -> ModelRecord:
    """Train a model into `folder`, which is new, empty or holds a model to replace.

    The lines of `data.dev` and `data.test` are left out of what it learns from, and the record counts them.

    Checkpoints go under `work`, by default inside `folder`, and are removed at the end. After a kill or a
    cancel, the same call resumes from them. Checkpoints of other data or settings are not used.
    """
    engine = get_engine(engine_name)
    settings = engine.settings(options or {})
    recorded = {option.name: settings[option.name] for option in engine.options if not option.local}
    engine.check_installed()
    stock = stock_titles(data.pairs)
    data, left_out = data_for(engine, data)
    monitor = monitor or Monitor()
    work = work or folder / CHECKPOINTS
    check_replaceable(folder, ignoring=work)

    pipeline, corpus = prepare(data, monitor.progress)
    data_sha256 = _digest_of(data)
    identity = json.dumps([FORMAT, engine.name, recorded, data.seed, data_sha256])
    run = work / f"{engine.name}-{hashlib.sha256(identity.encode()).hexdigest()[:16]}"
    staging, checkpoints = run / "model", run / "checkpoint"
    shutil.rmtree(staging, ignore_errors=True)
    staging.mkdir(parents=True)
    checkpoints.mkdir(exist_ok=True)

    dev_bleu = backend_of(engine).train(corpus, settings, staging, checkpoints, monitor)
    write_json(staging / TEXT, pipeline.to_json())
    write_seen(staging, data, stock)
    record = ModelRecord(
        format=FORMAT,
        engine=engine.name,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        source_language=data.source_language,
        target_language=data.target_language,
        tokenized=data.tokenized,
        seed=data.seed,
        settings=recorded,
        data_description=data.description,
        data_sha256=data_sha256,
        pairs=len(corpus.train),
        skipped_pairs=len(data.pairs) - len(corpus.train),
        synthetic_pairs=sum(pair.synthetic for pair in data.pairs),
        pairs_with_pictures=sum(example.source.picture is not None for example in corpus.train),
        dev_pairs=len(corpus.dev),
        monolingual_lines=len(corpus.monolingual),
        dev_bleu=float(dev_bleu),
        files={path.name: checksum(path) for path in sorted(staging.iterdir())},
        left_out_pairs=left_out.pairs,
        left_out_monolingual_lines=left_out.monolingual_lines,
        left_out_dev_pairs=left_out.dev_pairs,
    )
    publish(record, staging, folder)
    shutil.rmtree(run)
    with suppress(OSError):  # it stays if it holds anything else
        work.rmdir()
    return record


def backend_of(engine: Engine) -> Backend:
    engine.check_installed()
    return cast(Backend, import_module(engine.backend))


def data_for(engine: Engine, data: TrainingData) -> tuple[TrainingData, LeftOut]:
    """What `train` learns from, and what it leaves out for having a line of the dev or test data."""
    if not 0 <= data.seed <= MAX_SEED:
        raise Refusal(f"The seed must be between 0 and {MAX_SEED}, not {data.seed}.")
    # Tuning towards a machine's translations would reward its mistakes.
    data = replace(data, dev=[pair for pair in data.dev if not pair.synthetic])
    if not engine.uses_monolingual:
        data = replace(data, monolingual=())
    if not engine.uses_pictures:
        pairs, dev = ([replace(pair, picture=None) for pair in part] for part in (data.pairs, data.dev))
        data = replace(data, pairs=pairs, dev=dev)
    elif not any(pair.picture for pair in data.pairs):
        raise FinalRefusal(
            f"{engine.label} learns from pictures, and the training data has none. Add them, or use NMT_t."
        )
    return without_test_lines(data)


def _digest_of(data: TrainingData) -> str:
    digest = hashlib.sha256(json.dumps([data.source_language, data.target_language, data.tokenized]).encode())
    for pairs in (data.pairs, data.dev):
        # A picture counts by its size, since its path may differ on the worker that resumes.
        rows = [[pair.source, pair.target, pair.picture and pair.picture.stat().st_size] for pair in pairs]
        digest.update(json.dumps(rows).encode())
    digest.update(json.dumps(list(data.monolingual)).encode())
    return digest.hexdigest()
