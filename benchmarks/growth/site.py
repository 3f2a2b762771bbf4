"""What the cases share. Django must have been started."""

import gzip
import random
import time
from collections.abc import Callable, Sequence
from functools import cache
from itertools import cycle, islice

from accounts.models import Project
from benchmarks import DATA
from listings.models import ListingSet
from tests import make
from worker.execution import run_job
from worker.models import Job


def cpu_seconds(work: Callable[[], object]) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def run_jobs() -> None:
    while job := Job.objects.filter(state="queued").first():
        run_job(job.pk)
        job.refresh_from_db()
        assert job.state == "done", (job.label, job.state, job.error)


@cache
def sentences(language: str) -> list[str]:
    with gzip.open(DATA / f"parallel/multi30k/raw/train.{language}.gz", "rt", encoding="utf-8") as file:
        return file.read().splitlines()


def texts(language: str, count: int, length: int) -> list[str]:
    """Distinct texts, each of `length` sentences of Multi30k."""
    source = cycle(sentences(language))
    return [f"{' '.join(islice(source, length))} {number}" for number in range(count)]


def garbled(references: Sequence[str], share: float, seed: int) -> list[str]:
    """A simulated system: it drops, replaces or moves this share of the words."""
    rng, outputs = random.Random(seed), []
    vocabulary = " ".join(references[:2000]).split()
    for reference in references:
        words: list[str] = []
        for word in reference.split():
            fate = rng.random() / share
            if fate >= 1:
                words.append(word)
            elif fate > 0.6:
                words.insert(max(0, len(words) - 3), word)
            elif fate > 0.2:
                words.append(rng.choice(vocabulary))
        outputs.append(" ".join(words))
    return outputs


def translated_set(project: Project, listings: int, systems: int, length: int = 1) -> ListingSet:
    references = texts("de", listings, length)
    made = make.listing_set(project, texts("en", listings, length), references=references)
    for number in range(systems):
        make.run(made, f"System {number + 1}", garbled(references, 0.3 + 0.3 * number / systems, number))
    return made
