from accounts.models import LogEntry, Project, User


def record(user: User | None, project: Project, action: str, subject: str) -> None:
    """Log an action: `record(user, project, "closed", "campaign Spring")`. No user means the site itself."""
    LogEntry.objects.create(
        project=project, actor=user.username if user else "Evalsite", action=action, subject=subject
    )
