"""One question to an LLM and its reply, alike for every kind of connection. See `open_chat`."""

import base64
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from PIL import Image

from core.text import storable

CUT_OFF = "The answer was cut off at the model's limit."
REFUSED = "The model refused to answer."
EMPTY = "The answer was empty."

# Counts by unit: requests, characters, input_tokens, output_tokens. Add them up with a Counter.
Usage = Mapping[str, int]


@dataclass(frozen=True)
class ChatMessage:
    role: Literal["system", "user", "assistant"]
    text: str
    picture: bytes | None = field(default=None, repr=False)  # JPEG, PNG, GIF or WebP, in a user's message


@dataclass(frozen=True)
class Reply:
    text: str  # without the model's thoughts; empty if there is a problem
    problem: str  # why there is no usable text: cut off, refused or empty. It was paid for all the same
    usage: Usage
    model: str  # as the service names what answered


class Chat(Protocol):
    def ask(self, messages: Sequence[ChatMessage], schema: Mapping[str, Any] | None = None) -> Reply:
        """One request, with no retry. Threads may ask at once. It raises those of `errors`.

        The JSON `schema` must require every property and allow no others. Some servers ignore it.
        """


def reply_of(
    messages: Sequence[ChatMessage],
    text: str,
    problem: str,
    input_tokens: int | None,
    output_tokens: int | None,
    model: str,
) -> Reply:
    # A server without a parser for thoughts leaves them in, and its template may have opened the block.
    # If users' text has the closing tag, though, that alone may be a quote.
    if not any("</think>" in message.text for message in messages):
        text = text.rpartition("</think>")[2]
    elif text.lstrip().startswith("<think>"):
        text = text.split("</think>", 1)[-1]
    text = storable(text).strip()
    problem = problem or (CUT_OFF if text.startswith("<think>") else "" if text else EMPTY)
    usage = {"requests": 1, "input_tokens": input_tokens or 0, "output_tokens": output_tokens or 0}
    return Reply("" if problem else text, storable(problem), usage, storable(model))


def encoded(picture: bytes) -> tuple[str, str]:
    """Its media type, and its bytes in base 64."""
    with Image.open(io.BytesIO(picture)) as opened:
        return Image.MIME[str(opened.format)], base64.b64encode(picture).decode()


def delimited(name: str, text: str, *texts_beside: str) -> str:
    """Users' text as data in a prompt, unchanged, between tags that neither it nor those beside it hold."""
    while any(re.search(rf"<[\s/]*{re.escape(name)}\b", one, re.I) for one in (text, *texts_beside)):
        name += "_"
    return f"<{name}>\n{text}\n</{name}>"
