from django.apps import AppConfig

from worker.kinds import register_chore, register_job


class JudgmentsConfig(AppConfig):
    name = "exchange.judgments"
    label = "judgments"

    def ready(self) -> None:
        module = "exchange.judgments.importing"
        register_job("import_judgments", f"{module}.import_judgments", cleanup=f"{module}.undo")
        register_chore("exchange.judgments.uploads.expire_uploads")
