"""Reading an upload's files with its choices. The preview and the import both do it this way."""

import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from django.core.files.storage import default_storage

from core.errors import Refusal
from core.parts import TITLE
from exchange.choices import choices_of
from exchange.formats.files import TEXT_SUFFIXES, InputFile
from exchange.formats.listings import Choices, ListingReader, main_file_first, read_listings
from exchange.formats.listings.catalogue import CatalogueReader
from exchange.formats.listings.languages import NO_LANGUAGE
from exchange.formats.pictures import PictureIndex, RemoteFile, open_pictures
from exchange.models import Upload, UploadFile
from listings.models import ListingSet
from worker.storage import readable


@dataclass
class OpenUpload:
    upload: Upload
    texts: list[InputFile]
    picture_files: list[InputFile | RemoteFile]
    stack: ExitStack

    def sets(self) -> CatalogueReader | list[ListingReader]:
        """A reader for each set that the files become, or for the one that they are added to."""
        if self.upload.adds_listings:
            return [self.further_listings()]
        choices = choices_of(self.upload)
        return CatalogueReader(self._in_order(choices), choices)

    def further_listings(self, *, in_sets_languages: bool = True) -> ListingReader:
        listing_set = set_of(self.upload)
        choices = replace(choices_of(self.upload), parts=listing_set.parts or [TITLE])
        if in_sets_languages:
            choices = replace(
                choices,
                source_language=choices.source_language or listing_set.source_language,
                target_language=choices.target_language or listing_set.target_language or NO_LANGUAGE,
            )
        return read_listings(self._in_order(choices), choices)

    def _in_order(self, choices: Choices) -> list[InputFile]:
        if not self.texts:
            for entry in self.pictures().pictures:
                if entry.name.lower().endswith(TEXT_SUFFIXES):
                    raise Refusal(f"Only pictures are read from a zip. Unpack {entry.name}, and add it here.")
            raise Refusal("Add the file with the source texts: there is none here yet.")
        return main_file_first(self.texts, choices)

    def pictures(self) -> PictureIndex:
        return self.stack.enter_context(open_pictures(self.picture_files))

    def set_name(self, reader: ListingReader) -> str:
        return self.upload.name or InputFile.at(reader.table.name).stem.removesuffix(".zip")[:200]


@contextmanager
def open_upload(upload: Upload, *, sampling: bool = False) -> Iterator[OpenUpload]:
    """With `sampling`, only what is read of the pictures is fetched from a bucket, such as a zip's index."""
    in_parts = sampling and hasattr(default_storage, "open_in_parts")
    with ExitStack() as stack:
        opened = OpenUpload(upload, [], [], stack)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for file in upload.files.all():
            if file.holds_pictures and in_parts:
                opened.picture_files.append(RemoteFile(file.name, file.size, partial(_open_in_parts, file)))
            else:
                kind = opened.picture_files if file.holds_pictures else opened.texts
                kind.append(InputFile(local_path(file, folder), file.name))
        yield opened


def _open_in_parts(file: UploadFile) -> IO[bytes]:
    try:
        return default_storage.open_in_parts(str(file.file))  # type: ignore[attr-defined]
    except FileNotFoundError:
        raise _gone(file.name) from None


def _gone(name: str) -> Refusal:
    return Refusal(f"{name} is no longer stored. Upload it again.")


def local_path(file: UploadFile, scratch: Path, name: str = "") -> Path:
    """`name` is for the refusal, if the user knows the file by another than its own."""
    if not file.file or not default_storage.exists(str(file.file)):
        raise _gone(name or file.name)
    return readable(str(file.file), scratch)


def set_of(upload: Upload) -> ListingSet:
    if upload.listing_set is None or not upload.listing_set.published:
        raise Refusal("The set that these files are for has been deleted.")
    return upload.listing_set
