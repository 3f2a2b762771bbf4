"""A file with several target languages, read as a set for each."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from core.errors import Refusal
from core.languages import same_language
from core.wording import listed
from exchange.formats import limits
from exchange.formats.files import InputFile, Problem, in_order
from exchange.formats.listings import read_listings, read_source
from exchange.formats.listings.base import Choices, LanguagePair, ListingSource
from exchange.formats.listings.checks import require_small_catalogue
from exchange.formats.listings.part_names import lacking_parts
from exchange.formats.listings.reader import ListingReader


class CatalogueReader:
    """The file is opened once. Each set's reader is made when its turn comes, since it may hold many rows."""

    def __init__(self, files: Sequence[InputFile], choices: Choices) -> None:
        self._files, self._source = files, ListingSource(files[0], choices)
        self.first = read_listings(files, choices, self._source)
        layout, own = self.first.layout, self.first.target_language
        if lacking := lacking_parts(layout, choices.parts):
            found = ", ".join(layout.found_parts or layout.parts)
            raise Refusal(f"{layout.table.name} has no part “{lacking[0]}”. Choose from: {found}.")
        pairs = sorted(layout.targets, key=lambda pair: (pair[1] != own, not same_language(pair[1], own)))
        if own and not any(same_language(tag, own) for _, tag in pairs):
            pairs.insert(0, ("", own))
        has_several = len(pairs) > 1 and not choices.target_language
        pairs = [pair for pair in pairs if pair[1] != self.first.source_language] or pairs
        # All that the file has, also those that are left out.
        self.languages = [tag for _, tag in pairs]
        self._pairs: list[LanguagePair] = []
        if has_several and len(files) > 1:
            others = listed([tag for _, tag in layout.targets if tag != own])
            layout.report(f"Left out, since the files beside {files[0].name} are in one language: {others}.")
            self.languages = [own]
        elif has_several:
            self._pairs = [pair for pair in pairs if pair[1] not in choices.without_languages]
            self._check(layout.table.name)
            self._source.keep_rows()
            self.first = self._read(self._pairs[0])
            self._check_count()

    def _check_count(self) -> None:
        first, most = self.first, limits.CATALOGUE_LISTINGS
        if first.layout.in_columns or first.layout.row_rules.source_view is not None:
            first.check_count(len(self._pairs))
            return
        first.check_count()
        # Otherwise each row is in one set, so only a table with several parts in a row can have too many.
        if first.table.most_rows * len(first.arrangement.parts) > most:
            for count in accumulate(reader.count_up_to(most + 1) for reader in self):
                require_small_catalogue(count, first.table.name)

    def _check(self, name: str) -> None:
        if not self._pairs:
            raise Refusal(f"Every language of {name} is left out. Choose at least one.")
        if len(self._pairs) > limits.LANGUAGES:
            raise Refusal(
                f"{name} has more than {limits.LANGUAGES} languages. Choose one, or leave some out."
            )

    def __len__(self) -> int:
        return len(self._pairs) or 1

    def __iter__(self) -> Iterator[ListingReader]:
        yield self.first
        yield from map(self._read, self._pairs[1:])

    def _read(self, pair: LanguagePair) -> ListingReader:
        first, choices = self.first, self._source.choices
        own = replace(
            choices,
            format=first.format,
            source_language=choices.source_language or pair[0],
            target_language=pair[1],
            catalogue=self.languages,
            parts=first.layout.parts if choices.parts else (),
        )
        reader = read_source(self._source.with_choices(own), self._files)
        reader.source_language = first.source_language
        reader.layout.guessed_languages = [
            side for side in first.layout.guessed_languages if side == "source"
        ]
        return reader


def merged_problems(by_language: dict[str, list[Problem]]) -> list[Problem]:
    """A problem of all the sets is listed once, and any other with its languages."""
    languages: dict[Problem, dict[str, None]] = {}
    for language, problems in by_language.items():
        for problem in problems:
            languages.setdefault(problem, {})[language] = None
    return in_order(
        problem
        if len(own) == len(by_language)
        else Problem(problem.row, f"{', '.join(own)}: {problem.message}")
        for problem, own in languages.items()
    )
