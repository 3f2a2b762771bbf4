"""Stores a file's listings, outputs, scores and judgments in a hidden campaign, a chunk at a time."""

import json
import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from campaigns.models import Annotator, Campaign, Candidate, Judgment, Mark, Predictors, Screen
from core.rules import PREDICTOR
from exchange.formats.judgments.base import JudgmentFile
from exchange.judgments.screen_layout import ScreenLayout
from listings.models import Listing
from listings.sets import CHUNK
from scoring.run_scores import LONGEST_NAME, store_uploaded
from translation.models import Output, Run
from worker.attempts import Attempt
from worker.bulk import create_in_chunks

KEY = "imported"


@dataclass
class Writer:
    attempt: Attempt
    found: JudgmentFile
    layout: ScreenLayout
    campaign: Campaign
    runs: dict[str, Run]
    listing_ids: dict[str, int] = field(default_factory=dict)

    def write_listings(self) -> None:
        rows, fields = self.found.observations.drop_duplicates("listing"), self.found.fields
        if parts := self.found.parts:
            # A product's parts follow each other.
            places = rows["part"].map({part: place for place, part in enumerate(parts)})
            rows = rows.iloc[np.lexsort((places.fillna(len(parts)), rows["document"].factorize()[0]))]
        firsts = rows.reindex(columns=["listing", "document", *fields], fill_value="")
        texts = self.found.listings.set_index("listing").reindex(firsts["listing"], fill_value="")
        named = rows["part"] if parts else [""] * len(rows)
        listings = (
            Listing(
                listing_set=self.campaign.listing_set,
                position=position,
                key=key,
                source=source,
                references=[reference] if reference else [],
                document=document,
                part=part,
                fields={name: value for name, value in zip(fields, values, strict=True) if value},
            )
            for position, ((key, document, *values), source, reference, part) in enumerate(
                zip(firsts.to_numpy(), texts["source"], texts["reference"], named, strict=True)
            )
        )
        ids = create_in_chunks(self.attempt, listings, "Storing the sources")
        self.listing_ids = dict(zip(firsts["listing"], ids, strict=True))

    def write_outputs(self) -> None:
        outputs = (
            Output(run=self.runs[system], listing_id=self.listing_ids[key], text=text)
            for key, system, text in self.found.outputs[["listing", "system", "translation"]].to_numpy()
            if system in self.runs and key in self.listing_ids
        )
        create_in_chunks(self.attempt, outputs, "Storing the translations")

    def write_predictors(self) -> None:
        """So that an assisted campaign's export gives its verdict again."""
        pool, names = self.found.rules.pool, self.found.predictors
        rows = self.found.observations.dropna(subset=names)
        rows = rows[rows["system"].isin(self.runs)]
        if not pool or not names or rows.empty:
            return
        (listing, keys), (run, systems) = rows["listing"].factorize(), rows["system"].factorize()
        values = np.zeros((len(keys), len(systems), len(names)))
        values[listing, run] = rows[names].to_numpy(float)
        labels = [str(name).removeprefix(PREDICTOR) for name in names]
        predictors = Predictors(
            campaign=self.campaign, labels=labels, criteria=list(rows["criterion"].unique())
        )
        predictors.holding(
            [self.listing_ids[key] for key in keys], [self.runs[name].pk for name in systems], values
        )
        with self.attempt.writing():
            predictors.save()
            Campaign.objects.filter(pk=self.campaign.pk).update(
                pool_listings=pool.listings, pool_documents=pool.documents
            )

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
            judgments: dict[int, Judgment] = {}
            row: Any
            for row in screens.iloc[start : start + CHUNK].itertuples():
                screen = Screen(
                    task=task,
                    annotator_id=annotator_ids[row.annotator],
                    listing_id=self.listing_ids[row.listing],
                    kind=Screen.Kind.REPEAT if row.repeat else Screen.Kind.WORK,
                    answer_key=KEY,
                    look=None if math.isnan(row.seen_at_look) else row.seen_at_look,
                )
                answer = json.loads(row.details) if row.details else None
                seconds = None if math.isnan(row.seconds) else row.seconds
                judgments[row.Index] = Judgment(
                    screen=screen, key=KEY, answer=answer, comment=row.comment, seconds=seconds
                )
            given = []
            for row in marks.iloc[first:last].itertuples():
                mark = Mark(judgment=judgments[row.screen], criterion=row.criterion, value=row.value)
                mark.candidate_id = candidate_ids[row.candidate] if row.candidate >= 0 else None
                mark.position = row.position if row.position >= 0 else None
                judgment, shown = mark.judgment, mark.judgment.screen.candidate_ids
                if mark.candidate_id and mark.candidate_id not in shown:
                    shown.append(mark.candidate_id)
                if mark.candidate_id and row.flagged:
                    judgment.critical = sorted({*(judgment.critical or ()), shown.index(mark.candidate_id)})
                given.append(mark)
            with self.attempt.writing():
                Screen.objects.bulk_create(judgment.screen for judgment in judgments.values())
                Judgment.objects.bulk_create(judgments.values())
                Mark.objects.bulk_create(given)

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
        ids = create_in_chunks(self.attempt, annotators, "Storing the annotators")
        return dict(zip(work.index, ids, strict=True))

    def _candidates(self) -> list[int]:
        outputs = self.found.outputs[["listing", "system", "translation"]].to_numpy()
        texts = {(key, system): text for key, system, text in outputs}
        candidates = (
            Candidate(
                campaign=self.campaign,
                listing_id=self.listing_ids[key],
                round=int(round),
                number=number,
                text=next(filter(None, (texts.get((key, system)) for system in systems)), ""),
                run_ids=[self.runs[system].pk for system in systems],
            )
            for key, systems, round, number in self.layout.candidates.itertuples(index=False)
        )
        return create_in_chunks(self.attempt, candidates, "Storing the translations")
