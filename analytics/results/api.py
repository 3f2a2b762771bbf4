from dataclasses import asdict, fields
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.endpoints import A_FILE, Endpoint
from analytics.downloads import exhibit_response
from analytics.drilldown import Selection
from analytics.figures.slices import explore
from analytics.freshness import FreshnessSerializer, freshness, not_yet
from analytics.judged_listings import judged_listings
from analytics.overview import AllFigures
from analytics.results import sharing_api
from analytics.results.dashboard import dashboard_of
from analytics.results.languages import (
    NOT_POOLED,
    OneLanguage,
    comparisons_of,
    languages_file,
    languages_of,
    ranks_of,
)
from analytics.results.methods import methods_of
from analytics.results.report import ALL_TABLES, EVERYTHING, REPORT, file_response
from analytics.slices import ways_to_slice
from analytics.stored_results import answer
from campaigns.access import access_campaign
from campaigns.catalogues.access import access_catalogue_campaign


class ResultsSerializer(FreshnessSerializer):
    verdicts = serializers.DictField(child=serializers.CharField(), help_text="By criterion.")
    analysis = serializers.DictField(help_text="Every figure, unrounded.")
    with_excluded = serializers.DictField(allow_null=True, help_text="The analysis had nobody been excluded.")
    screens = serializers.DictField(child=serializers.IntegerField(), help_text="Answered screens by status.")
    parts = serializers.DictField(help_text="By criterion, the systems' figures for each part of a product.")
    methods = serializers.CharField()
    seen_note = serializers.CharField(help_text="On listings that a system had seen in training, if any.")
    tables = serializers.DictField(child=serializers.CharField(), help_text="Names and titles.")
    charts = serializers.DictField(child=serializers.CharField(), help_text="Names and titles.")
    ways_to_slice = serializers.DictField(child=serializers.CharField(), help_text="Names and labels.")


class SlicesSerializer(FreshnessSerializer):
    criterion = serializers.CharField()
    by = serializers.CharField()
    slices = serializers.ListField(child=serializers.DictField())
    omitted = serializers.IntegerField()
    note = serializers.CharField()


class JudgedListingSerializer(serializers.Serializer):
    listing = serializers.IntegerField(source="listing.pk")
    key = serializers.CharField(source="listing.key")
    source = serializers.CharField()  # type: ignore[assignment]
    document = serializers.CharField(source="listing.document", help_text="Its document or product.")
    part = serializers.CharField(help_text="Empty if the answers are about a whole product.")
    picture = serializers.IntegerField(source="listing.picture_id", allow_null=True)
    figure = serializers.FloatField(
        source="entry.figure", allow_null=True, help_text="What the list is ordered by."
    )
    summary = serializers.CharField(source="entry.summary")
    candidates = serializers.ListField(
        child=serializers.DictField(), help_text="systems, text, answers and remarks."
    )


class LanguageResultSerializer(FreshnessSerializer):
    campaign = serializers.IntegerField()
    target_language = serializers.CharField()
    criteria = serializers.DictField(
        help_text="By name: `verdict`, `judgments`, and `systems` by name, each with its `score` (the mean, "
        "or Expected Wins) and `rank_range`."
    )


class LanguagesSerializer(serializers.Serializer):
    languages = LanguageResultSerializer(many=True)
    tables = serializers.DictField(child=serializers.CharField(), help_text="Names and titles.")
    note = serializers.CharField()


def _query(*names: str) -> list[OpenApiParameter]:
    return [OpenApiParameter(name) for name in names]


_SLICING = _query("criterion", "by", "first", "second")


class Results(Endpoint):
    serializer_class = ResultsSerializer

    @extend_schema(responses={200: ResultsSerializer, 202: FreshnessSerializer})
    def get(self, request: Request, campaign_id: int) -> Response:
        """The dashboard's figures. 202 says that a job is computing a large campaign's first results."""
        campaign = access_campaign(self.user, campaign_id)
        found = answer(campaign, AllFigures())
        if found.value is None:
            return not_yet(campaign, found)
        dashboard = dashboard_of(self.user, campaign, found.value)
        shown = {
            "verdicts": {
                v.topic.criterion.name: " ".join((*map(str, v.sentences), *v.topic.result.caveats))
                for v in dashboard.verdicts
            },
            "methods": "\n\n".join(methods_of(dashboard)),
            "seen_note": dashboard.seen_note,
            "tables": {table.name: table.title for table in dashboard.tables},
            "charts": {chart.name: chart.title for chart in dashboard.charts},
            "ways_to_slice": ways_to_slice(campaign),
        }
        return self.one(freshness(campaign, found) | asdict(found.value) | shown)


class ResultFile(Endpoint):
    @extend_schema(
        description="A table's name with .csv, .xlsx, .md or .tex, a chart's with .svg, .pdf or .png, "
        f"{REPORT}, {ALL_TABLES} or, not for viewers, {EVERYTHING}. The report names annotators only with "
        "`names=true`.",
        parameters=_query("names"),
        responses=A_FILE,
    )
    def get(self, request: Request, campaign_id: int, name: str) -> HttpResponseBase:
        return file_response(request, self.user, access_campaign(self.user, campaign_id, viewers=True), name)


class CampaignSlices(Endpoint):
    serializer_class = SlicesSerializer

    @extend_schema(parameters=_SLICING[:2], responses={200: SlicesSerializer, 202: FreshnessSerializer})
    def get(self, request: Request, campaign_id: int) -> Response:
        """The comparison again for each slice, as an exploration. `by` is one of the `ways_to_slice`."""
        campaign = access_campaign(self.user, campaign_id)
        shown = explore(campaign, request.query_params, every_pair=True)
        if shown.found.value is None:
            return not_yet(campaign, shown.found)
        asked = {"criterion": shown.topic.criterion.name, "by": shown.by}
        return self.one(freshness(campaign, shown.found) | asked | asdict(shown.found.value))


class SlicesFile(Endpoint):
    @extend_schema(parameters=_SLICING, responses=A_FILE)
    def get(self, request: Request, campaign_id: int, name: str) -> HttpResponse:
        """The table `slices` or `slice-pairs`, or the chart `slice-intervals`, with a format's ending."""
        campaign = access_campaign(self.user, campaign_id)
        return exhibit_response(request, campaign, explore(campaign, request.query_params).exhibits, name)


class JudgedListings(Endpoint):
    serializer_class = JudgedListingSerializer

    @extend_schema(
        description=Selection.__doc__,
        parameters=_query(*(field.name for field in fields(Selection))),
        responses={200: JudgedListingSerializer(many=True), 202: FreshnessSerializer},
    )
    def get(self, request: Request, campaign_id: int) -> Response:
        campaign = access_campaign(self.user, campaign_id)
        selection = Selection.checked(campaign, request.query_params)
        found = answer(campaign, selection)
        if found.value is None:
            return not_yet(campaign, found)
        return self.page(found.value.entries, lambda entries: judged_listings(campaign, selection, entries))


def _language(language: OneLanguage) -> dict[str, Any]:
    campaign = language.campaign
    criteria = {
        name: {
            "verdict": language.verdict(topic),
            "judgments": topic.result.counts.judgments,
            "systems": {
                system.name: {"score": system.figure, "rank_range": ranks_of(topic, system)}
                for system in topic.result.systems
            },
        }
        for name, topic in language.topics.items()
    }
    own = {
        "campaign": campaign.pk,
        "target_language": campaign.listing_set.target_language,
        "criteria": criteria,
    }
    return freshness(campaign, language.found) | own


class LanguageResults(Endpoint):
    serializer_class = LanguagesSerializer

    def get(self, request: Request, group_id: int) -> Response:
        """Language by system. 202 says that a job is computing some language's first results."""
        languages = languages_of(access_catalogue_campaign(self.user, group_id), self.user)
        tables = {one.table.name: one.table.title for one in comparisons_of(languages)}
        shown = {"languages": list(map(_language, languages)), "tables": tables, "note": NOT_POOLED}
        return self.one(shown, 200 if all(one.found.value for one in languages) else 202)


class LanguagesFile(Endpoint):
    @extend_schema(responses=A_FILE)
    def get(self, request: Request, group_id: int, name: str) -> HttpResponse:
        """One of the `tables`, with .csv, .xlsx, .md or .tex, or its chart, with .svg, .pdf or .png."""
        return languages_file(request, access_catalogue_campaign(self.user, group_id), name)


_LANGUAGES = "catalogue-campaigns/<id:group_id>/results/"
_RESULTS = "campaigns/<id:campaign_id>/results/"
urlpatterns = [
    *sharing_api.urlpatterns,
    path(_RESULTS, Results.as_view(), name="results"),
    path(_RESULTS + "files/<str:name>", ResultFile.as_view(), name="result_file"),
    path(_RESULTS + "listings/", JudgedListings.as_view(), name="judged_listings"),
    path(_RESULTS + "slices/", CampaignSlices.as_view(), name="slices"),
    path(_RESULTS + "slices/files/<str:name>", SlicesFile.as_view(), name="slices_file"),
    path(_LANGUAGES, LanguageResults.as_view(), name="language_results"),
    path(_LANGUAGES + "files/<str:name>", LanguagesFile.as_view(), name="languages_file"),
]
