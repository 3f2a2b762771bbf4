from django.apps import AppConfig

from worker.registry import register_chore, register_footprint, register_job
from worker.retries import register_inputs


class ExchangeConfig(AppConfig):
    name = "exchange"

    def ready(self) -> None:
        undo = "exchange.import_jobs.undo"
        register_job("import_listings", "exchange.import_jobs.import_listings", cleanup=undo, bulk=True)
        register_job("import_outputs", "exchange.import_jobs.import_outputs", cleanup=undo, bulk=True)
        register_job("import_pictures", "exchange.import_jobs.import_pictures", cleanup=undo, bulk=True)
        register_job(
            "import_judgments",
            "exchange.judgments.import_job.import_judgments",
            cleanup="exchange.judgments.import_job.undo",
            bulk=True,
        )
        register_job(
            "change_roles",
            "exchange.corrections.roles.roles_job",
            cleanup="exchange.corrections.roles.finish_or_undo",
            bulk=True,
        )
        register_job("purge_import", "exchange.judgments.replacement.purge_import", in_turn=True)
        register_chore("exchange.uploads.expire_uploads")

        imports = ["import_listings", "import_outputs", "import_pictures", "import_judgments"]
        register_inputs("exchange.job_inputs.import_inputs", *imports)
        register_inputs("exchange.job_inputs.roles_inputs", "change_roles")
        register_footprint("exchange.footprints.import_footprint", *imports)
        register_footprint("exchange.footprints.roles_footprint", "change_roles")
