from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from exchange.formats.judgments import FORMATS
from exchange.formats.judgments.choices import MissingRows
from exchange.formats.judgments.roles import JudgmentRole
from exchange.formats.judgments.weights import HEAVIEST, Weight
from exchange.judgments.choices import choices_of
from exchange.judgments.corrections import Direction, Interpretation
from exchange.judgments.files import file_name
from exchange.models import Upload
from web.serializers import serializer_for


class JudgmentFilesSerializer(serializers.Serializer):
    file = serializers.FileField()
    texts = serializers.FileField(required=False)


def _choice(longest: int) -> serializers.CharField:
    return serializers.CharField(max_length=longest, required=False, allow_blank=True)


class ByName(serializers.DictField):
    def __init__(self, child: serializers.Field, help_text: str) -> None:
        super().__init__(child=child, required=False, help_text=help_text)

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        values = super().to_internal_value(data)
        serializers.CharField(allow_blank=True).run_validation("".join(values))  # no database stores NUL
        return values


def _directions(**options: Any) -> ByName:
    return ByName(serializers.ChoiceField(["lower", "higher"], **options), "The better end, by criterion.")


def _weights(**options: Any) -> ByName:
    return ByName(serializers.FloatField(min_value=0, max_value=HEAVIEST, **options), "By kind of MQM error.")


class JudgmentUploadSerializer(serializers.Serializer):
    """Roles, directions and weights add to the earlier ones, and null takes one back."""

    id = serializers.IntegerField(read_only=True)
    project = serializers.IntegerField(read_only=True)
    file_name = serializers.CharField(read_only=True)
    texts_name = serializers.CharField(read_only=True)
    job = serializers.IntegerField(read_only=True, allow_null=True)
    campaign = serializers.IntegerField(read_only=True, allow_null=True)
    created_at = serializers.DateTimeField(read_only=True)
    state = serializers.CharField(read_only=True, help_text="waiting, importing or imported.")
    name = serializers.CharField(max_length=200)
    format = serializers.RegexField(
        f"^({'|'.join(FORMATS)})$",
        required=False,
        allow_blank=True,
        error_messages={"invalid": f"Choose one of: {', '.join(FORMATS)}."},
    )
    encoding = _choice(30)
    sheet = _choice(100)
    source_language = _choice(35)
    target_language = _choice(35)
    roles = ByName(
        serializers.ChoiceField([role.value for role in JudgmentRole], allow_null=True), "By column."
    )
    directions = _directions(allow_null=True)
    weights = _weights(allow_null=True)
    missing_rows = serializers.ChoiceField(
        list(MissingRows),
        required=False,
        allow_blank=True,
        help_text="Outputs without a row in an MQM table.",
    )
    score_columns = serializers.ListField(child=serializers.CharField(), required=False)
    lower_is_better = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        allow_null=True,
        help_text="Names of criteria and metrics. A penalty need not be named. It replaces `directions`.",
    )

    def to_representation(self, instance: Upload) -> dict[str, Any]:
        return super().to_representation(
            {
                "id": instance.number,
                "project": instance.project_id,
                "file_name": file_name(instance),
                "texts_name": file_name(instance, texts=True),
                "job": instance.job_id,
                "campaign": instance.campaign_id if instance.imported else None,
                "created_at": instance.created_at,
                "state": instance.state,
                "name": instance.name,
                **asdict(choices_of(instance)),
            }
        )


class CorrectionSerializer(serializers.Serializer):
    directions = _directions()
    weights = _weights()


ImportedCriterionSerializer = serializer_for(Direction, "ImportedCriterion", without=["label"])
WeightSerializer = serializer_for(
    Weight, weight=serializers.FloatField(), errors="How many there are of this kind."
)
InterpretationSerializer = serializer_for(
    Interpretation,
    criteria=ImportedCriterionSerializer(many=True),
    weights=WeightSerializer(many=True),
    upload="The upload that still has the file.",
)
