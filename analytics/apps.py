from django.apps import AppConfig, apps

from worker.registry import register_job


class AnalyticsConfig(AppConfig):
    name = "analytics"

    def ready(self) -> None:
        from worker.results import register_subject

        register_subject(apps.get_model("campaigns.Campaign"))
        register_job("results", "analytics.stored_results.compute_job", shared=True)
