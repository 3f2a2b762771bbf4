from dataclasses import replace
from typing import Any

from rest_framework import serializers

from accounts.endpoints import id_field
from training.experiments.trials import MAX_CHARACTERS
from training.forms import MOST_LISTINGS
from training.models import SetUse, TrainedModel, Trial
from training.plans import site_options
from translation.availability import is_available
from translation.engines import ENGINES
from translation.engines.base import MAX_SEED, CurvePoint
from translation.engines.description import Engine
from translation.engines.pbsmt import MAX_ORDER, MIN_ORDER, USUAL_ORDER
from web.serializers import serializer_for

MOST_SETS = 100


def ids_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=id_field(), max_length=MOST_SETS, **options)


def seed_field() -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=MAX_SEED, default=1)


class EngineOptionSerializer(serializers.Serializer):
    name = serializers.CharField()
    help = serializers.CharField()
    type = serializers.CharField(source="type.__name__", read_only=True)
    default = serializers.JSONField(allow_null=True)
    choices = serializers.ListField(child=serializers.CharField())
    minimum = serializers.FloatField(allow_null=True)
    maximum = serializers.FloatField(allow_null=True)


class EngineSerializer(serializers.Serializer):
    name = serializers.CharField()
    summary = serializers.CharField()
    uses_pictures = serializers.BooleanField()
    uses_monolingual = serializers.BooleanField()
    available = serializers.SerializerMethodField()
    install_hint = serializers.CharField()
    options = EngineOptionSerializer(many=True)

    def get_available(self, engine: Engine) -> bool:
        return is_available(engine)

    def to_representation(self, instance: Engine) -> dict[str, Any]:
        return super().to_representation(replace(instance, options=tuple(site_options(instance))))


class TrainingDataSerializer(serializers.Serializer):
    training_sets = ids_field()
    dev_set = id_field(required=False, allow_null=True, help_text="Left out, training listings are held out.")
    name = serializers.CharField(max_length=200, required=False, allow_blank=True)
    seed = seed_field()
    tokenized = serializers.BooleanField(default=False)


class NewModelSerializer(TrainingDataSerializer):
    engine = serializers.ChoiceField(list(ENGINES))
    test_set = id_field(required=False, allow_null=True, help_text="Kept out of training, and translated.")
    monolingual_sets = ids_field(required=False)
    options = serializers.DictField(required=False, help_text="As /engines/ lists them.")
    backwards = serializers.BooleanField(default=False, help_text="From references to sources.")
    allow_overlap = serializers.BooleanField(
        default=False, help_text="Keep lines that the project's sets other than these have too."
    )


class SetUseSerializer(serializers.ModelSerializer):
    class Meta:
        model = SetUse
        fields = ["listing_set", "role"]

    role = serializers.CharField()


CurvePointSerializer = serializer_for(CurvePoint, without=["seconds_left"])


class TrainedModelSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text="`ready`, or else the state of its job.")
    sets = SetUseSerializer(source="uses", many=True)
    curve = CurvePointSerializer(many=True)

    class Meta:
        model = TrainedModel
        fields = [
            "id", "project", "name", "engine", "state", "job", "source_language", "target_language", "sets",
            "system", "options", "uploaded", "warnings", "curve", "seconds_left", "record", "created_at",
            "allow_overlap",
        ]  # fmt: skip


class ModelUploadSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="The model's folder, zipped.")
    name = serializers.CharField(max_length=200, default="", allow_blank=True)


class ChosenSetSerializer(serializers.Serializer):
    listing_set = id_field()


class ChosenListingSerializer(serializers.Serializer):
    listing = id_field()


class SplitSerializer(serializers.Serializer):
    field = serializers.CharField(default="", allow_blank=True, help_text="Left out, the split is random.")
    dev_size = serializers.IntegerField(min_value=0, max_value=MOST_LISTINGS, required=False)
    test_size = serializers.IntegerField(min_value=0, max_value=MOST_LISTINGS, required=False)
    seed = seed_field()


class CorpusStudySerializer(serializers.Serializer):
    language = serializers.RegexField(r"^[A-Za-z]{2,3}([-_][A-Za-z0-9]+)*$", max_length=35)
    training_sets = ids_field()
    test_sets = ids_field()
    order = serializers.IntegerField(min_value=MIN_ORDER, max_value=MAX_ORDER, default=USUAL_ORDER)
    tokenized = serializers.BooleanField(default=False)


class NewTrialSerializer(serializers.Serializer):
    source = serializers.CharField(max_length=MAX_CHARACTERS)  # type: ignore[assignment]
    picture = serializers.FileField(required=False)


class TrialSerializer(serializers.ModelSerializer):
    class Meta:
        model = Trial
        fields = ["id", "model", "run", "listing", "source", "picture", "job", "explanation"]
        extra_kwargs = {"explanation": {"help_text": "Null until the job is done."}}
