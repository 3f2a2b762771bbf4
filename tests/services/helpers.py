from django.utils import timezone

from accounts.models import User
from services.connections import save_connection
from services.models import Connection, Translator
from services.translations import start_translations
from services.translators import save_translator
from tests.jobs import run_queued
from tests.loopback_services import KEY
from worker.models import Job


def site_admin():
    return User.objects.filter(is_superuser=True).first() or User.objects.create_superuser("root")


def connect(project, service, key=KEY, **values):
    new = Connection(project=project, kind=service.kind)
    return save_connection(site_admin(), new, address=service.address, key=key, allow_private=True, **values)


def translator_of(project, service, concurrency=1, **options):
    connection = connect(project, service, concurrency=concurrency)
    model = "model" if connection.description.chat else ""
    new = Translator(project=project, kind=service.kind, connection=connection, model=model, options=options)
    return save_translator(None, new)


def translated(translator, listing_set, **options):
    [translation] = start_translations(None, translator, [listing_set], **options)
    return worked_on(translation)


def worked_on(translation):
    run_queued()
    return type(translation).objects.get(pk=translation.pk)


def time_passes():
    Job.objects.exclude(not_before=None).update(not_before=timezone.now())


def outputs_of(run):
    return [
        html or text for text, html in run.outputs.order_by("listing__position").values_list("text", "html")
    ]
