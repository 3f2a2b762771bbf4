from uuid import uuid4

from django.db import models
from django.urls import reverse

from accounts.models import Project
from listings.models import Listing, ListingSet, Picture
from translation.engines import get_engine
from translation.engines.description import Engine
from translation.models import Run, System
from worker.models import Job


class TrainedModel(models.Model):
    """An engine's model, from the moment it is asked for. Once it has an archive it never changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="trained_models")
    name = models.CharField(max_length=200)
    # The system of its runs. It is created when the model first translates, and may be renamed later.
    system = models.ForeignKey(System, models.SET_NULL, null=True, related_name="trained_models")
    # Names its folder in the storage.
    key = models.UUIDField(default=uuid4, unique=True)
    # Blank until an upload has been read.
    engine = models.CharField(max_length=50, blank=True)
    options = models.JSONField(default=dict)
    source_language = models.CharField(max_length=35, blank=True)
    target_language = models.CharField(max_length=35, blank=True)
    # It translates from its sets' references to their sources.
    backwards = models.BooleanField(default=False)
    tokenized = models.BooleanField(default=False)
    seed = models.PositiveIntegerField(default=1)
    uploaded = models.BooleanField(default=False)
    # If set, it may learn lines that the project's other sets have (see `other_test_sets`).
    allow_overlap = models.BooleanField(default=False, db_default=False)

    # The job that trains it, or reads its upload.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    # Values of `engines.base.CurvePoint`, by rising step.
    curve = models.JSONField(default=list)
    warnings = models.JSONField(default=list)
    # The content of model.json.
    record = models.JSONField(default=dict)
    # The model folder as a zip file.
    archive = models.FileField(max_length=200, blank=True)
    arpa = models.FileField(max_length=200, blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        constraints = [models.UniqueConstraint("project", "name", name="model_name_is_unique")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("training:model", args=[self.pk])

    @property
    def ready(self) -> bool:
        return bool(self.archive)

    @property
    def state(self) -> str:
        """`ready`, or else the state of its job."""
        if self.ready:
            return "ready"
        return self.job.state if self.job else Job.State.FAILED

    @property
    def seconds_left(self) -> float | None:
        # This is an upper bound, since training ends sooner if dev BLEU stops rising.
        return self.curve[-1]["seconds_left"] if self.curve and self.state == Job.State.RUNNING else None

    @property
    def description(self) -> Engine:
        return get_engine(self.engine)

    @property
    def folder(self) -> str:
        return f"projects/{self.project_id}/models/{self.key.hex}"

    def sets(self, *roles: str) -> list[ListingSet]:
        return [use.listing_set for use in self.uses.filter(role__in=roles).select_related("listing_set")]


class SetUse(models.Model):
    """A set's part in a model's training."""

    class Role(models.TextChoices):
        TRAINING = "training"
        DEV = "dev"
        MONOLINGUAL = "monolingual"
        TEST = "test"

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="uses")
    listing_set = models.ForeignKey(ListingSet, models.PROTECT, related_name="+")
    role = models.CharField(max_length=12, choices=Role)

    class Meta:
        ordering = ["id"]
        # The refusal to delete a set in use shows this name.
        verbose_name = "model"

    def __str__(self) -> str:
        return self.model.name


class Origin(models.Model):
    """Which model wrote a run. It outlives the model."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="origin")
    model = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, related_name="origins")
    training_set_ids = models.JSONField(default=list)
    # The run's listings that occur in the model's training data. Read them with `provenance.seen_by`.
    seen_listing_ids = models.JSONField(default=list, db_default=[])
    seen_count = models.PositiveIntegerField(default=0)
    # The set's revision when they were looked for. Null for a run of release 1.0.0, which only counted them.
    checked_revision = models.PositiveIntegerField(null=True)

    def __str__(self) -> str:
        return str(self.run)


class Trial(models.Model):
    """One title, translated and explained: typed in, or the listing of one of a run's outputs."""

    model = models.ForeignKey(TrainedModel, models.CASCADE, related_name="trials")
    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="+")
    listing = models.ForeignKey(Listing, models.CASCADE, null=True, related_name="+")
    source = models.TextField()
    picture = models.ForeignKey(Picture, models.SET_NULL, null=True, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    explanation = models.JSONField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.source

    def get_absolute_url(self) -> str:
        return reverse("training:trial", args=[self.pk])
