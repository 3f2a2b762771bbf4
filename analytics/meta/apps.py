from django.apps import AppConfig

from worker.registry import register_job
from worker.retries import register_inputs


class MetaConfig(AppConfig):
    name = "analytics.meta"
    label = "meta"

    def ready(self) -> None:
        register_job("meta_evaluation", "analytics.meta.job.evaluation_job", shared=True)
        register_inputs("analytics.meta.job.job_inputs", "meta_evaluation")
