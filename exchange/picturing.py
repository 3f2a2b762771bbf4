"""Giving listings their pictures: which file or address each gets, and preparing many at once.

Nothing here needs Django, so that a dry run finds the same problems as an import.
"""

import os
import threading
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from core.errors import Refusal
from exchange.formats.addresses import Fetcher
from exchange.formats.files import Problem
from exchange.formats.pictures import PictureFile, PictureIndex, closeness, is_address
from listings.imaging import PreparedPicture, prepare_picture

DECODING_THREADS = min(os.cpu_count() or 1, 4)
FETCHING_THREADS = 12

# Fetching threads mostly wait, but a decoded photograph takes much memory.
_DECODING = threading.Semaphore(DECODING_THREADS)


class Wanted(NamedTuple):
    """A listing, as far as its picture goes."""

    row: int | None
    id: str
    picture: str  # a file's name or an address, or empty
    has_picture: bool = False


@dataclass
class PicturePlan:
    wanted: Sequence[Wanted]
    matches: dict[int, PictureFile] = field(default_factory=dict)  # by position in `wanted`
    addresses: int = 0  # listings that only fetching can give a picture
    problems: list[Problem] = field(default_factory=list)


def plan_pictures(
    wanted: Sequence[Wanted], index: PictureIndex, fetcher: Fetcher | None = None
) -> PicturePlan:
    """Match by name, then by id, then by address if there is a `fetcher`. Nothing is fetched yet."""
    plan = PicturePlan(wanted)
    named = _by_name(plan, index)
    claimed = set(named.values())
    fetched: dict[str, PictureFile] = {}
    for position, (row, id, name, has_picture) in enumerate(wanted):
        found = named.get(position)
        # Listing 5 must not get 5.jpg if another listing names that.
        if position not in named and index.pictures and "/" not in id:
            found = None if (by_id := _find(plan, index, row, id)) in claimed else by_id
        if not found and not has_picture and is_address(name):
            plan.addresses += 1
            if fetcher:
                found = fetched.setdefault(name, PictureFile(name, partial(fetcher.fetch, name)))
        if found:
            plan.matches[position] = found
        elif index.pictures and row:  # for a stored set, its own page lists what is still missing
            message = f"The picture “{name}” is missing." if name else f"No picture is named after “{id}”."
            plan.problems.append(Problem(row, message))
    used = set(plan.matches.values())
    plan.problems += [
        Problem(None, f"No listing uses {picture.name}.") for picture in index.pictures if picture not in used
    ]
    return plan


def _by_name(plan: PicturePlan, index: PictureIndex) -> dict[int, PictureFile]:
    """A picture goes to the listings that name it best: 1/main.jpg is no stand-in for 2/main.jpg."""
    found = {
        position: (picture, closeness(picture, each.picture))
        for position, each in enumerate(plan.wanted if index.pictures else [])
        if (picture := _find(plan, index, each.row, each.picture))
    }
    best = dict(sorted(found.values(), key=lambda pair: pair[1]))
    return {position: picture for position, (picture, fit) in found.items() if fit == best[picture]}


def _find(plan: PicturePlan, index: PictureIndex, row: int | None, name: str) -> PictureFile | None:
    try:
        return index.find(name)
    except Refusal as ambiguous:
        plan.problems.append(Problem(row, str(ambiguous)))
        return None


def prepare_pictures(plan: PicturePlan) -> Iterator[tuple[list[int], PreparedPicture | None]]:
    """Each distinct picture with its listings' positions. An unreadable one is None, and a problem."""
    positions = defaultdict(list)
    for position, picture in plan.matches.items():
        positions[picture].append(position)

    def outcome(picture: PictureFile, future: Future[PreparedPicture]) -> PreparedPicture | None:
        try:
            return future.result()
        except Refusal as refusal:
            plan.problems.extend(Problem(plan.wanted[at].row, str(refusal)) for at in positions[picture])
            return None

    fetching = any(is_address(picture.name) for picture in positions)
    threads = FETCHING_THREADS if fetching else DECODING_THREADS
    pool = ThreadPoolExecutor(threads)
    # Only so many are under way at once, or a slow database would let them pile up in memory.
    pending: deque[tuple[PictureFile, Future[PreparedPicture]]] = deque()
    try:
        for picture in positions:
            pending.append((picture, pool.submit(_prepare, picture)))
            if len(pending) > threads * 16:
                yield positions[pending[0][0]], outcome(*pending.popleft())
        for picture, future in pending:
            yield positions[picture], outcome(picture, future)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _prepare(picture: PictureFile) -> PreparedPicture:
    data = picture.read()
    with _DECODING:
        return prepare_picture(data, picture.name)
