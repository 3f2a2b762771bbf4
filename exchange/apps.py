from django.apps import AppConfig

from worker.kinds import register_chore, register_job
from worker.retries import register_inputs


class ExchangeConfig(AppConfig):
    name = "exchange"

    def ready(self) -> None:
        undo = "exchange.importing.undo"
        register_job("import_listings", "exchange.importing.import_listings", cleanup=undo)
        register_job("import_outputs", "exchange.importing.import_outputs", cleanup=undo)
        register_job("import_pictures", "exchange.importing.import_pictures", cleanup=undo)
        judgments = "exchange.judgments.importing"
        register_job("import_judgments", f"{judgments}.import_judgments", cleanup=f"{judgments}.undo")
        roles = "exchange.corrections.roles"
        register_job("change_roles", f"{roles}.roles_job", cleanup=f"{roles}.finish_or_undo")
        register_job("purge_import", "exchange.judgments.replacement.purge_import", in_turn=True)
        register_chore("exchange.uploads.expire_uploads")

        imports = ["import_listings", "import_outputs", "import_pictures", "import_judgments"]
        register_inputs("exchange.job_inputs.import_inputs", *imports)
        register_inputs("exchange.job_inputs.roles_inputs", "change_roles")
