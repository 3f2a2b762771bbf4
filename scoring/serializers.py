from typing import Any

from rest_framework import serializers
from rest_framework.serializers import (
    BooleanField,
    CharField,
    FloatField,
    IntegerField,
    ListField,
    Serializer,
)

from checking.invented_words import MOST_WORDS, InventedWordCount
from core.wording import listed
from scoring.differences import Side
from scoring.invented_words import RunInventions
from scoring.models import RunScores, Setup
from scoring.settings import DEFAULT_METRICS, MetricChoice
from scoring.tables import MetricCell, MetricColumn
from training.provenance import seen_by
from translation.metrics.assessments import ErrorSpan
from web.serializers import serializer_for


class IdField(IntegerField):
    def to_representation(self, value: Any) -> int:
        return value.pk


MetricChoiceSerializer = serializer_for(MetricChoice, without=["is_variant"])
MetricColumnSerializer = serializer_for(MetricColumn, without=["decimals"])
MetricCellSerializer = serializer_for(
    MetricCell,
    without=["best", "symbols"],
    marks=CharField(source="symbols"),
    metric=CharField(source="metric.name"),
    s_opt="The standard deviation between runs.",
)


class MetricRowSerializer(Serializer):
    name = CharField()
    runs = ListField(child=IdField())
    scores = MetricCellSerializer(many=True, source="cells")


class ScoreTestSerializer(Serializer):
    metric = CharField(source="metric.name")
    a = CharField(source="a.name")
    b = CharField(source="b.name")
    difference = FloatField(help_text="a's score less b's.")
    p = FloatField()


class SeenListingsSerializer(Serializer):
    runs = ListField(child=IdField(), help_text="Those that had seen any.")
    listings = IntegerField(help_text="How many occur in the training data of one of those runs.")
    unseen = IntegerField()
    included = BooleanField(help_text="Whether the scores include them: the settings' `with_seen`.")


class ScoreTableSerializer(Serializer):
    ready = BooleanField()
    job = IdField(allow_null=True)
    reason = CharField(help_text="Why there can be no scores.")
    metrics = MetricColumnSerializer(many=True, source="columns")
    systems = MetricRowSerializer(many=True, source="rows")
    comparisons = ScoreTestSerializer(many=True, source="tests")
    legend = CharField()
    notes = ListField(child=CharField(), source="all_notes")
    seen = SeenListingsSerializer(allow_null=True, help_text="Null if no system had seen a listing.")
    method = CharField()


class ScoreSettingsSerializer(serializers.ModelSerializer):
    metrics = ListField(child=CharField(), help_text=f"Empty: {listed(DEFAULT_METRICS)}.")
    function_words = ListField(child=CharField(), help_text="Meteor's. Empty: the built-in list.")
    corpus = IntegerField(
        source="corpus_id", allow_null=True, help_text="The set that NMG_WN matches against."
    )
    hidden_runs = ListField(source="hidden_run_ids", child=IntegerField())
    training_sets = ListField(
        source="training_set_ids",
        child=IntegerField(),
        help_text="For the invented words of uploaded systems.",
    )

    class Meta:
        model = Setup
        fields = [
            "metrics", "paper", "tokenized", "function_words", "corpus", "pool_runs", "hidden_runs",
            "training_sets", "with_seen", "part",
        ]  # fmt: skip


ScoredOutputSerializer = serializer_for(Side, "ScoredOutput", without=["pieces"], run=IdField())


class ScoreDifferenceSerializer(Serializer):
    listing = IntegerField(source="listing.pk")
    key = CharField(source="listing.key")
    a = ScoredOutputSerializer()
    b = ScoredOutputSerializer()
    lead = FloatField(help_text="How much better a's score is; negative where b's is better.")


InventedWordSerializer = serializer_for(
    InventedWordCount, "InventedWord", position="Of the first listing whose output has it, from 0."
)
RunInventionsSerializer = serializer_for(
    RunInventions,
    run=IdField(),
    name=CharField(source="run.name"),
    training_sets=ListField(child=IdField()),
    outputs="How many hold an invented word.",
    words=InventedWordSerializer(many=True, help_text=f"The {MOST_WORDS:,} most frequent."),
)


class InventionsSerializer(Serializer):
    job = IdField(allow_null=True)
    runs = RunInventionsSerializer(many=True)


class RunScoresSerializer(serializers.ModelSerializer):
    seen_listings = serializers.SerializerMethodField(
        help_text="How many the run's model had seen in training. `score` includes them, which flatters it."
    )

    class Meta:
        model = RunScores
        fields = [
            "id", "run", "label", "signature", "higher_is_better", "uploaded", "score", "listing_count",
            "seen_listings",
        ]  # fmt: skip

    def get_seen_listings(self, scores: RunScores) -> int:
        return len(seen_by([scores.run_id]).listing_ids)


class GivenScoresSerializer(Serializer):
    name = CharField()
    higher_is_better = BooleanField()
    sentences = ListField(
        child=FloatField(allow_null=True), help_text="One for each listing of the set, in order."
    )


class SentenceScoreSerializer(Serializer):
    listing = IntegerField()
    key = CharField()
    score = FloatField(allow_null=True)
    errors = serializer_for(ErrorSpan)(many=True, help_text="Those that the judge marked.")  # type: ignore[assignment]
