from typing import Any

from django.db import models
from django.urls import reverse

from accounts.models import Project, User
from campaigns.models import Campaign
from campaigns.models.design import random_seed
from campaigns.protocols import PROTOCOLS
from core.criteria import Criterion
from core.outcomes import USUAL_TOLERANCE
from exchange.models import Upload
from listings.models import ListingSet
from people.models import Mail, Person
from services.models import Translation
from translation.models import Run
from web.languages import language_name
from worker.models import Job


class ReleaseRules(models.Model):
    """A programme's rules. A release keeps those with which it started."""

    protocol = models.CharField(max_length=50, default="direct_assessment")
    margin = models.FloatField(default=0)  # in points of the scale
    # The tolerated rise in critical errors, per 100 changed listings.
    critical_margin = models.FloatField(default=100 * USUAL_TOLERANCE)
    together = models.BooleanField(default=True)
    these_annotators = models.BooleanField(default=False)

    class Meta:
        abstract = True

    @property
    def criterion(self) -> Criterion:
        return PROTOCOLS[self.protocol]({}).criteria()[0]

    @property
    def is_lenient(self) -> bool:
        return self.critical_margin > 100 * USUAL_TOLERANCE

    @property
    def rules(self) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in ReleaseRules._meta.fields}


class Programme(ReleaseRules):
    project = models.ForeignKey(Project, models.CASCADE, related_name="programmes")
    name = models.CharField(max_length=200)
    # The system that was chosen as the baseline. Files of new products often keep that name for it.
    first_baseline = models.CharField(max_length=200)
    instructions = models.TextField(blank=True, max_length=20_000)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("releases:programme", args=[self.pk])

    @property
    def started(self) -> models.QuerySet["Release"]:
        """The newest first."""
        return self.releases.filter(state__in=[Release.State.JUDGING, Release.State.DECIDED])


class InLanguage(models.Model):
    tag = models.CharField(max_length=35)
    # The baseline's set. It is named too, so that deleting the set is refused.
    listing_set = models.ForeignKey(ListingSet, models.PROTECT, related_name="release_%(class)ss")
    baseline = models.ForeignKey(Run, models.PROTECT, related_name="+")

    class Meta:
        abstract = True

    @property
    def language(self) -> str:
        return language_name(self.tag)


class Language(InLanguage):
    """One of a programme's, with what is in production today."""

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="languages")
    people = models.ManyToManyField(Person, related_name="+")

    class Meta:
        verbose_name = "programme"  # as a refusal to delete its baseline names it
        ordering = ["id"]
        constraints = [models.UniqueConstraint("programme", "tag", name="language_once_in_a_programme")]

    def __str__(self) -> str:
        return self.programme.name

    @property
    def team(self) -> list[Person]:
        return [one for one in self.people.all() if not one.revoked]


class Release(ReleaseRules):
    class State(models.TextChoices):
        DRAFT = "draft"  # its outputs are on their way, or it waits to be started
        JUDGING = "judging"
        DECIDED = "decided"
        CANCELLED = "cancelled"

    programme = models.ForeignKey(Programme, models.CASCADE, related_name="releases")
    number = models.PositiveIntegerField()
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    simulated = models.BooleanField(default=False)
    seed = models.PositiveIntegerField(default=random_seed)
    deadline = models.DateField(null=True)

    # Where a draft's candidates come from. Discarding the upload discards the draft.
    upload = models.OneToOneField(Upload, models.CASCADE, null=True, related_name="release")
    translations = models.ManyToManyField(Translation, related_name="+")
    set_ids = models.JSONField(default=list)
    # If it starts as soon as its outputs are here: the arguments for `drafts.start`. Else null.
    start_with = models.JSONField(null=True)
    problem = models.TextField(blank=True)  # why it could not start by itself

    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    mails = models.ManyToManyField(Mail, related_name="releases")
    # A lead has asked for the decision before all the work was done.
    cut_short = models.BooleanField(default=False)
    started_at = models.DateTimeField(null=True)
    decided_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint("programme", "number", name="release_number_is_unique"),
            models.UniqueConstraint(
                "programme", condition=models.Q(state__in=["draft", "judging"]), name="one_release_at_a_time"
            ),
        ]

    def __str__(self) -> str:
        return f"Release {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("releases:release", args=[self.pk])

    @property
    def title(self) -> str:
        return f"{self.programme}, release {self.number}"

    @property
    def unit(self) -> str:
        """What its samples are counted in, once it has started."""
        return self.comparisons.all()[0].listing_set.whole_word


class Comparison(InLanguage):
    """One candidate beside the baseline, in one language. Each has a sample of its own."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="comparisons")
    # As they were at the start, since systems can be renamed.
    name = models.CharField(max_length=250)
    baseline_name = models.CharField(max_length=250)
    # Null if it has no outputs in this language.
    candidate = models.ForeignKey(Run, models.PROTECT, null=True, related_name="+")
    # The language's baseline before this release, which cancelling restores.
    former_baseline = models.ForeignKey(Run, models.SET_NULL, null=True, related_name="+")
    # Of the candidate's outputs, to know a second try under any name. Blank if nobody judged it.
    digest = models.CharField(max_length=64, blank=True)
    earlier_tries = models.JSONField(default=list)  # the numbers of those releases

    # In products or documents, where the set has those.
    total = models.PositiveIntegerField(default=0)
    changed = models.PositiveIntegerField(default=0)
    lacking = models.PositiveIntegerField(default=0)
    sample_size = models.PositiveIntegerField(default=0)

    sample = models.ForeignKey(Campaign, models.SET_NULL, null=True, related_name="release_samples")
    confirming = models.ForeignKey(Campaign, models.SET_NULL, null=True, related_name="release_findings")
    # They stay set if a campaign is deleted, or none was needed.
    is_sampled = models.BooleanField(default=False)
    is_checked = models.BooleanField(default=False)

    # A `releases.results.ComparisonResult`. It is written once.
    result = models.JSONField(null=True)
    overruled = models.CharField(max_length=10, blank=True)  # the outcome that a lead put in its place
    shipped = models.BooleanField(default=False)

    class Meta:
        verbose_name = "programme"
        ordering = ["id"]
        constraints = [models.UniqueConstraint("release", "name", "tag", name="candidate_compared_once")]

    def __str__(self) -> str:
        return f"{self.release.programme} (release {self.release.number})"

    @property
    def campaigns(self) -> list[Campaign]:
        return [one for one in (self.sample, self.confirming) if one and one.published]


class Record(models.Model):
    """The rows that a release was decided from, in the columns of `analytics.stats.release.record`."""

    release = models.OneToOneField(Release, models.CASCADE, primary_key=True, related_name="record")
    rows = models.JSONField()

    def __str__(self) -> str:
        return f"record of release {self.pk}"


class Ruling(models.Model):
    """What a lead did about a decision. Rows are only added."""

    class Action(models.TextChoices):
        SHIP = "ship", "shipped"
        HOLD = "hold", "held back"
        UNDO = "undo", "went back to the decision on"

    release = models.ForeignKey(Release, models.CASCADE, related_name="rulings")
    action = models.CharField(max_length=10, choices=Action)
    candidate = models.CharField(max_length=250)
    languages = models.JSONField()
    overrules = models.BooleanField(default=False)
    reason = models.TextField(blank=True)
    by = models.CharField(max_length=150)
    at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        if self.action == self.Action.SHIP:
            return f"{self.by} made {self.candidate} the baseline"
        return f"{self.by} {self.get_action_display()} {self.candidate}"


class KnownError(models.Model):
    """An entry of a programme's regression list. It goes by its texts, so it holds for other products too."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="known_errors")
    tag = models.CharField(max_length=35)
    key = models.CharField(max_length=300)
    source = models.TextField()
    text = models.TextField(blank=True)
    check_name = models.CharField(max_length=30, blank=True)  # blank if an annotator flagged it
    note = models.TextField()
    dismissed = models.BooleanField(default=False)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.text
