"""An annotator, over HTTP and in a browser."""

from django.test import Client
from playwright.sync_api import expect

from accounts.links import new_secret
from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import open_campaign
from campaigns.models import Judgment
from campaigns.team.annotators import add_annotators
from tests import make


class Visit:
    """What the page's script does, by hand."""

    def __init__(self, annotator, start=True, **headers):
        self.path, self.client = annotator.path, Client(enforce_csrf_checks=True, headers=headers)
        if start:
            assert self.client.post(self.path).status_code == 302

    def post(self, where, body):
        return self.client.post(f"{self.path}{where}/", body, content_type="application/json")

    def work(self, **wishes):
        return self.post("screens", wishes).json()

    def answer(self, screen, answer=None, sequence=1, **more):
        body = {"screen": screen["token"], "key": new_secret(), "sequence": sequence, "answer": answer}
        return self.post("answers", body | more)


def texts_of(screen):
    return ["".join(text for text, _ in pieces) for pieces in screen["texts"]]


def begin(open_page, annotator, **options):
    """The first screen. Start is pressed without the browser, which spares it a page."""
    Visit(annotator)
    page = open_page(annotator.path, **options)
    expect(page.locator(".screen")).to_be_visible()
    return page


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def answers():
    return list(Judgment.objects.order_by("id").values_list("answer", flat=True))


def with_texts(project, tasks, source, outputs, target="de"):
    listing_set = make.listing_set(project, [source], target=target)
    runs = [make.run(listing_set, f"S{number}", [text]) for number, text in enumerate(outputs)]
    campaign = create_campaign(listing_set, runs, tasks)
    open_campaign(None, campaign)
    return add_annotators(campaign, 1)[0]


def finished(page):
    expect(page.get_by_role("heading", name="Thank you!")).to_be_visible()
