import dataclasses
from collections.abc import Collection

from rest_framework.serializers import CharField, DictField, Field, Serializer
from rest_framework_dataclasses.serializers import DataclassSerializer


class ByNameField(DictField):
    """A dictionary whose keys are checked as text too, since no database stores NUL or surrogates."""

    def to_internal_value(self, data: dict) -> dict:
        values = super().to_internal_value(data)
        CharField(allow_blank=True).run_validation("".join(values))
        return values


def serializer_for(
    kind: type, called: str = "", /, *, without: Collection[str] = (), **given: str | Field
) -> type[Serializer]:
    """For answering with a dataclass, which the schema knows by its own name unless it is `called` another.

    A keyword gives a field's help text, or a whole field in place of the one that its type would make.
    """
    names = [field.name for field in dataclasses.fields(kind) if field.name not in without]
    declared = {name: field for name, field in given.items() if isinstance(field, Field)}

    class Meta:
        dataclass = kind
        ref_name = called or kind.__name__
        fields = [*names, *(name for name in given if name not in names)]
        # An answer has every field, also those that have a default.
        extra_kwargs = {
            name: {"required": True, "help_text": given.get(name)} for name in names if name not in declared
        }

    return type(f"{Meta.ref_name}Serializer", (DataclassSerializer,), {"Meta": Meta, **declared})
