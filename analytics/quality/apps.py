from django.apps import AppConfig

from worker.kinds import register_job


class QualityConfig(AppConfig):
    name = "analytics.quality"

    def ready(self) -> None:
        register_job("assess_annotators", "analytics.quality.assessing.assess_job")
