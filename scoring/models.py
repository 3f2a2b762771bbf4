import io
import json

import numpy as np
from django.db import models

from accounts.models import Project
from core.serialization import restore
from listings.models import ListingSet
from translation.metrics.assessments import ErrorSpan
from translation.metrics.base import Array
from translation.models import Run


class RunScores(models.Model):
    """A run under one signature: a row of statistics for each output, in the order of the set's listings."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="scores", db_index=False)
    signature = models.TextField()
    label = models.CharField(max_length=200)
    higher_is_better = models.BooleanField()
    uploaded = models.BooleanField(default=False)
    # The name of a learned metric, which only an admin starts. Empty for the others.
    learned = models.CharField(max_length=50, blank=True, default="", db_default="")
    # Null if no listing was scored.
    score = models.FloatField(null=True)
    listing_count = models.PositiveIntegerField()
    # NumPy's compressed format, holding `statistics`, `sentences` and any `errors`. Tests read whole runs.
    arrays = models.BinaryField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("run", "signature", name="run_scored_once")]

    def __str__(self) -> str:
        return self.signature

    @property
    def statistics(self) -> Array:
        return np.load(io.BytesIO(self.arrays))["statistics"]

    @property
    def sentences(self) -> Array:
        """By the listings' positions. NaN where there is no output or no reference."""
        return np.load(io.BytesIO(self.arrays))["sentences"]

    @property
    def errors(self) -> dict[int, tuple[ErrorSpan, ...]]:
        """Those that a judge marked, by the listings' positions."""
        stored = np.load(io.BytesIO(self.arrays))
        marked = json.loads(stored["errors"].tobytes()) if "errors" in stored else {}
        return {int(position): restore(tuple[ErrorSpan, ...], spans) for position, spans in marked.items()}


class TextAssessment(models.Model):
    """What a learned metric said of one text. It outlasts runs and sets, so that none is paid for twice."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    key = models.CharField(max_length=64)  # see `Learned.keys`
    score = models.FloatField(null=True)
    errors = models.JSONField(default=list)
    problem = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", "key", name="text_assessed_once")]

    def __str__(self) -> str:
        return self.key


class JudgeUsage(models.Model):
    """What one judge has used for a set. It stays when its scores are replaced."""

    listing_set = models.ForeignKey(ListingSet, models.CASCADE, related_name="+", db_index=False)
    model = models.CharField(max_length=200)
    host = models.CharField(max_length=500)
    requests = models.PositiveBigIntegerField(default=0)
    input_tokens = models.PositiveBigIntegerField(default=0)
    output_tokens = models.PositiveBigIntegerField(default=0)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("listing_set", "model", "host", name="one_usage_per_judge")]

    def __str__(self) -> str:
        return f"{self.model} at {self.host}"


class Setup(models.Model):
    """What a set's page of scores shows, and how its texts are prepared for the metrics."""

    listing_set = models.OneToOneField(ListingSet, models.CASCADE, related_name="score_setup")
    # Empty: the default metrics.
    metrics = models.JSONField(default=list)
    paper = models.BooleanField(default=False)
    tokenized = models.BooleanField(default=False)
    function_words = models.JSONField(default=list)
    corpus = models.ForeignKey(ListingSet, models.SET_NULL, null=True, related_name="+")
    # One row for each system, with the mean over its runs, rather than one for each run.
    pool_runs = models.BooleanField(default=False)
    # Also on the listings that one of the shown systems had seen in training.
    with_seen = models.BooleanField(default=False, db_default=False)
    # The one part of the products to score. Empty: all.
    part = models.CharField(max_length=200, blank=True, default="", db_default="")
    # The LLM that judges: the fields of `scoring.judges.JudgeChoice`.
    judge = models.JSONField(null=True)
    # Stored this way round so that a new run shows by itself.
    hidden_run_ids = models.JSONField(default=list)
    # What runs without a record of their training learned from. Words of these sets are not invented.
    training_set_ids = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"scoring of {self.listing_set}"


class EditedRun(models.Model):
    """A run from whose outputs a set's references were edited, so that its scores are too good."""

    listing_set = models.ForeignKey(ListingSet, models.CASCADE, related_name="edited_runs")
    # The same system may be uploaded again, so the note outlives the run, under the name that it had.
    run = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    name = models.TextField()
    listings = models.PositiveIntegerField()

    class Meta:
        ordering = ["-listings", "id"]

    def __str__(self) -> str:
        return self.run.name if self.run else self.name
