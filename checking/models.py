from django.db import models

from accounts.models import Project
from listings.models import Listing, ListingSet
from translation.checks.glossary import Entry
from translation.checks.messages import Message
from translation.models import Run
from worker.models import Job


class GlossaryVersion(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, related_name="glossary_version")
    # Drawn anew at each change, so that whatever was made from the glossary is made again.
    token = models.CharField(max_length=32)

    def __str__(self) -> str:
        return self.token


class GlossaryUpload(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="glossary_uploads")
    name = models.TextField()
    # Its entries count only while this is true: not during its preview, nor once it is taken back.
    in_use = models.BooleanField(default=False)
    # False while its entries are written or deleted.
    published = models.BooleanField(default=False)
    notes = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name


class GlossaryEntry(models.Model):
    """A stored `Entry`."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="glossary_entries")
    # Null once someone has typed or changed it.
    upload = models.ForeignKey(GlossaryUpload, models.CASCADE, null=True, related_name="entries")
    term = models.CharField(max_length=200, blank=True)
    translations = models.JSONField(default=list)
    do_not_translate = models.BooleanField(default=False)
    forbidden = models.JSONField(default=list)
    note = models.TextField(blank=True)
    source_language = models.CharField(max_length=35, blank=True)
    target_language = models.CharField(max_length=35, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.term or ", ".join(self.forbidden)

    @property
    def entry(self) -> Entry:
        values = {name: getattr(self, name) for name in Entry._fields}
        return Entry(**values)._replace(
            translations=tuple(self.translations), forbidden=tuple(self.forbidden)
        )


class CheckSettings(models.Model):
    listing_set = models.OneToOneField(ListingSet, models.CASCADE, related_name="+")
    # As in `translation.checks.RunContext`.
    length_limit = models.PositiveIntegerField(null=True, blank=True)
    off = models.JSONField(default=list, blank=True)
    baseline = models.ForeignKey(Run, models.SET_NULL, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return f"checks of {self.listing_set}"


class RunCheck(models.Model):
    """The last time that a run was checked."""

    run = models.OneToOneField(Run, models.CASCADE, related_name="last_check")
    # A digest of all that its findings depend on. Blank while they are being written.
    basis = models.CharField(max_length=64, blank=True)
    output_count = models.PositiveIntegerField(default=0)
    # The number of findings of each check that applied.
    counts = models.JSONField(default=dict)
    # The fields of `checking.invented_words.InventedWords`.
    invented_words = models.JSONField(default=dict)
    # The latest job, and the basis for which it was queued.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    job_basis = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"check of {self.run}"


class StoredFinding(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="findings", db_index=False)
    listing = models.ForeignKey(Listing, models.CASCADE, related_name="+")
    kind = models.CharField(max_length=30)  # the check's name
    wording = models.JSONField()
    source_spans = models.JSONField()
    output_spans = models.JSONField()
    # Two runs' findings on a listing have the same subject if they are about the same thing.
    subject = models.CharField(max_length=16)

    class Meta:
        indexes = [models.Index(fields=["run", "listing", "subject", "kind"], name="findings_of_run")]

    def __str__(self) -> str:
        return self.message

    @property
    def message(self) -> str:
        return Message(*self.wording).text()
