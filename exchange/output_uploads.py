"""The runs that an upload's files of outputs make. The preview and the import both find them this way."""

from collections import Counter
from dataclasses import dataclass
from itertools import repeat

from core.errors import Refusal
from core.parts import TITLE
from exchange.choices import choices_of
from exchange.formats.catalogue_outputs import CatalogueOutputs
from exchange.formats.files import InputFile
from exchange.formats.grid_columns import Targets
from exchange.formats.grid_outputs import OutputsByLanguage
from exchange.formats.listings.checks import check_system_names
from exchange.formats.packed import PackedTexts
from exchange.models import Upload
from exchange.set_indexes import indexes_of
from exchange.upload_files import set_of
from listings.models import ListingSet
from translation.access import runs_of
from translation.runs import require_room


@dataclass
class NewRun:
    listing_set: ListingSet
    system: str
    files: list[str]
    outputs: PackedTexts[str | None]  # one for each listing, as written; None where it has none


class OutputUpload:
    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        sets = upload.sets if upload.catalogue else [set_of(upload)]
        if not sets:
            raise Refusal("The catalogue that these files are for has been deleted.")
        self.sets = {each.target_language: each for each in sets}
        parts = list(dict.fromkeys(part for each in sets for part in each.parts))
        indexes = dict(zip(self.sets, indexes_of(self.sets.values()), strict=True))
        self.targets = Targets(sets[0].source_language, indexes, parts)
        self.runs: list[NewRun] = []
        self.unchanged: list[NewRun] = []  # left out, since their set has these very outputs
        self.present: list[int] = []  # the ids of the runs that have some of these outputs already

    def open(self, file: InputFile) -> CatalogueOutputs:
        return CatalogueOutputs(file, self.targets, choices_of(self.upload, file.name))

    def add(self, file_name: str, found: OutputsByLanguage) -> None:
        """One system's titles and descriptions may come in files of their own."""
        for language, systems in found.systems.items():
            for system in systems:
                new = NewRun(self.sets[language], system.name, [file_name], PackedTexts(system.outputs))
                if earlier := next((run for run in self.runs if self._completes(new, run)), None):
                    pairs = zip(earlier.outputs, new.outputs, strict=True)
                    earlier.outputs = PackedTexts(
                        second if first is None else first for first, second in pairs
                    )
                    earlier.files += [] if file_name in earlier.files else [file_name]
                else:
                    self.runs.append(new)

    def _completes(self, new: NewRun, earlier: NewRun) -> bool:
        if (new.listing_set, new.system) != (
            earlier.listing_set,
            earlier.system,
        ) or not new.listing_set.parts:
            return False
        return self.counts(new).keys().isdisjoint(self.counts(earlier))

    def counts(self, run: NewRun) -> Counter[str]:
        """How many outputs it has for each part."""
        parts = self.targets.indexes[run.listing_set.target_language].parts or repeat(TITLE)
        return Counter(part for part, text in zip(parts, run.outputs, strict=False) if text is not None)

    def settle(self) -> None:
        """Check the runs, once all files are added. Those that a catalogue has already are left out."""
        for language, listing_set in self.sets.items():
            own = [run for run in self.runs if run.listing_set == listing_set]
            check_system_names([run.system for run in own], "This upload")
            if (len(self.sets) > 1 or listing_set.parts) and runs_of(listing_set).filter(
                system__name__in=[run.system for run in own]
            ):
                for stored in self.targets.indexes[language].stored():
                    for run in [
                        run
                        for run in own
                        if run.system == stored.system and list(run.outputs) == stored.texts
                    ]:
                        own.remove(run)
                        self.runs.remove(run)
                        self.unchanged.append(run)
                        self.present += [one.pk for one in runs_of(listing_set) if one.name == stored.name]
            require_room(listing_set, len(own))
        if not self.runs:
            raise Refusal("These files hold only outputs that are here already. Add some new ones.")
