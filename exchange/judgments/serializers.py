from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from exchange.formats.judgments import FORMATS
from exchange.judgments.choices import choices_of
from exchange.judgments.files import file_name
from exchange.models import Upload


class JudgmentFilesSerializer(serializers.Serializer):
    file = serializers.FileField()
    texts = serializers.FileField(required=False)


def _choice(longest: int) -> serializers.CharField:
    return serializers.CharField(max_length=longest, required=False, allow_blank=True)


class JudgmentUploadSerializer(serializers.Serializer):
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
    score_columns = serializers.ListField(child=serializers.CharField(), required=False)
    lower_is_better = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        allow_null=True,
        help_text="Names of criteria and metrics.",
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
