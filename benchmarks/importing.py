"""Imports into SQLite, each in a process of its own, which is timed from its start to its end."""

import argparse
import csv
import gzip
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from itertools import chain, cycle, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from django.conf import settings
from django.core.files import File
from PIL import Image, ImageChops

from benchmarks import DATA
from benchmarks.reporting import report
from evalsite.site import open_site
from tests.exchange.formats import shop_exports

ABO = DATA / "listings/abo-en"
SYSTEMS = ("Moses", "Marian", "DeepL")


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def write_listings(path: Path, count: int) -> Path:
    """Real titles, each with an id, a picture's name, a field, a reference and two systems' outputs."""
    with gzip.open(ABO / "curated.csv.gz", "rt", newline="") as real, path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["sku", "title", "reference", "Moses", "Marian", "image", "category"])
        for number, row in enumerate(islice(cycle(csv.DictReader(real)), count)):
            title = f"{row['name']} {number}"
            german = [f"{title} für Damen", f"{title} für Frauen", f"Größe {title}"]
            writer.writerow([f"{number:08}", title, *german, row["image_name"], row["product_type"]])
    return path


def write_catalogue(path: Path, count: int, systems: Sequence[str] = SYSTEMS, called: str = "") -> Path:
    """Titles and short HTML descriptions in six languages, by these systems. The first may be renamed."""
    rows = shop_exports.wide(count, shop_exports.LANGUAGES, systems, shop_exports.PARTS[:2])
    header = [name.replace(systems[0], called or systems[0]) for name in next(rows)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(chain([header], rows))
    return path


def write_photographs(folder: Path, count: int) -> Path:
    """Product pictures enlarged to 12 megapixels, with a sensor's noise, stored sideways as phones do."""
    folder.mkdir()
    exif = Image.Exif()
    exif[0x0112] = 6
    noise = Image.effect_noise((4000, 3000), 6).convert("RGB")
    for number, path in enumerate(sorted((ABO / "images").iterdir())[:count]):
        picture = Image.open(path).convert("RGB").resize((4000, 3000), Image.Resampling.NEAREST)
        ImageChops.add(picture, noise, offset=-140).save(folder / f"{number}.jpg", quality=92, exif=exif)
    table = folder.with_suffix(".csv")
    table.write_text("id,title\n" + "".join(f"{number},photograph {number}\n" for number in range(count)))
    return table


def run_python(*arguments: object, meanwhile: Callable[[], None] | None = None) -> Cost:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        if meanwhile:
            meanwhile()
        time.sleep(0.05)
    seconds, (_, process.returncode, usage) = time.perf_counter() - start, ended
    if process.returncode:
        sys.exit(f"This failed: {process.args!r}")
    return Cost(
        seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    )


def run_import(
    *arguments: object, listings: int, pictures: int, meanwhile: Callable[[], None] | None = None
) -> Cost:
    from listings.models import ListingSet

    cost = run_python("-m", "evalsite", "import_listings", *arguments, meanwhile=meanwhile)
    made = ListingSet.objects.filter(published=True).first()
    if not made or (made.listing_count, made.picture_count) != (listings, pictures):
        sys.exit(f"The import of {arguments[0]} did not store all that it should.")
    return cost


def run_step(step: Callable[[int], None], pk: int) -> Cost:
    return run_python("-c", f"from benchmarks import importing; importing.{step.__name__}({pk})")


def preview_step(upload_id: int) -> None:
    """What the web process does for the upload's page, with all the site's views in memory."""
    open_site()
    import_module(settings.ROOT_URLCONF)
    from exchange.models import Upload
    from exchange.previews import preview_upload

    sys.exit(preview_upload(Upload.objects.get(pk=upload_id)).error or None)


def job_step(job_id: int) -> None:
    open_site()
    from worker.execution import run_job

    run_job(job_id)


def add_outputs(folder: Path, count: int) -> tuple[Cost, Cost]:
    """The preview and the job. One of the systems has an earlier run, which the new one is compared with."""
    from exchange import uploads
    from listings.models import Catalogue
    from translation.access import runs_of

    earlier = write_catalogue(folder / "earlier.csv", count, ["old"], called="DeepL")
    run_import(earlier, "--parts", "all", listings=2 * count, pictures=0)
    catalogue = Catalogue.objects.latest("pk")
    with write_catalogue(folder / "later.csv", count).open("rb") as file:
        files = [("later.csv", File(file))]
        upload = uploads.start_upload(None, catalogue.project, "outputs", files, catalogue=catalogue)
    costs = run_step(preview_step, upload.pk), run_step(job_step, uploads.confirm(None, upload).pk)
    stored = [run.output_count for each in catalogue.published_sets for run in runs_of(each)]
    if stored != [2 * count] * len(shop_exports.LANGUAGES) * (1 + len(SYSTEMS)):
        sys.exit("The catalogue lacks some of the added outputs.")
    return costs


def annotator_at_work(waits: list[float]) -> Callable[[], None]:
    """Each call answers one screen of a real campaign, and notes how long the answer took to commit."""
    from accounts.projects import project_for_command
    from campaigns.assignment.leasing import work_for
    from campaigns.simulation import answer_screen
    from campaigns.team.annotators import start
    from tests import study

    annotator = study.opened(project_for_command(None), 2_000, annotators_per_listing=1).annotators.get()
    start(annotator, {})

    def answer() -> None:
        screen = work_for(annotator).screens[0]
        began = time.perf_counter()
        answer_screen(annotator, screen, lambda screen: [0.5])
        waits.append(time.perf_counter() - began)

    return answer


def report_time(name: str, cost: Cost, target: float) -> bool:
    return report(name, cost.seconds, "s", at_most=target, note=f"{cost.cpu_seconds:.1f} s of CPU")


def measure_listings(folder: Path) -> list[bool]:
    small = run_import(write_listings(folder / "small.csv", 10_000), listings=10_000, pictures=0)
    large = run_import(write_listings(folder / "large.csv", 100_000), listings=100_000, pictures=0)
    return [
        report_time("100,000 listings with two systems", large, 20),
        report("  peak memory", large.megabytes, "MB", at_most=300),
        report(
            "  CPU time against 10,000 listings", large.cpu_seconds / small.cpu_seconds, "times", at_most=12
        ),
    ]


def measure_catalogue(folder: Path) -> list[bool]:
    from listings.models import Catalogue

    costs = []
    for count in (10_000, 100_000):
        table = write_catalogue(folder / "catalogue.csv", count)
        costs.append(run_import(table, "--parts", "all", listings=2 * count, pictures=0))
        made = Catalogue.objects.first()
        if not made or [each.size for each in made.published_sets] != [count] * 6:
            sys.exit("The catalogue lacks products or languages.")
    small, large = costs
    note = (
        f"{table.stat().st_size / 1e6:.0f} MB of CSV; {large.seconds:.0f} s, {large.cpu_seconds:.0f} s of CPU"
    )
    return [
        report(
            "100,000 products in six languages, peak memory", large.megabytes, "MB", at_most=600, note=note
        ),
        report(
            "  CPU time against 10,000 products", large.cpu_seconds / small.cpu_seconds, "times", at_most=12
        ),
    ]


def measure_outputs(folder: Path) -> list[bool]:
    smaller, larger = (add_outputs(folder, count) for count in (10_000, 100_000))
    met = []
    for step, small, large in zip(("preview", "job"), smaller, larger, strict=True):
        name = f"Outputs added to 100,000 products in six languages, the {step}'s peak memory"
        note = f"{large.seconds:.0f} s, {large.cpu_seconds:.0f} s of CPU"
        ratio = large.cpu_seconds / small.cpu_seconds
        met += [
            report(name, large.megabytes, "MB", at_most=600, note=note),
            report("  CPU time against 10,000 products", ratio, "times", at_most=12),
        ]
    return met


def measure_pictures(folder: Path) -> list[bool]:
    archive = shutil.make_archive(str(folder / "abo"), "zip", ABO / "images")
    cost = run_import(ABO / "sample.csv", "--images", archive, listings=3_000, pictures=3_000)
    return [report_time("3,000 pictures of 256 by 256 pixels", cost, 15)]


def measure_photographs(folder: Path) -> list[bool]:
    table = write_photographs(folder / "photographs", 200)
    cost = run_import(table, "--images", folder / "photographs", listings=200, pictures=200)
    return [report_time("200 photographs of 12 megapixels", cost, 40)]


def measure_answers(folder: Path) -> list[bool]:
    waits: list[float] = []
    answer = annotator_at_work(waits)
    for _ in range(50):
        answer()
        time.sleep(0.05)
    idle = max(waits)
    waits.clear()
    run_import(write_listings(folder / "large.csv", 100_000), listings=100_000, pictures=0, meanwhile=answer)
    note = f"of {len(waits)}, median {median(waits) * 1000:.0f} ms; {idle * 1000:.0f} ms without an import"
    name = "Slowest answer while 100,000 listings import"
    return [report(name, max(waits) * 1000, "ms", at_most=250, note=note)]


CASES = {
    "listings": measure_listings,
    "catalogue": measure_catalogue,
    "outputs": measure_outputs,
    "pictures": measure_pictures,
    "photographs": measure_photographs,
    "answers": measure_answers,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=CASES)
    only = parser.parse_args().only
    with TemporaryDirectory() as folder:
        os.environ["EVALSITE_DATA_DIR"] = f"{folder}/data"
        os.environ.pop("DATABASE_URL", None)
        open_site()
        results = [met for name in ([only] if only else CASES) for met in CASES[name](Path(folder))]
    return int(not all(results))


if __name__ == "__main__":
    sys.exit(main())
