from django.db.models import Q, QuerySet

from accounts.access import Visitor, access_owned
from accounts.models import Project
from exchange.models import Upload


def uploads_of(project: Project) -> QuerySet[Upload]:
    return _visible().filter(project=project)


def access_upload(user: Visitor, upload_id: int) -> Upload:
    return access_owned(user, _visible(), upload_id, admin=True)


def _visible() -> QuerySet[Upload]:
    alive = Q(kind=Upload.Kind.LISTINGS, imported=False) | Q(listing_set__published=True)
    return Upload.objects.filter(alive).select_related("job", "listing_set")
