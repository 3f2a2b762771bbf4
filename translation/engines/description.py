"""What forms and commands know of an engine. Nothing here imports torch or numba."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from importlib.util import find_spec
from typing import Any, Literal

from core.errors import Refusal

# A value for each of an engine's options, by name, checked against the option's type and bounds.
OptionValues = Mapping[str, Any]


@dataclass(frozen=True)
class Option:
    name: str
    label: str
    type: type[int] | type[float] | type[str] | type[bool]
    default: int | float | str | bool | None  # None: the engine chooses, as the help explains
    help: str
    choices: tuple[str, ...] = ()
    minimum: float | None = None
    maximum: float | None = None
    translating: bool = False  # may be changed when a trained model is loaded
    local: bool = False  # concerns the machine, such as a path on it: for commands, never for forms

    def check(self, value: object) -> Any:
        if value is None:
            return self.default
        if self.type is float and type(value) is int:
            value = float(Decimal(value))  # infinite if it is too large, where float() alone would raise
        if type(value) is not self.type:
            kind = {int: "a whole number", float: "a number", str: "text", bool: "true or false"}[self.type]
            raise Refusal(f"The option {self.name} must be {kind}, not {value!r}.")
        if self.choices and value not in self.choices:
            raise Refusal(f"The option {self.name} must be one of {', '.join(self.choices)}, not {value!r}.")
        if isinstance(value, int | float):
            # Written with "not", so that NaN is refused too.
            if self.minimum is not None and not value >= self.minimum:
                raise Refusal(f"The option {self.name} must be at least {self.minimum}, not {value}.")
            if self.maximum is not None and not value <= self.maximum:
                raise Refusal(f"The option {self.name} must be at most {self.maximum}, not {value}.")
        return value


@dataclass(frozen=True)
class Engine:
    name: str
    label: str
    summary: str
    system_type: str  # the type label of the systems it makes
    backend: str  # the dotted path of a module that is a `base.Backend`; imported only to train or translate
    queue: Literal["long", "gpu"]
    options: tuple[Option, ...] = ()
    uses_pictures: bool = False
    uses_monolingual: bool = False
    requires: tuple[str, ...] = ()  # modules that a plain installation lacks
    install_hint: str = ""  # a sentence that says how to get them
    # What to tell somebody who trains with these settings on so many dev pairs. Empty if nothing.
    dev_warning: Callable[[OptionValues, int], str] = lambda settings, pairs: ""

    @property
    def installed(self) -> bool:
        return all(find_spec(module) for module in self.requires)

    def check_installed(self) -> None:
        if not self.installed:
            raise Refusal(f"{self.label} is not installed. {self.install_hint}")

    def settings(self, options: Mapping[str, object]) -> OptionValues:
        """Check the chosen options and fill in the defaults."""
        self.require_known(options, self.options)
        return {option.name: option.check(options.get(option.name)) for option in self.options}

    def require_known(self, chosen: Iterable[str], offered: Iterable[Option]) -> None:
        names = [option.name for option in offered]
        if unknown := [name for name in chosen if name not in names]:
            raise Refusal(f"{self.label} has no option {unknown[0]!r}. Its options are {', '.join(names)}.")
