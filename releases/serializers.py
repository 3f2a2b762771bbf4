from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from accounts.endpoints import id_field
from analytics.stats.release.tango import MOST_LISTINGS
from core.errors import Refusal
from core.outcomes import EXIT_CODES
from releases.decisions import LanguageVerdict, decision_of
from releases.models import KnownError, Language, Programme, Release, Ruling
from releases.planning import plan_of
from releases.programmes import ASKED
from releases.rulings import LONGEST_REASON
from releases.status import hitches_of, percent_done

RULES = ["protocol", "margin", "critical_margin", "together", "these_annotators"]
FAILED = 1  # as a command exits on a refusal


class ProgrammeLanguageSerializer(serializers.ModelSerializer):
    class Meta:
        model = Language
        fields = ["tag", "listing_set", "baseline", "people"]


class ProgrammeSerializer(serializers.ModelSerializer):
    languages = ProgrammeLanguageSerializer(many=True)
    plan = serializers.SerializerMethodField(help_text="For one candidate: `languages`, `hours`, `cautions`.")

    class Meta:
        model = Programme
        fields = ["id", "project", "name", *RULES, "instructions", "languages", "plan"]

    def get_plan(self, programme: Programme) -> dict[str, Any]:
        try:
            plan = plan_of(programme)
        except Refusal as refusal:
            return {"languages": {}, "hours": None, "cautions": [str(refusal)]}
        languages = {tag: asdict(one) for tag, one in plan.languages.items()}
        cautions = [*plan.cautions, plan.shortfall.sentence] if plan.shortfall else plan.cautions
        return {"languages": languages, "hours": plan.hours, "cautions": cautions}


class ProgrammeSettingsSerializer(serializers.ModelSerializer):
    catalogue = id_field(required=False, help_text="The products, or else `set`.")
    set = id_field(required=False)
    baseline = serializers.CharField(required=False, help_text="The name of the system in production.")
    protocol = serializers.CharField(required=False, help_text=f"One of {', '.join(ASKED)}.")
    languages = serializers.DictField(
        child=serializers.ListField(child=id_field()),
        required=False,
        help_text="People's ids, by language tag. By default every language, with all who judge it.",
    )

    class Meta:
        model = Programme
        fields = ["catalogue", "set", "baseline", "languages", "name", *RULES, "instructions"]
        extra_kwargs = {"name": {"required": False}}


class StartSerializer(serializers.Serializer):
    baseline = serializers.CharField(required=False, help_text="A system's name. By default the programme's.")
    candidates = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Systems' names. By default the new ones."
    )
    listings = serializers.IntegerField(
        min_value=2,
        max_value=MOST_LISTINGS,
        required=False,
        help_text="For each language. By default as planned.",
    )
    deadline = serializers.DateField(required=False)


class NewReleaseSerializer(StartSerializer):
    files = serializers.ListField(
        child=serializers.FileField(), required=False, help_text="The candidates' outputs. For admins."
    )
    new_products = serializers.BooleanField(
        default=False, help_text="The files hold new products, with the baseline's outputs too."
    )
    translators = serializers.ListField(
        child=id_field(), required=False, help_text="In place of files, call these. For admins."
    )
    catalogue = id_field(required=False, help_text="Other products that are here, or else `set`.")
    set = id_field(required=False)


class RulingSerializer(serializers.ModelSerializer):
    action = serializers.ChoiceField(Ruling.Action.values)
    languages = serializers.ListField(child=serializers.CharField(), default=list, help_text="Empty for all.")
    reason = serializers.CharField(max_length=LONGEST_REASON, default="", allow_blank=True)

    class Meta:
        model = Ruling
        fields = ["action", "candidate", "languages", "reason", "overrules", "by", "at"]
        read_only_fields = ["overrules", "by"]


class ReleaseSerializer(serializers.ModelSerializer):
    percent_done = serializers.SerializerMethodField()
    obstacles = serializers.SerializerMethodField(help_text="What holds it up until a lead acts.")
    decision = serializers.SerializerMethodField(
        help_text="ship, blocked or not_shown, after any overruling."
    )
    headline = serializers.SerializerMethodField()
    exit_code = serializers.SerializerMethodField(
        help_text=f"Null while there is more to wait for. {FAILED} if it could not start or was cancelled."
    )
    candidates = serializers.SerializerMethodField(help_text="As `evalsite decide` gives them, and more.")
    rulings = RulingSerializer(many=True)

    class Meta:
        model = Release
        fields = [
            *("id", "programme", "number", "state", "simulated", "deadline", "started_at", "decided_at"),
            *(
                *RULES,
                "percent_done",
                "obstacles",
                "decision",
                "headline",
                "exit_code",
                "candidates",
                "rulings",
            ),
        ]

    def to_representation(self, release: Release) -> dict[str, Any]:
        self._decision = decision_of(release)  # several fields tell of it
        return super().to_representation(release)

    def get_percent_done(self, release: Release) -> int:
        return percent_done(release)

    def get_obstacles(self, release: Release) -> list[str]:
        return [one.why for one in hitches_of(release)]

    def get_decision(self, release: Release) -> str | None:
        return self._decision.outcome if release.decided_at else None

    def get_headline(self, release: Release) -> str:
        return self._decision.headline

    def get_exit_code(self, release: Release) -> int | None:
        if release.decided_at:
            return EXIT_CODES[self._decision.outcome]
        is_stopped = release.state == Release.State.DRAFT and hitches_of(release)
        return FAILED if is_stopped or release.state == Release.State.CANCELLED else None

    def get_candidates(self, release: Release) -> dict[str, dict[str, Any]]:
        return {
            one.name: {
                "decision": one.decision,
                "by_the_rule": one.by_the_rule,
                "worst_rise": one.worst_rise,
                "earlier_tries": one.earlier_tries,
                "languages": {each.comparison.tag: _verdict(each) for each in one.verdicts},
            }
            for one in self._decision.candidates
        }


def _verdict(verdict: LanguageVerdict) -> dict[str, Any]:
    result, one = asdict(verdict.result), verdict.comparison
    del result["worst_rise"]  # it is the candidate's
    for each in result["regressions"]:
        each["picture"] = each.pop("picture_id")
    return result | {
        "decision": verdict.decision,
        "by_the_rule": verdict.result.decision,
        "baseline": one.baseline_name,
        "changed": one.changed,
        "total": one.total,
        "shipped": one.shipped,
        "campaign": one.sample_id,
    }


class KnownErrorSerializer(serializers.ModelSerializer):
    class Meta:
        model = KnownError
        fields = ["id", "release", "tag", "key", "source", "text", "note", "dismissed"]
        read_only_fields = fields[:-1]
