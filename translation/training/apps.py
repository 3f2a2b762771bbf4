from django.apps import AppConfig

from worker.kinds import register_job
from worker.retries import register_inputs


class TrainingConfig(AppConfig):
    name = "translation.training"
    label = "training"

    def ready(self) -> None:
        here, discard_sets = self.name, f"{self.name}.new_sets.discard_sets"
        # These four go to the queue that their model's engine names.
        register_job("train_model", f"{here}.learning.training_job")
        register_job(
            "translate_set", f"{here}.translating.translation_job", cleanup=f"{here}.translating.discard_run"
        )
        register_job("back_translate", f"{here}.back_translation.back_translation_job", cleanup=discard_sets)
        register_job("check_pictures", f"{here}.picture_check.picture_check_job")

        register_job("split_set", f"{here}.splitting.split_job", cleanup=discard_sets)
        register_job("try_title", f"{here}.trials.trial_job")
        register_job("study_corpora", f"{here}.corpus_study.corpus_study_job")
        register_job("read_model", f"{here}.transfer.reading_job")
        register_job("export_arpa", f"{here}.transfer.arpa_job")
        register_job("purge_model", f"{here}.lifecycle.purge_job", in_turn=True)

        on_models = ["train_model", "translate_set", "back_translate", "check_pictures", "try_title"]
        others = ["split_set", "study_corpora", "read_model", "export_arpa"]
        register_inputs(f"{here}.access.job_inputs", *on_models, *others)
