from django.apps import AppConfig

from worker.kinds import register_job


class EvalsiteConfig(AppConfig):
    name = "evalsite"

    def ready(self) -> None:
        register_job("demo", "evalsite.demo.building.demo_job")
