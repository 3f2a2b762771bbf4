from django.contrib import messages
from django.db.models import Count, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from accounts.access import access_project, signed_in
from accounts.audit import record
from accounts.links import absolute_url
from accounts.models import Project
from analytics.erasure import consequences_of
from campaigns.access import access_campaign
from campaigns.annotating.replies import by_link, speak
from campaigns.models import Campaign
from core.errors import Refusal
from core.tables.spreadsheet import CSV_TYPE, csv_chunks
from listings.access import access_catalogue
from listings.models import Catalogue
from people import engagements, roster, workload
from people.access import access_person, person_of_link
from people.forms import AssignForm, PeopleForm, PeriodForm, PersonForm
from people.models import Mail
from web.downloads import download
from web.pages import cleaned, own_page, page_of, posted, refusals_into


def people_page(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    form = PeopleForm(posted(request))
    if form.is_valid():
        with refusals_into(form):
            roster.add_people(signed_in(request), project, form.cleaned_data["people"])
            return redirect(request.get_full_path())
    totals = project.people.annotate(
        campaigns=Count("engagements"), seconds=Sum("engagements__annotator__seconds", default=0)
    )
    page = page_of(request, totals.order_by("name", "id"), 100)
    latest = {mail.person_id: mail for mail in Mail.objects.filter(person__in=list(page))}
    rows = [(person, absolute_url(request, person.path), latest.get(person.pk)) for person in page]
    context = {"project": project, "form": form, "page": page, "rows": rows, "period": PeriodForm()}
    context["back"] = own_page(request, request.GET.get("programme", ""))
    return render(request, "people/people.html", context)


def person_page(request: HttpRequest, person_id: int) -> HttpResponse:
    person = access_person(request.user, person_id)
    initial = {"name": person.name, "languages": " ".join(person.languages), "address": person.address}
    form = PersonForm(posted(request), initial=initial)
    if form.is_valid():
        with refusals_into(form):
            roster.edit_person(access_person(request.user, person_id), **form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect(person)
    page = page_of(request, person.engagements.filter(annotator__campaign__published=True), 10)
    context = {
        "project": person.project,
        "person": person,
        "link": absolute_url(request, person.path),
        "form": form,
        "page": page,
        "work": [workload.work_of(engagement) for engagement in page],
        "mail": person.mails.last(),
        "erasing": " ".join(consequences_of(roster.references_by_person(person)).sentences()),
    }
    return render(request, "people/person.html", context)


@require_POST
def revoke(request: HttpRequest, person_id: int) -> HttpResponse:
    roster.revoke(signed_in(request), person := access_person(request.user, person_id))
    return redirect(person)


@require_POST
def renew_link(request: HttpRequest, person_id: int) -> HttpResponse:
    roster.renew_link(signed_in(request), person := access_person(request.user, person_id))
    messages.success(request, f"{person} has a new link.")
    return redirect(person)


@require_POST
def erase(request: HttpRequest, person_id: int) -> HttpResponse:
    person = access_person(request.user, person_id)
    further = " ".join(roster.erase(signed_in(request), person).sentences(done=True))
    messages.success(
        request,
        f"The person is erased from every campaign. Their judgments remain, under pseudonyms. {further}",
    )
    return redirect("people:people", person.project_id)


def pay_file(request: HttpRequest, project_id: int) -> HttpResponse:
    project = access_project(request.user, project_id)
    first, last = cleaned(PeriodForm(request.GET)).values()
    rows = workload.pay_rows(list(project.people.all()), first, last)
    rows.insert(0, list(workload.PAY_COLUMNS))
    record(signed_in(request), project, "exported", f"the time that people worked from {first} to {last}")
    return download(f"time-worked-{first}-{last}.csv", b"".join(csv_chunks(rows)), CSV_TYPE)


def assign_campaign(request: HttpRequest, campaign_id: int) -> HttpResponse:
    campaign = access_campaign(request.user, campaign_id)
    if campaign.state == Campaign.State.CLOSED:
        raise Refusal("This campaign has closed, so it takes no more annotators.")
    return _assign(request, campaign.project, campaign, [campaign])


def assign_catalogue(request: HttpRequest, catalogue_id: int) -> HttpResponse:
    catalogue = access_catalogue(request.user, catalogue_id)
    return _assign(request, catalogue.project, catalogue, engagements.latest_campaigns(catalogue))


def _assign(
    request: HttpRequest, project: Project, subject: object, campaigns: list[Campaign]
) -> HttpResponse:
    form = AssignForm(posted(request), campaigns)
    if form.is_valid():
        with refusals_into(form):
            wishes = {name: form.cleaned_data.get(name, False) for name in ("drop_unused", "opening")}
            deadline = form.cleaned_data["deadline"] if "deadline" in form.changed_data else ...
            if job := engagements.assign(signed_in(request), form.teams(), deadline, **wishes):
                return redirect(job)
            messages.success(request, "Assigned. Each person finds their work in their inbox.")
            return redirect("people:people", project.pk)
    catalogue = subject if isinstance(subject, Catalogue) else None
    context = {"project": project, "subject": subject, "catalogue": catalogue, "form": form}
    return render(request, "people/assign.html", context)


@by_link
@require_GET
def inbox(request: HttpRequest, secret: str) -> HttpResponse:
    person = person_of_link(secret)
    speak(request, None)
    return render(request, "annotate/inbox.html", {"person": person, "work": workload.open_work(person)})
