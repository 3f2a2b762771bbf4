from django.apps import AppConfig

from worker.registry import register_footprint, register_job
from worker.retries import register_inputs


class ServicesConfig(AppConfig):
    name = "services"

    def ready(self) -> None:
        # Two kinds, so that a trial does not wait for a catalogue.
        for kind in ("use_translator", "try_translator"):
            function = "services.translate_job.translation_job"
            register_job(kind, function, cleanup="services.translate_job.clean_up", paid=True)
            register_inputs("services.translate_job.job_inputs", kind)
            register_footprint("services.translate_job.footprint", kind)
