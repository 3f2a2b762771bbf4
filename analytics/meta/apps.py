from django.apps import AppConfig

from worker.kinds import register_job


class MetaConfig(AppConfig):
    name = "analytics.meta"
    label = "meta"

    def ready(self) -> None:
        register_job("meta_evaluation", "analytics.meta.evaluating.evaluation_job", shared=True)
