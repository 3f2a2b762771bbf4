"""An annotator, over HTTP and in a browser."""

from django.test import Client
from playwright.sync_api import expect

from accounts.links import new_secret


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
    page = open_page(annotator.path, **options)
    page.get_by_role("button", name="Start").press("Enter")
    expect(page.locator(".screen")).to_be_visible()
    return page


def finished(page):
    expect(page.get_by_role("heading", name="Thank you!")).to_be_visible()
