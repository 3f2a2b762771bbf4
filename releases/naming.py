"""One name for outputs that may differ from language to language."""

from collections.abc import Mapping

from core.wording import listed
from translation.models import Run
from web.languages import language_name


def named_by_language(names: Mapping[str, str]) -> str:
    """`names` are by language tag."""
    return next(iter(names.values())) if len(set(names.values())) == 1 else _with_languages(names)


def named_runs(runs: Mapping[str, Run]) -> str:
    """With the runs' numbers, since a system's new outputs may stand beside its old ones."""
    systems, numbers = {run.system.name for run in runs.values()}, {run.number for run in runs.values()}
    if len(systems) == 1 < len(numbers):
        later = {tag: f"run {run.number}" for tag, run in runs.items() if run.number > 1}
        return f"{systems.pop()} ({_with_languages(later)})"
    return named_by_language({tag: run.name for tag, run in runs.items()})


def _with_languages(names: Mapping[str, str]) -> str:
    languages: dict[str, list[str]] = {}
    for tag, name in names.items():
        languages.setdefault(name, []).append(language_name(tag))
    return "; ".join(f"{name} in {listed(own)}" for name, own in languages.items())
