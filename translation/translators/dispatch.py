"""Many texts through one translator: in batches, a few requests at a time, keeping answers as they come."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Generic, TypeVar

from translation.translators.base import Answer, Answers, Kind, OpenTranslator, Source
from translation.translators.errors import Denied, Rejected, Throttled, TooLong, Unavailable

K = TypeVar("K")
Batch = list[tuple[K, Source]]

USUAL_CONCURRENCY = 4
CHECK_SECONDS = 0.25
# So many failures in a row are the fault of the service or the settings, and not of the texts.
MOST_OUTAGES, MOST_REJECTIONS = 3, 8
# If so many answers in a row are of no use, the next will not be either, and each may cost money.
MOST_USELESS = 20


def batches(kind: Kind, sources: Iterable[tuple[K, Source]]) -> Iterator[Batch[K]]:
    filling: dict[tuple[bool, bool], Batch[K]] = {}
    characters: dict[tuple[bool, bool], int] = {}
    for key, source in sources:
        sort = source.is_html, source.is_phrase
        if sort in filling and characters[sort] + len(source.text) > kind.most_characters:
            yield filling.pop(sort)
        characters[sort] = len(source.text) + (characters[sort] if sort in filling else 0)
        filling.setdefault(sort, []).append((key, source))
        if len(filling[sort]) == kind.most_texts:
            yield filling.pop(sort)
    yield from filling.values()


class Dispatch(Generic[K]):
    """`keep` is called in the caller's thread, and before the next request is sent.

    So a kill loses no more than the requests in flight. `check` is called often, and may raise to stop.
    """

    def __init__(
        self,
        kind: Kind,
        translator: OpenTranslator,
        keep: Callable[[list[K], Answers], None],
        check: Callable[[], None],
        *,
        concurrency: int = USUAL_CONCURRENCY,
    ) -> None:
        self.kind, self.translator, self.keep, self.check = kind, translator, keep, check
        self.concurrency = concurrency if kind.is_service else 1
        self._returned: SimpleQueue[tuple[Batch[K], Answers | Exception]] = SimpleQueue()

    def run(self, sources: Iterable[tuple[K, Source]], *, last_try: bool = False) -> None:
        """One try. After `Unavailable`, `Patience` makes the next, with the sources that have no answer yet.

        On the `last_try`, a text that the service keeps failing on gets a problem, so that the work can end.
        """
        self.last_try = last_try
        self.answered = 0  # requests
        self._halves: deque[Batch[K]] = deque()
        self._in_flight = self._outages = self._rejections = 0
        self._outage: Unavailable | None = None
        try:
            self._send_all(batches(self.kind, sources))
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException:
            # What is in flight will be paid for, whatever ended the work.
            while self._in_flight:
                with suppress(Denied, Unavailable):
                    self._receive()
            raise
        if self._outage:
            raise self._outage

    def _send_all(self, waiting: Iterator[Batch[K]]) -> None:
        while True:
            self.check()
            has_room = self._in_flight < self.concurrency and self._returned.empty()
            if has_room and (batch := self._halves.popleft() if self._halves else next(waiting, None)):
                self._in_flight += 1
                if self.kind.is_service:
                    # A daemon, so that a silent service cannot keep the process from ending.
                    Thread(target=self._ask, args=[batch], daemon=True).start()
                else:
                    self._ask(batch)
            elif self._in_flight:
                self._receive()
            else:
                return

    def _ask(self, batch: Batch[K]) -> None:
        try:
            self._returned.put((batch, self.translator.translate([source for _, source in batch])))
        except Exception as error:
            self._returned.put((batch, error))

    def _receive(self) -> None:
        try:
            batch, outcome = self._returned.get(timeout=CHECK_SECONDS)
        except Empty:
            return
        self._in_flight -= 1
        if isinstance(outcome, Answers):
            self.keep([key for key, _ in batch], outcome)
            self.answered, self._outages = self.answered + 1, 0
        elif isinstance(outcome, Throttled) or not isinstance(outcome, Rejected | Unavailable):
            raise outcome
        elif isinstance(outcome, Unavailable) and not self.last_try:
            self._outage, self._outages = outcome, self._outages + 1
            if self._outages >= MOST_OUTAGES or outcome.seconds is not None:
                raise outcome
        elif len(batch) > 1:
            self._halves.extendleft([batch[len(batch) // 2 :], batch[: len(batch) // 2]])
        else:
            self.keep([batch[0][0]], Answers([Answer(problem=str(outcome))]))
            if not isinstance(outcome, TooLong):
                self._rejections += 1
            if self._rejections >= MOST_REJECTIONS and (
                not self.answered or isinstance(outcome, Unavailable)
            ):
                raise Denied(str(outcome))
