"""Making and changing a project's translators."""

from typing import Any

from django.db import transaction

from accounts.audit import record
from accounts.models import User
from core.errors import Refusal
from core.text import UNSTORABLE
from core.wording import numbered_if_taken
from services.models import Translator
from translation.availability import require_available
from translation.translators import all_kinds
from translation.translators.base import Kind
from web.uniqueness import refusing_duplicates
from worker.models import LIVE

MOST_OPTION_CHARACTERS = 20_000


def site_kinds() -> list[Kind]:
    """A trained model is a folder on the server, so the site offers those on their own pages."""
    return [kind for kind in all_kinds() if kind.name != "trained"]


@transaction.atomic
def save_translator(user: User | None, translator: Translator, **values: Any) -> Translator:
    """Make or change one. `values` are its fields. Its runs keep the settings that they were made with."""
    is_new, former_name = translator.pk is None, translator.name
    for name, value in values.items():
        setattr(translator, name, value)
    kind, connection = translator.description, translator.connection
    if kind not in site_kinds():
        raise Refusal("A trained model translates from its own page, under Models.")
    require_available(kind)
    if (connection.kind if connection else None) != (kind.name if kind.is_service else None):
        raise Refusal(
            f"{kind.label} needs {'a connection of its own kind' if kind.is_service else 'no connection'}."
        )
    translator.model = kind.model_named(translator.model)
    translator.options = _changed_options(kind, translator.options)
    stem = (
        kind.label
        if translator.model == kind.default_model
        else translator.model.strip("/").rpartition("/")[2]
    )
    translator.name = " ".join(translator.name.split()) or free_name(translator, stem or kind.label)
    if translator.name != former_name:
        translator.system = None
    taken = f"The project already has a translator called {translator}. Choose another name."
    with refusing_duplicates(taken):
        translator.save()
    record(user, translator.project, "added" if is_new else "changed", f"translator {translator}")
    return translator


@transaction.atomic
def delete_translator(user: User, translator: Translator) -> None:
    """Its runs stay, with their signatures."""
    if translator.translations.filter(job__state__in=LIVE).exists():
        raise Refusal(f"{translator} is at work. Cancel its jobs first.")
    record(user, translator.project, "deleted", f"translator {translator}")
    translator.delete()


def free_name(translator: Translator, stem: str) -> str:
    """One under which its runs join no other system's."""
    project = translator.project
    others = project.translators.exclude(pk=translator.pk or 0).values_list("name", flat=True)
    return numbered_if_taken(stem, {*others, *project.systems.values_list("name", flat=True)})


def _changed_options(kind: Kind, options: dict[str, Any]) -> dict[str, Any]:
    """Only those that differ from their defaults, so that a better default prompt reaches everyone."""
    given = dict(options)
    for name, value in options.items():
        if isinstance(value, str):
            if len(value) > MOST_OPTION_CHARACTERS or UNSTORABLE.search(value):
                raise Refusal(
                    f"The option {name} must be text of at most {MOST_OPTION_CHARACTERS:,} characters."
                )
            given[name] = value.replace("\r\n", "\n").strip() or None
    checked = kind.settings(given)
    return {one.name: checked[one.name] for one in kind.options if checked[one.name] != one.default}
