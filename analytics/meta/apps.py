from django.apps import AppConfig

from worker.registry import register_job


class MetaConfig(AppConfig):
    name = "analytics.meta"
    label = "meta"

    def ready(self) -> None:
        register_job("meta_evaluation", "analytics.meta.job.evaluation_job", shared=True)
