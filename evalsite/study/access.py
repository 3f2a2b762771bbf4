from django.db.models import QuerySet

from accounts.access import Visitor, access_owned
from accounts.models import Project
from evalsite.study.models import Study


def studies_of(project: Project) -> QuerySet[Study]:
    return project.studies.all()


def access_study(user: Visitor, study_id: int, *, admin: bool = False) -> Study:
    return access_owned(user, Study.objects.all(), study_id, admin=admin)
