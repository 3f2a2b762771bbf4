"""Fixtures that drive Chromium against the site."""

import os
import shutil

import pytest

from tests import make
from tests.paths import ROOT

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 844}
# What a window of 1366 by 768 leaves to the page, below the browser's own bars.
LAPTOP = {"width": 1366, "height": 657}


@pytest.fixture(scope="session")
def chromium():
    # The headless shell is the same engine without the browser's own windows, which cost most of the CPU.
    found = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    path = os.environ.get("EVALSITE_TEST_CHROMIUM") or found
    if not path:
        pytest.skip("no Chromium: install it, or set EVALSITE_TEST_CHROMIUM to its path")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=20_000)

    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright's event loop runs in the test's thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        # A name other than localhost gives a page that is not a secure context, as on a LAN.
        browser = playwright.chromium.launch(
            executable_path=path, args=["--host-resolver-rules=MAP lan.test 127.0.0.1", "--disable-gpu"]
        )
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium, live_server):
    """`open_page(path, user=None, phone=False)` gives a page in a browser of its own.

    A script error or a breach of the content security policy fails the test.
    """
    contexts, faults = [], []

    def watch(page):
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))

    def open_one(path, user=None, phone=False, **options):
        context = chromium.new_context(
            base_url=live_server.url, viewport=PHONE if phone else DESKTOP, has_touch=phone, **options
        )
        context.on("page", watch)
        contexts.append(context)
        if user:
            session = make.browser_of(user).cookies["sessionid"].value
            context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        page = context.new_page()
        page.goto(path)
        return page

    yield open_one
    for context in contexts:
        context.close()
    assert faults == []


def fits_its_width(page):
    return page.evaluate("document.documentElement.scrollWidth <= window.innerWidth")


def accessibility_faults(page):
    """What axe-core finds on the page as it stands."""
    script = ROOT / "node_modules" / "axe-core" / "axe.min.js"
    if not script.exists():
        pytest.skip("no axe-core: run npm install")
    if not page.evaluate("'axe' in window"):
        page.evaluate(script.read_text("utf-8"))
    # What is being replaced is dimmed, and then fades in again.
    page.locator(".htmx-request #preview").wait_for(state="detached")
    fading = "document.getAnimations().filter((one) => one instanceof CSSTransition)"
    page.evaluate(f"Promise.allSettled({fading}.map((one) => one.finished)).then(() => null)")
    found = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [(fault["id"], [node["html"][:150] for node in fault["nodes"]]) for fault in found]


def faults_of(page):
    """By day on a laptop, and by night on a phone."""
    for scheme, size in {"light": DESKTOP, "dark": PHONE}.items():
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size(size)
        yield from ((scheme, *fault) for fault in accessibility_faults(page))
        if not fits_its_width(page):
            yield scheme, "too wide"
