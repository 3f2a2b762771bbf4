"""What a lead sets up."""

import secrets

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from accounts.models import Project, User
from core.criteria import Criterion
from core.serialization import restore
from listings.models import Listing, ListingSet
from translation.models import Run

LARGEST_COUNT = MaxValueValidator(1_000_000_000)


def random_seed() -> int:
    return secrets.randbelow(1_000_000)


class Campaign(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"

    class Stopping(models.TextChoices):
        FIXED = "fixed", "When all the listings are judged"
        SEQUENTIAL = "sequential", "As soon as every pair of systems is decided"
        WINNER = "winner", "As soon as the winner is known"

    project = models.ForeignKey(Project, models.CASCADE, related_name="campaigns")
    listing_set = models.ForeignKey(ListingSet, models.PROTECT, related_name="campaigns")
    name = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    # A campaign is hidden while its judgments are imported or deleted.
    published = models.BooleanField(default=True)
    imported = models.BooleanField(default=False)
    simulated = models.BooleanField(default=False)
    # It shows only what the checks found. That is no random sample, so it has no verdict.
    confirms_findings = models.BooleanField(default=False, db_default=False)
    note = models.TextField(blank=True)

    seed = models.PositiveIntegerField(default=random_seed, validators=[LARGEST_COUNT])
    sample_size = models.PositiveIntegerField(
        null=True, blank=True, validators=[MinValueValidator(1), LARGEST_COUNT]
    )
    annotators_per_listing = models.PositiveSmallIntegerField(
        default=1, validators=[MinValueValidator(1), MaxValueValidator(100)]
    )
    # With one annotator per listing: a second on some (`OVERLAP_EVERY`), to measure agreement.
    overlap = models.BooleanField(default=True)
    picture_arms = models.BooleanField(default=False)
    show_context = models.BooleanField(default=False)
    # It samples, hands out and shows whole products or documents. Always so for a set with parts.
    whole_documents = models.BooleanField(default=False, db_default=False)
    # Empty: all. The others are shown as context.
    judged_parts = models.JSONField(default=list, db_default=[], blank=True)
    # A ranking or preference is of a whole product or stretch, and not of each of its listings.
    compare_wholes = models.BooleanField(default=False, db_default=False)

    stopping = models.CharField(max_length=10, choices=Stopping, default=Stopping.FIXED)
    # The protocol of the task that plans are made for. Blank: the first that judges translations.
    deciding_task = models.CharField(max_length=50, blank=True)
    # The smallest difference that matters, on that task's first criterion.
    difference = models.FloatField(null=True, blank=True)
    spread_from = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")

    # The names of the metrics that assist the verdict of that task.
    assisted_by = models.JSONField(default=list, db_default=[], blank=True)

    # Only this run's pairs are tested. Reports say so if it was named when there were results to see.
    baseline = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="+")
    baseline_named_late = models.BooleanField(default=False)
    # The verdict need not hold for other annotators.
    these_annotators = models.BooleanField(default=False)
    # Listings for which all systems wrote the same say nothing about which is better.
    judge_identical = models.BooleanField(default=False)
    # Listings that one of the systems had seen in training would flatter it.
    judge_seen = models.BooleanField(default=False, db_default=False)

    # Blank: each annotator's browser chooses.
    language = models.CharField(max_length=10, choices=settings.LANGUAGES, blank=True)
    instructions = models.TextField(blank=True, max_length=20_000)
    consent = models.TextField(blank=True, max_length=20_000)
    # One question a line; see campaigns.design.questionnaire.
    questionnaire = models.TextField(blank=True, max_length=20_000)
    # Percentages: attention checks per screen of work, and practice screens to get right (0: no test).
    check_rate = models.PositiveSmallIntegerField(default=0, validators=[MaxValueValidator(50)])
    pass_mark = models.PositiveSmallIntegerField(default=0, validators=[MaxValueValidator(100)])

    # Blank: there is no open link.
    crowd_secret = models.CharField(max_length=32, blank=True, db_index=True)
    crowd_size = models.PositiveIntegerField(default=20, validators=[MinValueValidator(1), LARGEST_COUNT])
    crowd_listings = models.PositiveIntegerField(default=30, validators=[MinValueValidator(1), LARGEST_COUNT])
    crowd_parameter = models.SlugField(max_length=50, blank=True)
    completion_code = models.CharField(max_length=100, blank=True)
    screened_out_code = models.CharField(max_length=100, blank=True)
    # Where a participant goes at the end, with {code} standing for their code.
    completion_url = models.CharField(max_length=500, blank=True)

    # The size of the sample, fixed at opening. Like `sample_size`, it counts products in a set with parts.
    planned_listings = models.PositiveIntegerField(default=0)
    # For whole documents, that size as the statistics count: parts or segments, or else wholes.
    planned_rows = models.PositiveIntegerField(default=0, db_default=0)
    # When it last grew, and by how many listings in all. Fixed-sample tests no longer hold then.
    extended_at = models.DateTimeField(null=True)
    added_listings = models.PositiveIntegerField(default=0)
    # A new system begins a new round. For each round before this one, the share of listings that differed.
    earlier_shares = models.JSONField(default=list)
    # Empty until its set gains listings. Then the set's size at opening, and whenever the campaign grew.
    set_sizes = models.JSONField(default=list, db_default=[])
    # See `Rules.uneven`.
    uneven = models.BooleanField(default=False, db_default=False)
    # Some of its quotas have yet to be written.
    preparing = models.BooleanField(default=False)
    # Fixed for a round, if any of the set's listings are left out because all systems wrote the same.
    identical_listings = models.PositiveIntegerField(default=0)
    differing_listings = models.PositiveIntegerField(default=0)
    # Listings left out because a system had seen them in training. The two counts above exclude them.
    seen_listings = models.PositiveIntegerField(default=0, db_default=0)
    # If metrics assist: see `core.rules.Pool`.
    pool_listings = models.PositiveIntegerField(default=0, db_default=0)
    pool_documents = models.PositiveIntegerField(default=0, db_default=0)
    # How many looks its sequential plan has taken. An imported campaign has the number from its file.
    looks_taken = models.PositiveSmallIntegerField(default=0)
    # Set at closing: whether all the work was done. If not, fixed-sample tests do not hold.
    completed = models.BooleanField(default=False)
    # Rises whenever something other than a new judgment changes the results.
    revision = models.PositiveIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)
    opened_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)
    # This user is told when the campaign has finished or is stuck.
    opened_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    closed_by_plan = models.BooleanField(default=False, db_default=False)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("campaigns:campaign", args=[self.pk])

    @property
    def is_running(self) -> bool:
        return self.state in (Campaign.State.OPEN, Campaign.State.PAUSED)

    @property
    def listing_count(self) -> int:
        """The size of the sample today."""
        return self.planned_listings + self.added_listings

    @property
    def first_listings(self) -> int | None:
        """How many of its set's listings it draws on, if the set has gained others since. Otherwise None."""
        is_behind = self.set_sizes and self.set_sizes[-1] < self.listing_set.listing_count
        return self.set_sizes[-1] if is_behind else None

    @property
    def set_size(self) -> int:
        return self.set_sizes[-1] if self.set_sizes else self.listing_set.listing_count

    @property
    def listings(self) -> models.QuerySet[Listing]:
        """Its set, without the listings that were added and that it has not taken up."""
        listings = self.listing_set.listings.all()
        return listings.filter(position__lt=self.set_size) if self.set_sizes else listings

    @property
    def unit(self) -> str:
        """What its sample is counted in."""
        return self.listing_set.unit

    @property
    def quota_word(self) -> str:
        """What it hands out."""
        return self.listing_set.document_word if self.whole_documents else self.unit

    @property
    def round(self) -> int:
        return len(self.earlier_shares) + 1


class CampaignRun(models.Model):
    """A run that a campaign judges."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="campaign_runs")
    run = models.ForeignKey(Run, models.PROTECT, related_name="+")
    # The first in which it was shown.
    round = models.PositiveSmallIntegerField(default=1)
    # When a sequential plan stopped showing it.
    retired_at = models.DateTimeField(null=True)

    class Meta:
        verbose_name = "campaign"  # as a refusal to delete the run names it
        ordering = ["run_id"]
        constraints = [models.UniqueConstraint("campaign", "run", name="run_pinned_once")]

    def __str__(self) -> str:
        return self.campaign.name


class Task(models.Model):
    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="tasks")
    position = models.PositiveSmallIntegerField()
    protocol = models.CharField(max_length=50)
    options = models.JSONField(default=dict)
    # Kept here so that analytics needs no protocol: imported judgments have none.
    label = models.CharField(max_length=200)
    stored_criteria = models.JSONField(default=list)
    # The round whose quotas are handed out. A question about the listing stays in the first.
    round = models.PositiveSmallIntegerField(default=1)
    # The sum of that round's quotas, and the screens that they take.
    place_count = models.PositiveIntegerField(default=0)
    screen_count = models.PositiveIntegerField(default=0)
    # The length of all those places, and the mean length of one `Campaign.unit`. See `Quota.length`.
    length = models.PositiveBigIntegerField(default=0, db_default=0)
    unit_length = models.FloatField(default=1, db_default=1)
    # The mean length of the stretch in which a share ends. That is a long one more often than a short one.
    last_length = models.FloatField(default=1, db_default=1)

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return self.label

    @property
    def criteria(self) -> list[Criterion]:
        return [restore(Criterion, stored) for stored in self.stored_criteria]

    @property
    def mean_length(self) -> float:
        return self.length / self.place_count if self.place_count else 1

    @property
    def judges_wholes(self) -> bool:
        """Whether an answer is about a whole product or stretch. Its screen has the first listing."""
        first, campaign = self.criteria[0], self.campaign
        if first.about_listing:
            return campaign.whole_documents and bool(campaign.listing_set.parts)
        return campaign.compare_wholes and first.kind == "rank"


class Candidate(models.Model):
    """One distinct translation of a listing, standing for every run that wrote it."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="candidates", db_index=False)
    listing = models.ForeignKey(Listing, models.PROTECT, related_name="+")
    # Each round has its own, so an earlier judgment never counts for a system that came later.
    round = models.PositiveSmallIntegerField(default=1)
    # Counts a listing's candidates from 0.
    number = models.PositiveIntegerField()
    # Which translation of a whole stretch it belongs to. Null if it stands for the listing by itself.
    version = models.PositiveSmallIntegerField(null=True)
    text = models.TextField(blank=True)
    html = models.TextField(blank=True, db_default="")  # as `Output.html`
    run_ids = models.JSONField()
    # Where findings are confirmed, a translation is a candidate once for each of its findings.
    finding = models.JSONField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint("campaign", "listing", "round", "number", name="candidate_made_once")
        ]

    def __str__(self) -> str:
        return self.text


class Example(models.Model):
    """A screen with the lead's own answer, for practice or as an attention check."""

    class Use(models.TextChoices):
        PRACTICE = "practice", "Practice, before the work"
        CHECK = "check", "Attention check, during the work"

    task = models.ForeignKey(Task, models.CASCADE, related_name="examples")
    use = models.CharField(max_length=10, choices=Use, default=Use.PRACTICE)
    listing = models.ForeignKey(Listing, models.PROTECT, related_name="+")
    texts = models.JSONField(default=list)
    # Null until the lead has answered; the example is not shown before.
    answer = models.JSONField(null=True)
    # How far a score may lie from the lead's, in points of the scale.
    tolerance = models.FloatField(default=0)
    explanation = models.TextField(blank=True, max_length=5000)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.use} on {self.listing}"
