"""A file that can be read in more than one way. The user is asked, and nothing is guessed."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from core.errors import Refusal
from exchange.formats.listings import ColumnRole


@dataclass(frozen=True)
class Alternative:
    """One way to read the file, with the choices that lead to it."""

    label: str
    roles: Mapping[str, ColumnRole] = field(default_factory=dict)
    format: str = ""
    example: str = ""
    trust_order: bool = False


class Ambiguity(Refusal):
    def __init__(self, message: str, alternatives: list[Alternative]) -> None:
        super().__init__(message)
        self.alternatives = alternatives
