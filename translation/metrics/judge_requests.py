"""Asking the judge, one output a request. Translators' `Dispatch` sends them, and loses none that is paid."""

from collections.abc import Mapping, Sequence

from core.progress import Progress
from core.text import storable
from translation.metrics.assessments import Assessment, JudgeModel
from translation.metrics.judge_prompt import ABOUT_PICTURE, PROMPT, SCHEMA, read_answer
from translation.metrics.learned import Keep
from translation.metrics.segments import Segment
from translation.metrics.settings import Settings
from translation.translators import get_kind
from translation.translators.base import Answer, Answers, Source
from translation.translators.chat import ChatMessage, delimited
from translation.translators.dispatch import MOST_USELESS, USUAL_CONCURRENCY, Dispatch
from translation.translators.errors import Denied
from translation.translators.patience import Patience
from translation.translators.prompts import language_name


class JudgeRequests:
    def __init__(
        self,
        model: JudgeModel,
        settings: Settings,
        listings: Mapping[int, Segment],
        keep: Keep,
        progress: Progress,
    ) -> None:
        self.model, self.listings, self.keep, self.progress = model, listings, keep, progress
        self.chat, self.useless = model.open(), 0
        self.done: set[int] = set()
        source, target = settings.source_language, settings.language
        self.prompt = PROMPT.format(
            source_language=language_name(source) if source else "the source's language",
            target_language=language_name(target) if target else "another language",
        )

    def send(self) -> None:
        dispatch = Dispatch(
            get_kind(self.model.kind),
            self,
            self._read,
            lambda: self.progress(len(self.done), len(self.listings), "Asking the judge"),
            concurrency=self.model.concurrency or USUAL_CONCURRENCY,
        )
        (self.model.patience or Patience()).send(
            dispatch,
            lambda: [(index, Source(str(index))) for index in self.listings if index not in self.done],
        )

    def translate(self, sources: Sequence[Source]) -> Answers:
        """For `Dispatch`. A source's text is a listing's index, and the answer is the judge's."""
        [listing] = (self.listings[int(source.text)] for source in sources)
        texts = {"source": storable(listing.source), "translation": storable(listing.output)}
        data = "\n\n".join(delimited(name, text, *texts.values()) for name, text in texts.items())
        picture = listing.picture.read() if listing.picture and self.model.sees_pictures else None
        rules = f"{self.prompt}\n\n{ABOUT_PICTURE}" if picture else self.prompt
        reply = self.chat.ask([ChatMessage("system", rules), ChatMessage("user", data, picture)], SCHEMA)
        return Answers([Answer(reply.text, reply.problem)], reply.usage)

    def _read(self, indices: list[int], answers: Answers) -> None:
        [index], [answer] = indices, answers.each
        listing, found = self.listings[index], Assessment(None, problem=answer.problem)
        found = found if answer.problem else read_answer(answer.text, listing.source, listing.output)
        self.keep({index: found})
        self.model.count(answers.usage)
        self.done.add(index)
        self.useless = self.useless + 1 if found.problem else 0
        if self.useless == MOST_USELESS and len(self.done) < len(self.listings):
            raise Denied(f"The judge gave no score {MOST_USELESS} times in a row. {found.problem}")
