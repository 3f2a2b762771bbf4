from django.apps import AppConfig

from worker.registry import register_job


class ListingsConfig(AppConfig):
    name = "listings"

    def ready(self) -> None:
        register_job("purge_set", "listings.sets.purge_job", in_turn=True)
