"""Unlike the other kinds of upload, judgments are for every member of a project."""

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from accounts.access import Visitor, projects_of
from accounts.models import Project
from exchange.models import Upload


def uploads_of(project: Project) -> QuerySet[Upload]:
    return _visible().filter(project=project)


def access_upload(user: Visitor, number: int) -> Upload:
    numbered = Q(former_id=number) | Q(former_id=None, pk=number)
    return get_object_or_404(_visible(), numbered, project__in=projects_of(user))


def _visible() -> QuerySet[Upload]:
    alive = Q(imported=False) | Q(campaign__published=True)
    found = Upload.objects.filter(alive, kind=Upload.Kind.JUDGMENTS)
    return found.select_related("job", "project").prefetch_related("files")
