from pathlib import Path

from django.conf import settings
from django.core.files.base import ContentFile

from exchange.models import Upload
from tests import make
from tests.exchange.formats.samples import as_csv, as_zip
from tests.jobs import run_queued

TRICKY = '<NEW> 13.3" & <b>'
ROWS = [
    ["SKU", "Title", "Anna 2", "items", "Picture"],
    ["007", TRICKY, '<NEU> 13,3" & <b>', "<neu> 13,3 Zoll", "a.png"],
    ["008", "=1+1 offer on chairs", "=1+1 Angebot Stühle", "Stühle im Angebot", "b.png"],
    ["009", "Oak dining table", "Esstisch aus Eiche", "Eiche Essen Tisch", "c.png"],
]
TABLE = as_csv(ROWS)
PICTURES = as_zip(
    {"shop/A.PNG": make.png(), "shop/b.png": make.png((0, 90, 0)), "shop/c.png": make.png((0, 0, 90))}
)


def files(contents):
    return [ContentFile(c.encode() if isinstance(c, str) else c, name) for name, c in contents.items()]


def send(client, url, contents):
    response = client.post(url, {"files": files(contents)})
    assert response.status_code == 302
    return Upload.objects.first()


def upload_listings(client, project, contents):
    return send(client, f"/projects/{project.pk}/uploads/", contents)


def confirm(client, upload, **form):
    """Press Import, and wait for the job."""
    client.post(upload.get_absolute_url(), {"confirm": "", **form})
    run_queued()
    upload.refresh_from_db()
    return upload.listing_set


def outputs_of(listing_set):
    runs = listing_set.runs.filter(published=True)
    return {run.name: [output.text for output in run.outputs.order_by("listing")] for run in runs}


def stored_files():
    return sorted(path.parent.name for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file())
