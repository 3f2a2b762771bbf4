from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse
from django.utils import timezone


class User(AbstractUser):
    """A viewer, a lead or an admin. A superuser runs the site, and is an admin of every project."""

    # Not stored: the token by which the API knows this caller.
    token: "ApiToken | None" = None


class Role(models.TextChoices):
    """Each may do all that those before it may."""

    VIEWER = "viewer"
    LEAD = "lead"
    ADMIN = "admin"


class Project(models.Model):
    name = models.CharField(max_length=100)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["name", "id"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint("project", "user", name="one_role_in_a_project")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"


class Invitation(models.Model):
    """A one-use link into a project or, without a project, to the site's first account."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="invitations")
    # It works only while this person is an admin of the project.
    created_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")
    role = models.CharField(max_length=10, choices=Role)
    # Where it was sent, if by e-mail.
    address = models.EmailField(blank=True, db_default="")
    digest = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"invitation for a {self.role}"

    @property
    def expired(self) -> bool:
        return self.expires_at <= timezone.now()


class Identity(models.Model):
    """Who a user is to a sign-on service."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=500)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [models.UniqueConstraint("issuer", "subject", name="identity_has_one_account")]

    def __str__(self) -> str:
        return self.subject


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    # Projects that the token's user was removed from. It stays shut out, even if they are invited back.
    lost_projects = models.ManyToManyField(Project, related_name="lost_tokens")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name


class LogEntry(models.Model):
    """Who did what. It holds names, not keys, so that it outlives what it speaks of."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="log")
    actor = models.CharField(max_length=150)
    action = models.CharField(max_length=30)
    subject = models.TextField()
    # Whom it is about, so that erasing their data finds the entry.
    annotator_number = models.BigIntegerField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.actor} {self.action} {self.subject}"


class Submission(models.Model):
    """A form that is being carried out or, for some seconds, the reply that it got."""

    fingerprint = models.CharField(max_length=64, primary_key=True)
    # Null until there is a reply.
    status = models.PositiveSmallIntegerField(null=True)
    headers = models.JSONField(default=dict)
    cookies = models.JSONField(default=dict)
    body = models.BinaryField(default=b"")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.fingerprint
