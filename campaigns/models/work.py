"""Who judges what, and what they answered."""

from typing import Any

from django.db import models
from django.db.models import F, Q
from django.urls import reverse

from accounts.links import new_secret
from campaigns.models.design import Campaign, Candidate, Example, Task
from listings.models import Listing


class Arm(models.TextChoices):
    WITHOUT_PICTURE = "listing only", "Listing only"
    WITH_PICTURE = "listing and picture", "Listing and picture"

    @classmethod
    def name_of(cls, arm: str, unit: str) -> str:
        """What a campaign whose sample is counted in `unit` calls it."""
        return f"{unit} only" if arm == cls.WITHOUT_PICTURE else f"{unit} and picture"


class Annotator(models.Model):
    class Stop(models.TextChoices):
        FINISHED = "finished"
        NO_WORK = "no work"  # there was nothing more for them, and they had judged nothing
        PAUSED = "paused"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="annotators")
    name = models.CharField(max_length=200)
    group = models.CharField(max_length=200, blank=True)
    # Blank unless the campaign has picture arms. Drawn when the annotator starts.
    arm = models.CharField(max_length=20, choices=Arm, blank=True)
    secret = models.CharField(max_length=32, unique=True, default=new_secret)
    revoked = models.BooleanField(default=False)
    # Wrong guesses that remain at a crowd worker's submission id. At 0, even the right id is refused.
    guesses_left = models.PositiveSmallIntegerField(default=10)
    from_crowd = models.BooleanField(default=False)
    failed_test = models.BooleanField(default=False)
    # Why their page last had no screens. Blank while it has some.
    stop = models.CharField(max_length=10, choices=Stop, blank=True)
    # A code that they earned, kept here once the campaign's settings would no longer give it.
    completion_code = models.CharField(max_length=100, blank=True)
    screened_out_code = models.CharField(max_length=100, blank=True)
    # They chose to go on after their even share.
    beyond_share = models.BooleanField(default=False)
    excluded_at = models.DateTimeField(null=True)
    exclusion_reason = models.TextField(blank=True)

    # Personal data, which can be erased.
    platform_id = models.CharField(max_length=200, blank=True)
    platform_details = models.JSONField(default=dict)
    questionnaire_answers = models.JSONField(default=dict)
    feedback = models.TextField(blank=True)

    # Starting includes giving consent, where the campaign asks for it.
    started_at = models.DateTimeField(null=True)
    last_seen_at = models.DateTimeField(null=True)
    # One lease covers the blocks that they hold, and each answer renews it.
    lease_expires_at = models.DateTimeField(null=True)
    block_count = models.PositiveIntegerField(default=0)
    answer_count = models.PositiveIntegerField(default=0)
    # Counts corrections too, so the sum over a campaign tells whether stored results are fresh.
    judgment_count = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)
    # Reading time before the start, less breaks. `seconds` is capped at this plus the time since the start.
    clock_offset = models.FloatField(default=0)
    # For each day of work before the last: its date, and `seconds` and `answer_count` at its end.
    earlier_days = models.JSONField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint("campaign", "name", name="annotator_name_is_unique"),
            models.UniqueConstraint(
                "campaign", "platform_id", condition=~Q(platform_id=""), name="participant_joins_once"
            ),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> str:
        return reverse("annotate:page", args=[self.secret])

    @property
    def person(self) -> models.Model | None:
        """The `people.Person` who has this pseudonym, if any."""
        return self.engagement.person if hasattr(self, "engagement") else None

    @property
    def arm_name(self) -> str:
        return self.arm and Arm.name_of(self.arm, self.campaign.unit)

    @property
    def sees_pictures(self) -> bool:
        return self.arm != Arm.WITHOUT_PICTURE

    @property
    def may_work(self) -> bool:
        return not (self.revoked or self.failed_test or self.excluded_at)


class Quota(models.Model):
    """A listing or stretch that a task wants judged: so many `places`, each for another annotator."""

    task = models.ForeignKey(Task, models.CASCADE, related_name="quotas", db_index=False)
    listing = models.ForeignKey(Listing, models.PROTECT, related_name="+")
    arm = models.CharField(max_length=20, choices=Arm, blank=True)
    round = models.PositiveSmallIntegerField(default=1)
    places = models.PositiveSmallIntegerField()
    taken = models.PositiveSmallIntegerField(default=0)
    skips = models.PositiveSmallIntegerField(default=0)
    # Quotas are handed out by wave (a sequential plan has one for each look), turn and seeded order. Every
    # listing gets its first annotator before any gets its next, so that even shares add up.
    wave = models.PositiveSmallIntegerField(default=0)
    turn = models.PositiveSmallIntegerField(default=0)
    order = models.PositiveIntegerField()
    # For whole documents, a `design.stretches.Stretch`. `listing` is then the first of its own.
    stretch = models.JSONField(null=True)
    # Its weight in an annotator's share: 1 for a single listing, and about its characters for a stretch.
    length = models.PositiveIntegerField(default=1, db_default=1)

    class Meta:
        indexes = [
            models.Index(
                fields=["task", "round", "arm", "wave", "turn", "order"],
                condition=Q(taken__lt=F("places")),
                name="free_quotas",
            )
        ]
        constraints = [
            models.UniqueConstraint("task", "listing", "round", "arm", name="quota_made_once"),
            models.CheckConstraint(condition=Q(taken__lte=F("places")), name="never_over_quota"),
        ]

    def __str__(self) -> str:
        return f"{self.taken} of {self.places} places"

    @property
    def listing_ids(self) -> list[int]:
        """Those that are judged."""
        return self.stretch["asked"] if self.stretch else [self.listing_id]


class Assignment(models.Model):
    """One annotator's screens for one quota. Their judgments count only while it holds a place."""

    class State(models.TextChoices):
        HELD = "held"
        RELEASED = "released"
        SKIPPED = "skipped"
        EXCLUDED = "excluded"

    quota = models.ForeignKey(Quota, models.CASCADE, related_name="assignments", db_index=False)
    task = models.ForeignKey(Task, models.CASCADE, related_name="assignments", db_index=False)
    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="assignments", db_index=False)
    state = models.CharField(max_length=10, choices=State, default=State.HELD)
    unanswered = models.PositiveSmallIntegerField()
    # Its quota's, so that shares are counted without a join.
    round = models.PositiveSmallIntegerField(default=1)
    length = models.PositiveIntegerField(default=1, db_default=1)

    class Meta:
        indexes = [
            # Each lease reads all of an annotator's assignments. This index covers that query.
            models.Index(
                fields=["annotator", "task", "state", "round", "quota", "length"], name="annotators_past"
            ),
            models.Index(fields=["task", "state", "unanswered"]),
        ]
        constraints = [models.UniqueConstraint("quota", "annotator", name="listing_judged_once_by_each")]

    def __str__(self) -> str:
        return self.state


class DocumentPage(models.Model):
    """A product or stretch as one annotator is shown it. Each of its screens asks for one answer."""

    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="+")
    token = models.CharField(max_length=32, default=new_secret)
    # Each has a `listing` id, whether it is `asked` about, and `texts`: `StoredText`s in the order shown.
    rows = models.JSONField()
    # It has one screen, which is about all the rows that are asked about.
    is_whole = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.token

    def rows_for(self, listing_id: int) -> list[dict[str, Any]]:
        """Those that the screen of this listing asks about."""
        return [row for row in self.rows if row["asked"] and (self.is_whole or row["listing"] == listing_id)]

    def texts_for(self, listing_id: int) -> list[str]:
        """That screen's `texts`."""
        columns = zip(*(row["texts"] for row in self.rows_for(listing_id)), strict=True)
        return ["\n".join(visible for visible, _ in column) for column in columns]


class Screen(models.Model):
    """What one annotator answers at once. An annotator's screens come in the order of their ids."""

    class Kind(models.TextChoices):
        WORK = "work"
        TIE = "tie"  # all outputs are identical, so nothing is shown and a tie is counted
        PRACTICE = "practice"
        KNOWN = "known"
        DEGRADED = "degraded"
        REPEAT = "repeat"

    annotator = models.ForeignKey(Annotator, models.CASCADE, related_name="screens", db_index=False)
    task = models.ForeignKey(Task, models.CASCADE, related_name="screens")
    listing = models.ForeignKey(Listing, models.PROTECT, related_name="+", db_index=False)
    # Null for practice, checks and imported judgments.
    assignment = models.ForeignKey(Assignment, models.CASCADE, null=True, related_name="screens")
    example = models.ForeignKey(Example, models.SET_NULL, null=True, related_name="+")
    page = models.ForeignKey(DocumentPage, models.CASCADE, null=True, related_name="screens", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.WORK)
    block = models.PositiveIntegerField(default=0)
    # All that a browser knows a screen by: random, so it says nothing of systems or checks.
    token = models.CharField(max_length=32, default=new_secret)
    # Both in the order shown. An example's texts have no candidates; a degraded text has its original's.
    candidate_ids = models.JSONField(default=list)
    texts = models.JSONField(default=list)
    degraded_position = models.PositiveSmallIntegerField(null=True)

    # These three are copied from the screen's current judgment. The key is blank until there is one.
    answer_key = models.CharField(max_length=64, blank=True)
    sequence = models.BigIntegerField(default=0)
    skipped = models.BooleanField(default=False)
    # The first look of a sequential plan that saw its answer.
    look = models.PositiveSmallIntegerField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["annotator", "id"]),
            models.Index(fields=["annotator", "id"], condition=Q(answer_key=""), name="unanswered_screens"),
            models.Index(fields=["listing", "annotator"], name="listings_shown"),
            models.Index(fields=["page"], condition=Q(page__isnull=False), name="screens_on_pages"),
        ]
        constraints = [models.UniqueConstraint("token", name="screen_token_is_unique")]

    def __str__(self) -> str:
        return self.token


# A judgment with a flag or a comment. Few have one, so an index holds just those.
REMARKED = Q(critical__isnull=False) | Q(comment__gt="")


class Judgment(models.Model):
    """An answer as it arrived. Rows are only added: a correction is a new one."""

    screen = models.ForeignKey(Screen, models.CASCADE, related_name="judgments", db_index=False)
    key = models.CharField(max_length=64)
    sequence = models.BigIntegerField(default=0)
    answer = models.JSONField(null=True)
    skip_reason = models.CharField(max_length=30, blank=True)
    comment = models.TextField(blank=True)
    # The positions of the translations that were flagged for a critical error. Null for none.
    critical = models.JSONField(null=True)
    seconds = models.FloatField(null=True)
    # For practice, and for the checks that one screen can decide.
    passed = models.BooleanField(null=True)
    answered_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [models.Index(fields=["screen"], condition=REMARKED, name="remarked_judgments")]
        constraints = [models.UniqueConstraint("screen", "key", name="answer_stored_once")]

    def __str__(self) -> str:
        return self.key


class Mark(models.Model):
    """A number that a judgment comes down to. Analytics sees nothing else."""

    judgment = models.ForeignKey(Judgment, models.CASCADE, related_name="marks")
    criterion = models.CharField(max_length=100)
    # Null for a question about the listing, and for an example's text.
    candidate = models.ForeignKey(Candidate, models.CASCADE, null=True, related_name="+")
    # Where the candidate stood on the screen, from 0.
    position = models.PositiveSmallIntegerField(null=True)
    value = models.FloatField()

    def __str__(self) -> str:
        return f"{self.criterion} {self.value:g}"


class ApprovedEdit(models.Model):
    """The one post-edit of an output that the lead has approved. Read them through `campaigns.edits`."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="approved_edits", db_index=False)
    listing = models.ForeignKey(Listing, models.CASCADE, related_name="+")
    # The digest of the output's text, which can have a candidate in each round.
    output = models.CharField(max_length=64)
    judgment = models.ForeignKey(Judgment, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint("campaign", "listing", "output", name="one_edit_approved")]

    def __str__(self) -> str:
        return self.output
