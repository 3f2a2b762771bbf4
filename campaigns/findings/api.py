from collections.abc import Iterator
from typing import Any

from django.http import HttpResponseBase
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.endpoints import A_FILE, Endpoint, id_field
from campaigns.access import access_campaign
from campaigns.findings import confirming, downloads
from campaigns.findings.forms import LIMIT_HELP, LONGEST_LIMIT
from campaigns.serializers import CampaignSerializer
from campaigns.team.annotators import MOST_AT_ONCE
from checking.findings import FindingSelection
from checking.status import change_settings, kept_checked, settings_of
from listings.access import access_set
from scoring.api import status_while
from translation.checks import CHECKS
from web.serializers import serializer_for

NEW = "Only what the baseline does not have."
SELECTION = [
    OpenApiParameter("run", int, description="A run's id."),
    OpenApiParameter("check", enum=list(CHECKS)),
    OpenApiParameter("new", bool, description=NEW),
]


def _spans() -> fields.ListField:
    span = fields.ListField(child=fields.IntegerField())
    return fields.ListField(child=span, help_text="Each is [start, end], in code points of the visible text.")


class RunFindingsSerializer(fields.Serializer):
    run = fields.IntegerField()
    name = fields.CharField()
    counts = fields.DictField(child=fields.IntegerField(), help_text="By check, for those that applied.")
    new = fields.DictField(child=fields.IntegerField(), allow_null=True, help_text=NEW)


class SetChecksSerializer(fields.Serializer):
    job = fields.IntegerField(allow_null=True)
    runs = RunFindingsSerializer(many=True)


class CheckSettingsSerializer(fields.Serializer):
    length_limit = fields.IntegerField(
        allow_null=True, min_value=0, max_value=LONGEST_LIMIT, help_text=LIMIT_HELP
    )
    off = fields.ListField(child=fields.ChoiceField(list(CHECKS)), help_text="The checks to leave out.")
    baseline = id_field(source="baseline_id", allow_null=True, help_text="A run's id.")


class StoredFindingSerializer(fields.Serializer):
    run = fields.IntegerField(source="run_id")
    listing = fields.IntegerField(source="listing_id")
    key = fields.CharField(source="listing.key")
    check = fields.CharField(source="kind")
    message = fields.CharField()
    source = fields.CharField(source="listing.source")  # type: ignore[assignment]
    output = fields.CharField(source="text")
    source_spans = _spans()
    output_spans = _spans()
    confirmation = fields.CharField(allow_null=True, help_text="confirmed, rejected or disputed")


class ConfirmingSerializer(fields.Serializer):
    run = id_field(required=False)
    check = fields.CharField(required=False, help_text=f"One of: {', '.join(CHECKS)}.")
    new = fields.BooleanField(default=False, help_text=NEW)
    annotators = fields.IntegerField(default=1, min_value=1, max_value=MOST_AT_ONCE)


ConfirmationsSerializer = serializer_for(
    confirming.Confirmations,
    run=fields.IntegerField(source="run.pk"),
    name=fields.CharField(source="run.name"),
)


class _AboutASet(Endpoint):
    def selection(self, set_id: int, query: Any) -> FindingSelection:
        return FindingSelection.named(kept_checked(access_set(self.user, set_id)), query)


class SetChecks(_AboutASet):
    serializer_class = SetChecksSerializer

    def get(self, request: Request, set_id: int) -> Response:
        """The runs that are checked, with their findings' counts. 202 while `job` checks the others."""
        status = (everything := self.selection(set_id, {})).status
        counts, new = everything.counts(), FindingSelection(status, only_new=True).counts()
        runs = [
            {"run": run.pk, "name": run.name, "counts": counts[run.pk], "new": new.get(run.pk)}
            for run in status.checked_runs
        ]
        return self.one({"job": status.job and status.job.pk, "runs": runs}, status_while(status.job))


class SetCheckSettings(Endpoint):
    serializer_class = CheckSettingsSerializer

    def get(self, request: Request, set_id: int) -> Response:
        return self.one(settings_of(access_set(self.user, set_id)))

    def patch(self, request: Request, set_id: int) -> Response:
        listing_set = access_set(self.user, set_id)
        return self.one(change_settings(listing_set, **self.valid(partial=True)))


class FindingsOfSet(_AboutASet):
    serializer_class = StoredFindingSerializer

    @extend_schema(parameters=SELECTION, responses=StoredFindingSerializer(many=True))
    def get(self, request: Request, set_id: int) -> Response:
        """In the order of the set. It is refused until the set's `checks/` no longer answers 202."""
        selection = self.selection(set_id, request.query_params)
        selection.require_checked()
        outcomes = confirming.outcomes_in(selection.status.settings.listing_set)

        def with_outcomes(findings: list[Any]) -> Iterator[Any]:
            for one in findings:
                one.confirmation = outcomes.get(confirming.identity_of(one))
                yield one

        return self.page(selection.in_context, with_outcomes)


class FindingsFile(_AboutASet):
    @extend_schema(parameters=SELECTION, responses=A_FILE)
    def get(self, request: Request, set_id: int) -> HttpResponseBase:
        return downloads.findings_file(self.selection(set_id, request.query_params))


class ConfirmFindings(_AboutASet):
    serializer_class = CampaignSerializer

    @extend_schema(request=ConfirmingSerializer, responses={201: CampaignSerializer})
    def post(self, request: Request, set_id: int) -> Response:
        """Open a campaign in which annotators confirm or reject these findings."""
        status = self.selection(set_id, {}).status
        asked = self.valid(ConfirmingSerializer)
        return self.one(
            confirming.start_confirming(
                self.user, FindingSelection.named(status, asked), asked["annotators"]
            ),
            201,
        )


class CampaignConfirmations(Endpoint):
    serializer_class = ConfirmationsSerializer

    @extend_schema(responses=ConfirmationsSerializer(many=True))
    def get(self, request: Request, campaign_id: int) -> Response:
        """The results of a campaign that confirms findings, by system and check."""
        return self.page(confirming.confirmations_of(access_campaign(self.user, campaign_id, viewers=True)))


urlpatterns = [
    path("sets/<id:set_id>/checks/", SetChecks.as_view(), name="checks"),
    path("sets/<id:set_id>/checks/settings/", SetCheckSettings.as_view(), name="check_settings"),
    path("sets/<id:set_id>/findings/", FindingsOfSet.as_view(), name="findings"),
    path("sets/<id:set_id>/findings.csv", FindingsFile.as_view(), name="findings_file"),
    path("sets/<id:set_id>/findings/confirm/", ConfirmFindings.as_view(), name="confirm_findings"),
    path("campaigns/<id:campaign_id>/confirmations/", CampaignConfirmations.as_view(), name="confirmations"),
]
