from django.apps import AppConfig

from worker.registry import register_job


class CampaignsConfig(AppConfig):
    name = "campaigns"

    def ready(self) -> None:
        register_job("purge_campaign", "campaigns.lifecycle.purge_job", in_turn=True)
        prepare = "campaigns.assignment.preparation.prepare_job"
        register_job("prepare_campaign", prepare, shared=True, bulk=True)
