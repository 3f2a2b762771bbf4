from django import template

from worker.access import may_control
from worker.models import Job, Queue

register = template.Library()
register.filter("controls", may_control)


@register.filter
def waits_for(job: Job) -> str:
    """Long jobs take turns. Only one of the same project is named."""
    if job.queue == Queue.SHORT:
        return ""
    running = Job.objects.filter(state=Job.State.RUNNING, queue=job.queue).exclude(pk=job.pk)
    if own := running.filter(project=job.project_id).values_list("label", flat=True).first():
        return f"Waiting its turn. “{own}” runs now."
    return "Waiting its turn. A job of another project runs now." if running.exists() else ""
