"""Release 1.0.0 did not record who made an invitation, and ended nothing with a role. Its log tells both."""

from datetime import datetime
from typing import Any

from django.db import migrations
from django.db.models import Q


def lost_role(name: str, project: Any, since: datetime) -> bool:
    removed = Q(action="removed", subject=f"member {name}")
    made_lead = Q(action="changed", subject=f"the role of {name} to lead")
    return project.log.filter(removed | made_lead, created_at__gt=since).exists()


def name_makers(apps: Any, editor: object) -> None:
    users = apps.get_model("accounts", "User").objects
    for invitation in apps.get_model("accounts", "Invitation").objects.exclude(project=None):
        project, made_at = invitation.project, invitation.created_at
        # The entry was written just before the invitation.
        entries = project.log.filter(action="invited", subject=f"a new {invitation.role}")
        entry = entries.filter(created_at__lte=made_at).order_by("created_at").last()
        maker = entry and users.filter(username=entry.actor).first()
        if maker and (maker.is_superuser or not lost_role(maker.username, project, made_at)):
            invitation.created_by = maker
            invitation.save()
        else:
            invitation.delete()


def shut_tokens_out(apps: Any, editor: object) -> None:
    log = apps.get_model("accounts", "LogEntry").objects
    for token in apps.get_model("accounts", "ApiToken").objects.filter(user__is_superuser=False):
        removals = log.filter(
            action="removed", subject=f"member {token.user.username}", created_at__gt=token.created_at
        )
        if not removals.exists():
            continue
        if token.user.memberships.exists():
            token.lost_projects.add(*removals.values_list("project", flat=True))
        else:
            token.delete()


class Migration(migrations.Migration):
    dependencies = [("accounts", "0002_invitation_makers_and_lost_projects")]

    operations = [migrations.RunPython(name_makers), migrations.RunPython(shut_tokens_out)]
