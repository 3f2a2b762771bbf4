from django.apps import AppConfig

from worker.registry import register_chore, register_job
from worker.retries import register_inputs


class PlanningConfig(AppConfig):
    name = "analytics.planning"

    def ready(self) -> None:
        register_job("take_looks", "analytics.planning.looks.take_looks", bulk=True)
        register_chore("analytics.planning.looks.queue_due_looks", urgent=True)

        register_inputs("campaigns.access.job_inputs", "take_looks")
