from django.apps import AppConfig

from worker.kinds import register_job


class AnalyticsConfig(AppConfig):
    name = "analytics"

    def ready(self) -> None:
        register_job("results", "analytics.stored.compute_job", shared=True)
