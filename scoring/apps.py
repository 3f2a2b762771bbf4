from django.apps import AppConfig, apps

from worker.registry import register_footprint, register_job
from worker.retries import register_inputs


class ScoringConfig(AppConfig):
    name = "scoring"

    def ready(self) -> None:
        from worker.results import register_subject

        for model in ("listings.ListingSet", "translation.Run", "scoring.RunScores"):
            register_subject(apps.get_model(model))
        register_job("score_table", "scoring.table_job.table_job", shared=True)
        register_job("learned_scores", "scoring.learned_job.learned_job", paid=True)
        register_footprint("scoring.learned_job.footprint", "learned_scores")

        register_inputs("scoring.learned_job.job_inputs", "learned_scores")
        register_inputs("scoring.reports.report_inputs", "score_table")
