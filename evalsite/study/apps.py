from django.apps import AppConfig

from worker.kinds import register_chore, register_job
from worker.retries import register_inputs


class StudyConfig(AppConfig):
    name = "evalsite.study"
    label = "study"

    def ready(self) -> None:
        cleanup = "translation.training.new_sets.discard_sets"
        register_job("write_catalogue", "evalsite.study.catalogue.catalogue_job", cleanup=cleanup)
        register_chore("evalsite.study.running.advance_all")

        register_inputs("evalsite.study.access.job_inputs", "write_catalogue")
