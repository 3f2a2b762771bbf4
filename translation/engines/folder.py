"""A model is a flat folder of JSON and safetensors files, which model.json lists with their checksums."""

import errno
import hashlib
import json
import lzma
import re
import shutil
import zipfile
import zlib
from dataclasses import asdict, dataclass, fields
from pathlib import Path, PurePosixPath
from typing import IO, Any, get_origin

from safetensors import SafetensorError, safe_open

from core.errors import FinalRefusal, Refusal
from translation.engines import get_engine
from translation.engines.files import write_json

FORMAT = 1
RECORD = "model.json"
TEXT = "text.json"
SEEN = "seen.safetensors"
CHECKPOINTS = "checkpoints"

FILE_NAME = re.compile(r"[a-z0-9][a-z0-9_.-]{0,60}\.(json|safetensors)")
MAX_FILES = 64
MAX_BYTES = 8 * 2**30
MAX_JSON_BYTES = 256 * 2**20
MAX_RECORD_BYTES = 2**20
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError, ValueError)


@dataclass(frozen=True)
class ModelRecord:
    """What a model is and how it was made: the content of model.json."""

    format: int
    engine: str
    created: str  # ISO 8601
    source_language: str
    target_language: str
    tokenized: bool
    seed: int
    settings: dict[str, Any]
    data_description: str
    data_sha256: str
    pairs: int  # those trained on
    skipped_pairs: int  # empty or too long
    synthetic_pairs: int
    pairs_with_pictures: int
    dev_pairs: int
    monolingual_lines: int
    dev_bleu: float
    files: dict[str, str]  # name to SHA-256
    # Left out for sharing a line with the dev or test data. Models of release 1.0.0 lack these fields.
    left_out_pairs: int = 0
    left_out_monolingual_lines: int = 0
    left_out_dev_pairs: int = 0


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_record(folder: Path) -> ModelRecord:
    if not (folder / RECORD).is_file():
        raise Refusal(f"{folder} is not a model: {_why_no_record(folder)}")
    with (folder / RECORD).open("rb") as file:
        return _parse_record(file)


def check_folder(folder: Path) -> ModelRecord:
    """Refuse a folder unless it is a whole, unchanged model within the limits. No engine is loaded."""
    record = read_record(folder)
    _check_sizes(
        record, {name: (folder / name).stat().st_size for name in record.files if (folder / name).is_file()}
    )
    for name, expected in record.files.items():
        if checksum(folder / name) != expected:
            raise damaged(f"{name} is not the file that training wrote")
        if name.endswith(".safetensors"):
            try:
                safe_open(folder / name, framework="numpy")
            except SafetensorError as error:
                raise damaged(f"{name} is not a safetensors file") from error
    return record


def check_replaceable(folder: Path, *, ignoring: Path) -> None:
    if folder.exists() and not folder.is_dir():
        raise Refusal(f"{folder} is a file. A model is a folder: choose another name.")
    if (folder / RECORD).exists():
        read_record(folder)
    elif folder.is_dir() and any(path != ignoring for path in folder.iterdir()):
        raise Refusal(f"{folder} holds other files. Choose a new or empty folder for the model.")


def publish(record: ModelRecord, staging: Path, folder: Path) -> None:
    """Move a finished model into `folder`, in place of any model there."""
    folder.mkdir(parents=True, exist_ok=True)
    earlier = read_record(folder).files if (folder / RECORD).exists() else {}
    # The record goes first: if this is cut short, the folder is a damaged model that training may replace.
    write_json(folder / RECORD, asdict(record), indent=2)
    for name in earlier:
        (folder / name).unlink(missing_ok=True)
    for name in record.files:
        shutil.move(staging / name, folder / name)


def pack(folder: Path, archive: Path | IO[bytes]) -> None:
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bundle:
        for name in [RECORD, *read_record(folder).files]:
            bundle.write(folder / name, name)


def unpack(archive: Path | IO[bytes], folder: Path) -> ModelRecord:
    """Check a zipped model and extract it into `folder`, which must be new. Only listed files are written."""
    folder.mkdir(parents=True)
    try:
        _extract(archive, folder)
        return check_folder(folder)
    except BaseException:
        shutil.rmtree(folder)
        raise


def damaged(reason: str) -> Refusal:
    return FinalRefusal(f"The model is damaged: {reason}. Copy or download it again, or train it anew.")


def _why_no_record(folder: Path) -> str:
    if zipfile.is_zipfile(folder):
        return "it is a zip file. Unzip it, and name its folder."
    if (folder / CHECKPOINTS).is_dir():
        return "its training has not finished. If it has stopped, run the same training command again."
    cause = f"it has no {RECORD}" if folder.is_dir() else "there is no such folder"
    return f"{cause}. Name the folder that training wrote."


def _extract(archive: Path | IO[bytes], folder: Path) -> None:
    try:
        with zipfile.ZipFile(archive) as bundle:
            members = {
                PurePosixPath(member.filename.replace("\\", "/")): member for member in bundle.infolist()
            }
            records = [path for path in members if path.name == RECORD]
            if not records:
                raise FinalRefusal(
                    f"The zip file holds no Evalsite model: it has no {RECORD}. Zip the folder that evalsite "
                    "train wrote. For another tool's model, upload its outputs instead."
                )
            if len(records) > 1:
                raise FinalRefusal(
                    f"The zip file must hold one model, but it has {len(records)} files named {RECORD}."
                )
            beside = {
                path.name: member for path, member in members.items() if path.parent == records[0].parent
            }
            with bundle.open(beside[RECORD]) as file:
                record = _parse_record(file)
            # zipfile never yields more bytes than a member declares, so the declared sizes can be trusted.
            _check_sizes(record, {name: beside[name].file_size for name in record.files if name in beside})
            for name in [RECORD, *record.files]:
                with bundle.open(beside[name]) as source, (folder / name).open("wb") as target:
                    shutil.copyfileobj(source, target)
    except (*ZIP_ERRORS, OSError) as error:
        # Damaged bzip2 data gives no errno, and a damaged offset EINVAL. Any other is the disk's fault.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise FinalRefusal(
            f"The model cannot be read as a zip file ({error}). Zip its folder again."
        ) from error


def _parse_record(file: IO[bytes]) -> ModelRecord:
    content = file.read(MAX_RECORD_BYTES + 1)
    if len(content) > MAX_RECORD_BYTES:
        raise damaged(f"{RECORD} is larger than {MAX_RECORD_BYTES // 2**20} MB")
    try:
        stored = json.loads(content, parse_constant=int)  # int() refuses NaN and Infinity
    except (ValueError, RecursionError) as error:
        raise damaged(f"{RECORD} is not JSON") from error
    if not isinstance(stored, dict) or type(stored.get("format")) is not int:
        raise FinalRefusal(f"This {RECORD} does not describe an Evalsite model: it has no format version.")
    if stored["format"] != FORMAT:
        raise Refusal(
            f"The model has format {stored['format']}, and this Evalsite reads format {FORMAT}. "
            "Use the version of Evalsite that trained it, or a later one."
        )
    for field in fields(ModelRecord):
        kind: Any = int | float if field.type is float else get_origin(field.type) or field.type
        if not isinstance(stored.setdefault(field.name, field.default), kind):
            raise damaged(f"{RECORD} has no valid {field.name}")
    record = ModelRecord(**{field.name: stored[field.name] for field in fields(ModelRecord)})
    get_engine(record.engine).settings(record.settings)
    if len(record.files) > MAX_FILES or not {TEXT, SEEN} <= record.files.keys():
        raise damaged(f"{RECORD} must list {TEXT}, {SEEN} and at most {MAX_FILES} files in all")
    for name in record.files:
        if not FILE_NAME.fullmatch(name) or name == RECORD:
            raise FinalRefusal(f"The model lists {name!r}. A model holds only .json and .safetensors files.")
    return record


def _check_sizes(record: ModelRecord, sizes: dict[str, int]) -> None:
    for name in record.files:
        if name not in sizes:
            raise damaged(f"{name} is missing")
        if name.endswith(".json") and sizes[name] > MAX_JSON_BYTES:
            raise FinalRefusal(
                f"The model's {name} is larger than the limit of {MAX_JSON_BYTES // 2**20} MB."
            )
    if sum(sizes.values()) > MAX_BYTES:
        raise FinalRefusal(f"The model is larger than the limit of {MAX_BYTES // 2**30} GB.")
