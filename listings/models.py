from functools import cached_property

from django.db import models
from django.urls import reverse

from accounts.models import Project
from core.parts import StoredText, packed_markup, unpacked


class Catalogue(models.Model):
    """The sets that one upload made, one for each target language."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="catalogues")
    name = models.CharField(max_length=200)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("translation:catalogue", args=[self.pk])

    @cached_property
    def published_sets(self) -> list["ListingSet"]:
        """In the order of the file's languages."""
        return list(self.sets.filter(published=True).order_by("id"))


class ListingSet(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="sets")
    catalogue = models.ForeignKey(Catalogue, models.SET_NULL, null=True, related_name="sets")
    name = models.CharField(max_length=200)
    source_language = models.CharField(max_length=35, blank=True)
    # Blank for a monolingual set.
    target_language = models.CharField(max_length=35, blank=True)
    # A set is hidden while it is written or deleted, since either takes many transactions.
    published = models.BooleanField(default=False)
    frozen = models.BooleanField(default=False)
    # Its sources were written by a machine, as in back-translation.
    synthetic = models.BooleanField(default=False)
    note = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    listing_count = models.PositiveIntegerField(default=0)
    picture_count = models.PositiveIntegerField(default=0)
    # The number of listings that have a reference.
    reference_count = models.PositiveIntegerField(default=0)
    # Its products or documents, with each listing outside any as one. 0 if it has none, or is from 1.0.0.
    document_count = models.PositiveIntegerField(default=0, db_default=0)
    # The parts that its products have, in order. Empty for titles alone, and for documents' segments.
    parts = models.JSONField(default=list, db_default=[])
    field_names = models.JSONField(default=list)
    # Raised by each correction, which makes results computed from an earlier revision stale.
    revision = models.PositiveIntegerField(default=0, db_default=0)
    # One entry for each time that listings were added: `after` (how many it had before) and `added_at`.
    additions = models.JSONField(default=list, db_default=[])

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("translation:set", args=[self.pk])

    @property
    def document_word(self) -> str:
        return "product" if self.parts else "document"

    @property
    def size(self) -> int:
        """How many of `unit` it has. Samples are counted in these."""
        return self.document_count if self.parts else self.listing_count

    @property
    def unit(self) -> str:
        if self.parts:
            return "product"
        return "segment" if self.document_count else "listing"

    @property
    def whole_word(self) -> str:
        """What counts once, with all its parts or segments."""
        return self.document_word if self.document_count else "listing"

    @property
    def row_word(self) -> str:
        """What one of its listings is."""
        return "part" if self.parts else self.unit

    @property
    def pictured(self) -> int:
        """How many of `unit` have a picture."""
        return self._in_units(self.picture_count, models.Q(picture__isnull=False))

    @property
    def referenced(self) -> int:
        """How many of `unit` have a reference, for any part."""
        return self._in_units(self.reference_count, models.Q(references__0__isnull=False))

    def _in_units(self, rows: int, which: models.Q) -> int:
        if not self.parts or not rows:
            return rows
        if rows == self.listing_count:
            return self.size
        return self.listings.filter(which).order_by().values("document").distinct().count()


class Picture(models.Model):
    """Stored once in a project, under the digest of its content, and never changed."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="pictures")
    digest = models.CharField(max_length=64)
    file = models.FileField(max_length=200)
    thumbnail = models.FileField(max_length=200)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    class Meta:
        constraints = [models.UniqueConstraint("project", "digest", name="picture_stored_once")]

    def __str__(self) -> str:
        return self.digest


class Listing(models.Model):
    """One text: a title, another part of a product, or a segment of a document."""

    listing_set = models.ForeignKey(ListingSet, models.CASCADE, related_name="listings", db_index=False)
    # From 0, without gaps: the line of this listing in line-aligned files.
    position = models.PositiveIntegerField()
    # The id in the user's file.
    key = models.CharField(max_length=300)
    source = models.TextField()
    references = models.JSONField(default=list)
    # Where a description has markup, the two above are its visible text. See `core.parts.StoredText`.
    source_html = models.TextField(blank=True, db_default="")
    # Empty, or one for each reference.
    references_html = models.JSONField(default=list, db_default=[])
    # The product's first picture, in each of its parts.
    picture = models.ForeignKey(Picture, models.PROTECT, null=True, related_name="listings")
    # The file name or address that the user's file gave, so that a missing picture can be added later.
    picture_name = models.TextField(blank=True)
    # A product's parts have its id here, and follow each other in the set.
    document = models.TextField(blank=True)
    part = models.CharField(max_length=200, blank=True, db_default="")
    fields = models.JSONField(default=dict)

    class Meta:
        ordering = ["position"]
        constraints = [
            models.UniqueConstraint("listing_set", "position", name="listing_position_is_unique"),
            models.UniqueConstraint("listing_set", "key", name="listing_key_is_unique"),
        ]

    def __str__(self) -> str:
        return self.key

    @property
    def stored_references(self) -> list[StoredText]:
        return unpacked(self.references, self.references_html)

    @stored_references.setter
    def stored_references(self, texts: list[StoredText]) -> None:
        self.references, self.references_html = [text.visible for text in texts], packed_markup(texts)


class FurtherPicture(models.Model):
    """A product's photographs after the first. They belong to its first part."""

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="further_pictures", db_index=False)
    number = models.PositiveSmallIntegerField()  # from 2
    name = models.TextField(blank=True)  # as `Listing.picture_name`
    picture = models.ForeignKey(Picture, models.PROTECT, null=True, related_name="further_uses")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint("listing", "number", name="further_picture_is_unique")]

    def __str__(self) -> str:
        return self.name


class EditedReference(models.Model):
    """An approved post-edit that became a listing's reference. It lets an erasure find the text again.

    It outlasts the campaign, so it holds plain ids.
    """

    listing = models.ForeignKey(Listing, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)  # of the reference
    # Who wrote it. Both are null for an output that was accepted unchanged.
    annotator_id = models.BigIntegerField(null=True, db_index=True)
    person_id = models.BigIntegerField(null=True, db_index=True)
    systems = models.JSONField(default=list)  # the names of the runs whose output it began as

    def __str__(self) -> str:
        return self.digest
