from django.apps import AppConfig

from worker.registry import register_job
from worker.retries import register_inputs


class TrainingConfig(AppConfig):
    name = "training"

    def ready(self) -> None:
        discard = "translation.hidden.discard"
        # These four go to the queue that their model's engine names.
        register_job("train_model", "training.train_job.training_job")
        register_job("translate_set", "training.translate_job.translation_job", cleanup=discard)
        register_job(
            "back_translate", "training.experiments.back_translation.back_translation_job", cleanup=discard
        )
        register_job("check_pictures", "training.experiments.picture_check.picture_check_job")

        register_job("split_set", "training.split_job.split_job", cleanup=discard, bulk=True)
        register_job("try_title", "training.experiments.trials.trial_job")
        register_job("study_corpora", "training.experiments.corpus_comparison.corpus_study_job")
        register_job("read_model", "training.archives.reading_job")
        register_job("export_arpa", "training.archives.arpa_job")
        register_job("purge_model", "training.lifecycle.purge_job", in_turn=True)

        on_models = ["train_model", "translate_set", "back_translate", "check_pictures", "try_title"]
        others = ["split_set", "study_corpora", "read_model", "export_arpa"]
        register_inputs("training.access.job_inputs", *on_models, *others)
