from typing import Any

from django.http import HttpResponse
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import access_project
from accounts.endpoints import A_FILE, Endpoint, id_field
from accounts.links import absolute_url
from accounts.models import Role
from analytics.erasure import consequences_of
from analytics.quality.api import ConsequencesSerializer
from campaigns.access import access_campaign
from campaigns.models import Campaign
from core.errors import Refusal
from listings.access import access_catalogue
from people import engagements, roster, views, workload
from people.access import access_mail, access_person
from people.forms import language_tags
from people.mail import outbox
from people.models import Mail, Person


class MailSerializer(serializers.ModelSerializer):
    class Meta:
        model = Mail
        fields = ["id", "kind", "state", "error", "address"]


class PersonSerializer(serializers.ModelSerializer):
    languages = serializers.ListField(child=serializers.CharField(), allow_empty=False)
    link = serializers.SerializerMethodField(help_text="To their inbox. Null while it is revoked.")
    last_mail = serializers.SerializerMethodField()

    class Meta:
        model = Person
        fields = ["id", "name", "languages", "address", "link", "last_mail"]
        validators: list[object] = []

    def validate_languages(self, languages: list[str]) -> list[str]:
        return language_tags(languages)

    def get_link(self, person: Person) -> str | None:
        return None if person.revoked else absolute_url(self.context["request"], person.path)

    @extend_schema_field(MailSerializer(allow_null=True))
    def get_last_mail(self, person: Person) -> Any:
        mails = list(person.mails.all())
        return MailSerializer(mails[-1]).data if mails else None


class WorkSerializer(serializers.Serializer):
    campaign = serializers.IntegerField(source="engagement.annotator.campaign_id")
    annotator = serializers.IntegerField(source="engagement.annotator_id")
    deadline = serializers.DateField(source="engagement.deadline", allow_null=True)
    answers = serializers.IntegerField(source="engagement.annotator.answer_count")
    minutes = serializers.FloatField()
    agreement = serializers.FloatField(source="quality.agreement.correlation", allow_null=True)
    checks = serializers.ListField(child=serializers.IntegerField(), help_text="Those passed, and all.")


class AssigningSerializer(serializers.Serializer):
    people = serializers.ListField(
        child=id_field(), required=False, help_text="By default, all who judge the language."
    )
    deadline = serializers.DateField(required=False, allow_null=True)
    drop_unused = serializers.BooleanField(default=True, help_text="Revoke other links that nobody has used.")
    opening = serializers.BooleanField(default=True, help_text="Open drafts.")


class TeamSerializer(serializers.Serializer):
    campaign = serializers.IntegerField()
    people = serializers.ListField(child=serializers.IntegerField())


class TeamsSerializer(serializers.Serializer):
    teams = TeamSerializer(many=True)
    job = serializers.IntegerField(allow_null=True, help_text="The job that opens several large drafts.")


class MailedInvitationSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.choices)
    address = serializers.EmailField(max_length=254)


class People(Endpoint):
    serializer_class = PersonSerializer

    @extend_schema(responses=PersonSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.page(access_project(self.user, project_id).people.prefetch_related("mails"))

    @extend_schema(responses={201: PersonSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        project = access_project(self.user, project_id)
        return self.one(roster.add_people(self.user, project, [self.valid()])[0], 201)


class OnePerson(Endpoint):
    serializer_class = PersonSerializer

    def get(self, request: Request, person_id: int) -> Response:
        return self.one(access_person(self.user, person_id))

    def patch(self, request: Request, person_id: int) -> Response:
        person = access_person(self.user, person_id)
        return self.one(roster.edit_person(person, **self.valid(partial=True)))

    def delete(self, request: Request, person_id: int) -> Response:
        """Erase the person, in every campaign. Their judgments stay, under pseudonyms."""
        roster.erase(self.user, access_person(self.user, person_id))
        return Response(status=204)


class PersonErasure(Endpoint):
    serializer_class = ConsequencesSerializer

    def get(self, request: Request, person_id: int) -> Response:
        """What erasing the person would do to the sets that were made of their edits."""
        return self.one(consequences_of(roster.references_by_person(access_person(self.user, person_id))))


class LinkOfPerson(Endpoint):
    serializer_class = PersonSerializer

    @extend_schema(request=None)
    def post(self, request: Request, person_id: int) -> Response:
        """Make a new link. The old one stops working."""
        roster.renew_link(self.user, person := access_person(self.user, person_id))
        return self.one(person)

    def delete(self, request: Request, person_id: int) -> Response:
        """Revoke it."""
        roster.revoke(self.user, access_person(self.user, person_id))
        return Response(status=204)


class WorkOfPerson(Endpoint):
    serializer_class = WorkSerializer

    @extend_schema(responses=WorkSerializer(many=True))
    def get(self, request: Request, person_id: int) -> Response:
        own = access_person(self.user, person_id).engagements.filter(annotator__campaign__published=True)
        return self.page(own, lambda shown: map(workload.work_of, shown))


class PayFile(Endpoint):
    @extend_schema(
        parameters=[OpenApiParameter(name, str, required=True) for name in ("first", "last")],
        responses=A_FILE,
    )
    def get(self, request: Request, project_id: int) -> HttpResponse:
        """The time that people worked on these days, such as 2027-01-01 to 2027-01-31."""
        return views.pay_file(request, project_id)


class Assigning(Endpoint):
    serializer_class = TeamsSerializer

    def assign(self, campaigns: list[Campaign], *, by_language: bool) -> Response:
        values = self.valid(AssigningSerializer)
        if not campaigns:
            raise Refusal("This catalogue has no campaign that can take annotators. Make one first.")
        teams = {campaign: engagements.by_language(campaign) for campaign in campaigns}
        if (ids := values.pop("people", None)) is not None:
            named = campaigns[0].project.people.in_bulk(ids)
            if unknown := set(ids) - set(named):
                raise Refusal(f"This project has no person {min(unknown)}.")
            teams = {
                campaign: [one for one in named.values() if one in team or not by_language]
                for campaign, team in teams.items()
            }
        elif not any(teams.values()):
            raise Refusal("Nobody in this project judges that language. Add people first.")
        job = engagements.assign(self.user, teams, **values)
        listed = [
            {"campaign": one.pk, "people": [person.pk for person in team]} for one, team in teams.items()
        ]
        return self.one({"teams": listed, "job": job and job.pk})


class CampaignPeople(Assigning):
    @extend_schema(request=AssigningSerializer)
    def put(self, request: Request, campaign_id: int) -> Response:
        """Make these the campaign's people."""
        return self.assign([access_campaign(self.user, campaign_id)], by_language=False)


class CataloguePeople(Assigning):
    @extend_schema(request=AssigningSerializer)
    def put(self, request: Request, catalogue_id: int) -> Response:
        """The same for the newest campaign in each language, with those of the people who judge it."""
        campaigns = engagements.latest_campaigns(access_catalogue(self.user, catalogue_id))
        return self.assign(campaigns, by_language=True)


class MailedInvitations(Endpoint):
    serializer_class = MailedInvitationSerializer

    @extend_schema(responses={202: MailedInvitationSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Invite someone by e-mail. Only they get the link."""
        project = access_project(self.user, project_id, admin=True)
        outbox.invite_by_mail(self.user, project, **(values := self.valid()))
        return self.one(values, 202)


class Mails(Endpoint):
    serializer_class = MailSerializer

    @extend_schema(responses=MailSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """What became of the project's e-mail, newest first."""
        mails = access_project(self.user, project_id, admin=True).mails.exclude(kind=Mail.Kind.PASSWORD)
        return self.page(mails.select_related("person", "user", "invitation").order_by("-id"))


class SendAgain(Endpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, mail_id: int) -> Response:
        outbox.send_again(access_mail(self.user, mail_id))
        return Response(status=204)


urlpatterns = [
    path("people/<id:person_id>/erasure/", PersonErasure.as_view(), name="person_erasure"),
    path("projects/<id:project_id>/people/", People.as_view(), name="people"),
    path("projects/<id:project_id>/people/time-worked.csv", PayFile.as_view(), name="people_pay_file"),
    path("people/<id:person_id>/", OnePerson.as_view(), name="person"),
    path("people/<id:person_id>/link/", LinkOfPerson.as_view(), name="person_link"),
    path("people/<id:person_id>/work/", WorkOfPerson.as_view(), name="person_work"),
    path("campaigns/<id:campaign_id>/people/", CampaignPeople.as_view(), name="campaign_people"),
    path("catalogues/<id:catalogue_id>/people/", CataloguePeople.as_view(), name="catalogue_people"),
    path("projects/<id:project_id>/invite/", MailedInvitations.as_view(), name="invite_by_mail"),
    path("projects/<id:project_id>/mail/", Mails.as_view(), name="mails"),
    path("mail/<id:mail_id>/send-again/", SendAgain.as_view(), name="send_again"),
]
