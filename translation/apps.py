from django.apps import AppConfig

from worker.registry import register_job


class TranslationConfig(AppConfig):
    name = "translation"

    def ready(self) -> None:
        register_job("purge_run", "translation.runs.purge_job", in_turn=True)
