from django.db import models
from django.urls import reverse

from accounts.models import Project, User
from campaigns.models import Campaign
from listings.models import ListingSet
from training.models import TrainedModel
from worker.models import Job


class Study(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=200)
    # The ids of its sets, as `Design` names them. The demo gets them from its first step.
    sets = models.JSONField(default=dict)
    # Each engine's options, by its name.
    options = models.JSONField(default=dict)
    seed = models.PositiveIntegerField(default=1)
    tokenized = models.BooleanField(default=False)
    demo = models.BooleanField(default=False)
    campaign = models.ForeignKey(Campaign, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study:study", args=[self.pk])


class Step(models.Model):
    """A step that has been started. One that needs no job is done at once."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="steps")
    name = models.CharField(max_length=50)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    model = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, related_name="+")
    # Why it could not start.
    refusal = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint("study", "name", name="step_starts_once")]

    def __str__(self) -> str:
        return self.name


class HeldSet(models.Model):
    """Keeps a set from being deleted until the study that was started on it has finished."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="held_sets")
    listing_set = models.ForeignKey(ListingSet, models.PROTECT, related_name="+")

    class Meta:
        # The refusal to delete a set in use shows this name.
        verbose_name = "unfinished study"

    def __str__(self) -> str:
        return self.study.name
