from django.apps import AppConfig, apps
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate, pre_migrate

from evalsite.postgresql import start_session
from evalsite.sequences import SequenceKeeper
from worker.registry import register_job


class EvalsiteConfig(AppConfig):
    name = "evalsite"

    def ready(self) -> None:
        register_job("demo", "evalsite.demo.project.demo_job", bulk=True)
        connection_created.connect(start_session)
        # These signals come once for each app that has models, and once is enough.
        keeper, sender = SequenceKeeper(), apps.get_app_config("accounts")
        pre_migrate.connect(keeper.before_migrating, sender, weak=False)
        post_migrate.connect(keeper.after_migrating, sender, weak=False)
