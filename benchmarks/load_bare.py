"""The load benchmark's yardstick: Django without middleware, and an endpoint of four queries.

It serves the database of its environment, on the port given.
"""

import json
import sys

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.db import transaction
from django.db.models import F
from django.http import JsonResponse
from django.urls import path
from waitress import serve

from evalsite.environment import start_django

start_django()

from campaigns.models import Annotator, Judgment, Screen  # noqa: E402


@transaction.atomic
def answer(request, secret):
    body = json.loads(request.body)
    annotator = Annotator.objects.get(secret=secret)
    screen = Screen.objects.get(token=body["screen"])
    Judgment.objects.create(screen=screen, key=body["key"], answer=body["answer"])
    Annotator.objects.filter(pk=annotator.pk).update(judgment_count=F("judgment_count") + 1)
    return JsonResponse({"stored": True})


urlpatterns = [path("a/<secret>/answers/", answer)]

if __name__ == "__main__":
    settings.MIDDLEWARE, settings.ROOT_URLCONF = [], __name__
    serve(get_wsgi_application(), host="127.0.0.1", port=int(sys.argv[1]), threads=4)
