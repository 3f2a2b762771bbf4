from rest_framework import serializers

from accounts.endpoints import id_field
from services.connections import MOST_CONCURRENCY
from services.models import Connection, StoredAnswer, Translation, Translator
from training.serializers import EngineOptionSerializer
from translation.availability import is_available
from translation.translators.base import Kind


class TranslatorKindSerializer(serializers.Serializer):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    is_service = serializers.BooleanField(help_text="Whether it needs a connection.")
    default_model = serializers.CharField()
    options = EngineOptionSerializer(many=True)
    available = serializers.SerializerMethodField()
    install_hint = serializers.CharField()

    def get_available(self, kind: Kind) -> bool:
        return is_available(kind)


class ConnectionSerializer(serializers.ModelSerializer):
    key = serializers.CharField(write_only=True, required=False, allow_blank=True, max_length=2_000)
    name = serializers.CharField(required=False, allow_blank=True, max_length=200)
    address = serializers.CharField(required=False, allow_blank=True, max_length=500)
    concurrency = serializers.IntegerField(required=False, min_value=1, max_value=MOST_CONCURRENCY)

    class Meta:
        model = Connection
        fields = ["id", "name", "kind", "address", "region", "concurrency", "allow_private", "key", "has_key"]
        read_only_fields = ["has_key"]


class TranslatorSerializer(serializers.ModelSerializer):
    name = serializers.CharField(required=False, allow_blank=True, max_length=200)
    connection = id_field(source="connection_id", required=False, allow_null=True)
    model = serializers.CharField(required=False, allow_blank=True, max_length=200)
    options = serializers.DictField(required=False, help_text="Those that differ from their defaults.")

    class Meta:
        model = Translator
        fields = ["id", "name", "kind", "connection", "model", "options"]


class TranslationRequestSerializer(serializers.Serializer):
    listing_set = id_field(source="set", required=False)
    catalogue = id_field(required=False, help_text="In place of a set: all its languages.")
    trial = serializers.BooleanField(default=False, help_text="Only the first listings, and no run.")
    afresh = serializers.BooleanField(default=False, help_text="Ask again for what has been answered.")
    offer = serializers.CharField(default="", help_text="An estimate's. A start is refused if that is stale.")


class TranslationEstimateSerializer(serializers.Serializer):
    texts = serializers.IntegerField()
    characters = serializers.IntegerField()
    pictures = serializers.IntegerField()
    answered = serializers.IntegerField(help_text="Texts that are not sent again.")
    host = serializers.CharField(help_text="Where they go. Empty if they stay on this site's workers.")
    offer = serializers.CharField(help_text="Stands for this estimate.")


class TranslationSerializer(serializers.ModelSerializer):
    run = serializers.IntegerField(source="shown_run.pk", allow_null=True)
    failed = serializers.IntegerField(source="failures.count")

    class Meta:
        model = Translation
        fields = ["id", "translator", "listing_set", "job", "run", "failed", "usage", "created_at"]


class StartedTranslationsSerializer(serializers.Serializer):
    translations = TranslationSerializer(many=True)


class StoredAnswerSerializer(serializers.ModelSerializer):
    class Meta:
        model = StoredAnswer
        fields = ["key", "text", "problem"]
