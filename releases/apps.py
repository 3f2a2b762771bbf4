from django.apps import AppConfig

from people.mail.registry import register_writer
from worker.registry import register_chore, register_job
from worker.retries import register_inputs


class ReleasesConfig(AppConfig):
    name = "releases"

    def ready(self) -> None:
        from people.models import Mail

        register_job("advance_release", "releases.scheduler.advance_job", shared=True, bulk=True)
        register_chore("releases.scheduler.advance_all")
        register_inputs("releases.access.job_inputs", "advance_release")
        register_writer("releases.letters.letter_for", Mail.Kind.FINISHED, Mail.Kind.STUCK)
