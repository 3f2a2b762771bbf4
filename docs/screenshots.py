"""Takes the manual's screenshots from the demo, on a scratch site. It needs Chromium and the test extra."""

import io
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

FOLDER = Path(__file__).parent / "pictures"


def shot(page: Page, width: int, height: int) -> Image.Image:
    page.set_viewport_size({"width": width, "height": height})
    page.wait_for_function(
        "() => [...document.images].every((image) => image.complete || image.loading == 'lazy')"
    )
    page.wait_for_timeout(1500)
    return Image.open(io.BytesIO(page.screenshot())).convert("RGB")


def save(picture: Image.Image, name: str) -> None:
    picture.quantize(256, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE).save(
        FOLDER / name, optimize=True
    )


def take(page: Page, first_link: str) -> None:
    page.goto(first_link)
    page.get_by_label("Username").fill("lead")
    for field in page.get_by_label("Password").all():
        field.fill("only for screenshots")
    page.get_by_role("button", name="Create account").click()
    page.get_by_role("button", name="Open the demo").click()
    page.get_by_role("link", name="Read a verdict").click(timeout=120_000)
    results = shot(page, 1100, 680)
    save(results, "results.png")

    page.go_back()
    page.get_by_role("link", name="Try annotating", exact=True).click()
    save(shot(page, 1100, 760), "campaign.png")
    page.goto(page.locator(".annotator .copy input").first.input_value())
    page.get_by_role("button", name="Start").click()
    page.locator(".screen").wait_for()
    phone = shot(page, 390, results.height)
    both = Image.new("RGB", (phone.width + results.width + 12, results.height), "#c9cfd9")
    both.paste(phone)
    both.paste(results, (phone.width + 12, 0))
    save(both, "overview.png")


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory() as data, sync_playwright() as playwright:
        command = [sys.executable, "-m", "evalsite", "serve", "--port", str(port)]
        server = subprocess.Popen(
            command, env=os.environ | {"EVALSITE_DATA_DIR": data}, stdout=subprocess.PIPE, text=True
        )
        try:
            first_link = next(
                found[0] for line in server.stdout if (found := re.search(r"\S+/join/\S+", line))
            )
            chromium = shutil.which("chromium-headless-shell") or shutil.which("chromium")
            take(playwright.chromium.launch(executable_path=chromium).new_page(), first_link)
        finally:
            server.terminate()
            server.wait()


if __name__ == "__main__":
    main()
