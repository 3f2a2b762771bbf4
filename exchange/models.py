from django.db import models
from django.urls import reverse

from accounts.models import Project, User
from campaigns.models import Campaign
from listings.models import Catalogue, ListingSet
from worker.models import Job

# A key of `Upload.choices`.
FOR_PROGRAMME = "for_programme"


class Upload(models.Model):
    """Files on their way in. They are kept until they are imported, discarded or expired.

    Imported judgments keep their files for as long as their campaign, so that they can be read again.
    """

    class Kind(models.TextChoices):
        LISTINGS = "listings"
        OUTPUTS = "outputs"
        PICTURES = "pictures"
        JUDGMENTS = "judgments"

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    kind = models.CharField(max_length=10, choices=Kind)
    # The set that the files are for, or the one that the listings became. Deleting it
    # leaves the upload to `expire_uploads`, which also removes the files.
    listing_set = models.ForeignKey(ListingSet, models.SET_NULL, null=True, related_name="uploads")
    # Likewise, where the files are for all the languages of a catalogue, or became one.
    catalogue = models.ForeignKey(Catalogue, models.SET_NULL, null=True, related_name="uploads")
    # The campaign that judgments became or, until they are imported, the one that they are to replace.
    campaign = models.ForeignKey(Campaign, models.SET_NULL, null=True, related_name="uploads")
    # Release 1.0.0 numbered uploads of judgments apart, and its addresses and jobs hold those numbers.
    former_id = models.PositiveBigIntegerField(null=True)
    # For the new set or campaign.
    name = models.CharField(max_length=200, blank=True)
    # Read and written by exchange.choices, or for judgments by exchange.judgments.choices.
    choices = models.JSONField(default=dict)
    fetch_pictures = models.BooleanField(default=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    imported = models.BooleanField(default=False)
    # What the import found: objects with a row and a message.
    problems = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        if self.kind == Upload.Kind.LISTINGS:
            return self.name or str(self.files.order_by("holds_pictures", "id").first() or "listings")
        if self.kind == Upload.Kind.JUDGMENTS:
            return f"the judgments of {self.name}"
        return f"{self.kind} for {self.listing_set or self.catalogue}"

    def get_absolute_url(self) -> str:
        route = "judgments:preview" if self.kind == Upload.Kind.JUDGMENTS else "exchange:preview"
        return reverse(route, args=[self.number])

    @property
    def number(self) -> int:
        """The id by which users and jobs know it."""
        return self.former_id or self.pk

    @property
    def sets(self) -> list[ListingSet]:
        """All that the files are for, or became."""
        if self.catalogue:
            return self.catalogue.published_sets
        return [self.listing_set] if self.listing_set else []

    @property
    def set_ids(self) -> list[int]:
        return [one.pk for one in self.sets]

    @property
    def adds_listings(self) -> bool:
        """Whether it holds further listings, not yet imported, for an existing set."""
        return self.kind == Upload.Kind.LISTINGS and self.listing_set_id is not None and not self.imported

    @property
    def next_url(self) -> str:
        """Where its user goes on once it is confirmed: to the draft of a release that it began, if any."""
        return self.release.get_absolute_url() if hasattr(self, "release") else ""

    @property
    def programme_url(self) -> str:
        """Back to the form of a new programme, if it was begun there and has made a set."""
        if FOR_PROGRAMME not in self.choices or not (sets := self.sets):
            return ""
        return f"{reverse('releases:new_programme', args=[self.project_id])}?set={sets[0].pk}"

    @property
    def state(self) -> str:
        if self.imported:
            return "imported"
        return "importing" if self.job and self.job.is_live else "waiting"


class UploadFile(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    # As the user knows it, with the folders that a dropped picture was in.
    name = models.CharField(max_length=500)
    file = models.FileField(max_length=200)
    size = models.PositiveBigIntegerField()
    holds_pictures = models.BooleanField()

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("upload", "name", name="upload_file_name_is_unique")]

    def __str__(self) -> str:
        return self.name
