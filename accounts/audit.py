from accounts.models import LogEntry, Project, User


def record(
    user: User | None, project: Project, action: str, subject: str, annotator_number: int | None = None
) -> None:
    """Log an action: `record(user, project, "closed", "campaign Spring")`. No user means the site itself."""
    actor = user.username if user else "Evalsite"
    LogEntry.objects.create(
        project=project, actor=actor, action=action, subject=subject, annotator_number=annotator_number
    )
