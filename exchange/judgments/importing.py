"""The job that makes a closed campaign of a file. It writes while hidden, and one transaction publishes."""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, TypeVar

from django.db.models import Model
from django.urls import reverse
from django.utils import timezone

from campaigns.lifecycle import purge_campaign
from campaigns.models import Annotator, Campaign, Candidate, Judgment, Mark, Pin, Screen, Task
from core.batches import batched
from core.errors import Refusal
from core.rules import Rules
from exchange.formats.judgments import FORMATS
from exchange.formats.judgments.base import JudgmentFile
from exchange.judgments.files import file_name
from exchange.judgments.layout import Layout, lay_out
from exchange.judgments.reading import metric_directions, read_upload
from exchange.models import Upload
from listings.models import Listing, ListingSet
from listings.sets import CHUNK, count_listings, publish_set, purge_set
from translation.models import Output, Run, System
from translation.runs import start_run
from translation.scoring.storing import LONGEST_NAME, store_uploaded
from worker.attempts import Attempt
from worker.models import Job

KEY = "imported"
M = TypeVar("M", bound=Model)


def import_judgments(attempt: Attempt, upload_id: int) -> None:
    upload = Upload.objects.filter(job=attempt.job).first()
    if upload is None:
        raise Refusal("The upload has been discarded. Upload the file again.")
    undo(attempt.job)  # what an interrupted attempt left
    attempt.progress(0, 1, f"Reading {file_name(upload)}")
    found = read_upload(upload)
    layout = lay_out(found)
    writer = Writer(attempt, found, layout, *_start(attempt, upload, found))
    writer.write_listings()
    writer.write_outputs()
    writer.write_metrics(metric_directions(upload, found))
    writer.write_judgments()
    campaign, counts = writer.campaign, count_listings(writer.campaign.listing_set)
    outputs = {run: run.outputs.count() for run in writer.runs.values()}
    with attempt.writing():
        for run, count in outputs.items():
            Run.objects.filter(pk=run.pk).update(published=True, output_count=count)
        publish_set(campaign.listing_set, counts)
        Campaign.objects.filter(pk=campaign.pk).update(published=True)
        Upload.objects.filter(pk=upload.pk).update(campaign=campaign, imported=True)
        attempt.finish({"url": reverse("analytics:results", args=[campaign.pk]), "campaign": campaign.pk})


def undo(job: Job) -> None:
    """Remove whatever is still hidden, and the systems that only it brought."""
    if "campaign_id" in job.saved:
        purge_campaign(job.saved["campaign_id"])
        purge_set(job.saved["set_id"])
        System.objects.filter(pk__in=job.saved["new_system_ids"], runs=None).delete()


def _start(attempt: Attempt, upload: Upload, found: JudgmentFile) -> tuple[Campaign, dict[str, Run]]:
    project, now = upload.project, timezone.now()
    note = f"Imported from {file_name(upload)} ({FORMATS[found.format].label})."
    with attempt.writing():
        listing_set = ListingSet.objects.create(
            project=project,
            name=upload.name,
            source_language=found.source_language,
            # A blank one would make the set monolingual.
            target_language=found.target_language or "und",
            frozen=True,
            note=note,
            field_names=list(found.fields),
        )
        campaign = Campaign.objects.create(
            project=project,
            listing_set=listing_set,
            name=upload.name,
            note=note,
            state=Campaign.State.CLOSED,
            published=False,
            imported=True,
            simulated=found.simulated,
            overlap=False,
            **_ruled_by(found.rules),
            opened_at=now,
            closed_at=now,
        )
        criteria = [asdict(criterion) for criterion in found.criteria]
        Task.objects.create(
            campaign=campaign, position=0, protocol="imported", label="Imported", stored_criteria=criteria
        )
        known = set(project.systems.values_list("id", flat=True))
        names = filter(None, found.observations["system"].unique())
        runs = {name: start_run(listing_set, name, note=note) for name in names}
        Pin.objects.bulk_create(Pin(campaign=campaign, run=run) for run in runs.values())
        Campaign.objects.filter(pk=campaign.pk).update(baseline=runs.get(found.rules.baseline))
        new = [run.system_id for run in runs.values() if run.system_id not in known]
        attempt.save(campaign_id=campaign.pk, set_id=listing_set.pk, new_system_ids=new)
    return campaign, runs


def _ruled_by(rules: Rules) -> dict[str, Any]:
    """The fields from which `campaigns.records.rules_of` makes these rules again."""
    fields: dict[str, Any] = {
        "completed": rules.final,
        "planned_listings": rules.planned_listings or 0,
        "these_annotators": rules.these_annotators,
        "identical_listings": rules.identical_listings,
        "differing_listings": rules.differing_listings,
    }
    if looks := rules.looks:
        stopping = Campaign.Stopping.WINNER if looks.winner_only else Campaign.Stopping.SEQUENTIAL
        fields |= {"stopping": stopping, "difference": looks.margin, "looks_taken": looks.taken}
    return fields


@dataclass
class Writer:
    attempt: Attempt
    found: JudgmentFile
    layout: Layout
    campaign: Campaign
    runs: dict[str, Run]
    listing_ids: dict[str, int] = field(default_factory=dict)

    def create(self, model: type[M], objects: Iterable[M], message: str) -> list[int]:
        ids: list[int] = []
        for chunk in batched(objects, CHUNK):
            with self.attempt.writing():
                ids += [made.pk for made in model._default_manager.bulk_create(chunk)]
            self.attempt.progress(0, 1, message)
        return ids

    def write_listings(self) -> None:
        rows, fields = self.found.observations, list(self.found.fields)
        firsts = rows.reindex(columns=["listing", "document", *fields], fill_value="").drop_duplicates(
            "listing"
        )
        texts = self.found.listings.set_index("listing").reindex(firsts["listing"], fill_value="")
        listings = (
            Listing(
                listing_set=self.campaign.listing_set,
                position=position,
                key=key,
                source=source,
                references=[reference] if reference else [],
                document=document,
                fields={name: value for name, value in zip(fields, values, strict=True) if value},
            )
            for position, ((key, document, *values), source, reference) in enumerate(
                zip(firsts.to_numpy(), texts["source"], texts["reference"], strict=True)
            )
        )
        ids = self.create(Listing, listings, "Storing the listings")
        self.listing_ids = dict(zip(firsts["listing"], ids, strict=True))

    def write_outputs(self) -> None:
        outputs = (
            Output(run=self.runs[system], listing_id=self.listing_ids[key], text=text)
            for key, system, text in self.found.outputs[["listing", "system", "translation"]].to_numpy()
            if system in self.runs and key in self.listing_ids
        )
        self.create(Output, outputs, "Storing the translations")

    def write_metrics(self, lower_is_better: dict[str, bool]) -> None:
        for system, part in self.found.metrics.groupby("system") if lower_is_better else ():
            scores = part.set_index("listing").reindex(list(self.listing_ids))
            for name, lower in lower_is_better.items():
                if system in self.runs and scores[name].notna().any():
                    sentences = [None if math.isnan(score) else score for score in scores[name]]
                    with self.attempt.writing():
                        store_uploaded(
                            self.runs[system], name[:LONGEST_NAME], sentences, higher_is_better=not lower
                        )

    def write_judgments(self) -> None:
        task, annotator_ids, candidate_ids = self.campaign.tasks.get(), self._annotators(), self._candidates()
        screens, marks = self.layout.screens, self.layout.marks
        for start in range(0, len(screens), CHUNK):
            self.attempt.progress(start, len(screens), "Storing the judgments")
            first, last = marks["screen"].searchsorted([start, start + CHUNK])
            given: dict[int, list[Mark]] = defaultdict(list)
            for screen, criterion, candidate, position, value in marks.iloc[first:last].itertuples(
                index=False
            ):
                given[screen].append(
                    Mark(
                        criterion=criterion,
                        candidate_id=candidate_ids[candidate] if candidate >= 0 else None,
                        position=position if position >= 0 else None,
                        value=value,
                    )
                )
            chunk: list[Any] = list(screens.iloc[start : start + CHUNK].itertuples())
            shown = [
                Screen(
                    task=task,
                    annotator_id=annotator_ids[row.annotator],
                    listing_id=self.listing_ids[row.listing],
                    kind=Screen.Kind.REPEAT if row.repeat else Screen.Kind.WORK,
                    candidate_ids=list(
                        dict.fromkeys(m.candidate_id for m in given[row.Index] if m.candidate_id)
                    ),
                    answer_key=KEY,
                    look=None if math.isnan(row.seen_at_look) else row.seen_at_look,
                )
                for row in chunk
            ]
            with self.attempt.writing():
                Screen.objects.bulk_create(shown)
                judgments = Judgment.objects.bulk_create(
                    Judgment(screen=screen, key=KEY, seconds=None if math.isnan(row.seconds) else row.seconds)
                    for screen, row in zip(shown, chunk, strict=True)
                )
                for judgment, row in zip(judgments, chunk, strict=True):
                    for mark in given[row.Index]:
                        mark.judgment_id = judgment.pk
                Mark.objects.bulk_create(mark for of_screen in given.values() for mark in of_screen)

    def _annotators(self) -> dict[str, int]:
        work = self.layout.screens.groupby("annotator", sort=False)["seconds"].agg(["size", "sum"])
        rows = self.found.observations.reindex(columns=["annotator", "group"], fill_value="")
        groups = dict(rows[rows["group"] != ""].drop_duplicates("annotator").to_numpy())
        annotators = (
            Annotator(
                campaign=self.campaign,
                name=name,
                group=groups.get(name, ""),
                revoked=True,
                answer_count=screens,
                judgment_count=screens,
                seconds=seconds,
            )
            for name, screens, seconds in work.itertuples()
        )
        return dict(
            zip(work.index, self.create(Annotator, annotators, "Storing the annotators"), strict=True)
        )

    def _candidates(self) -> list[int]:
        outputs = self.found.outputs[["listing", "system", "translation"]].to_numpy()
        texts = {(key, system): text for key, system, text in outputs}
        candidates = (
            Candidate(
                campaign=self.campaign,
                listing_id=self.listing_ids[key],
                number=number,
                text=next(filter(None, (texts.get((key, system)) for system in systems)), ""),
                run_ids=[self.runs[system].pk for system in systems],
            )
            for key, systems, number in self.layout.candidates.itertuples(index=False)
        )
        return self.create(Candidate, candidates, "Storing the translations")
