from django.db.models import QuerySet

from accounts.access import Visitor, access_owned
from accounts.models import Project
from exchange.judgments.models import JudgmentUpload


def uploads_of(project: Project) -> QuerySet[JudgmentUpload]:
    return project.judgment_uploads.select_related("job")


def access_upload(user: Visitor, upload_id: int) -> JudgmentUpload:
    return access_owned(user, JudgmentUpload.objects.select_related("job"), upload_id)
