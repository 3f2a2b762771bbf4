"""The site's tabs and breadcrumb. A page shows one row of tabs: those of the thing that it belongs to."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django import template
from django.urls import reverse

from accounts.access import is_admin, is_viewer
from campaigns.models import Campaign
from exchange.judgments.remarks import has_edits, has_remarks

register = template.Library()


@dataclass(frozen=True)
class Page:
    """A tab, or one of the `further` pages that a tab links to. Its route takes the id of the tabs' owner."""

    label: str | Callable[[Any], str]
    route: str
    # Other routes that stand under it. "app:*" means all of an app's that no page names.
    also: Sequence[str] = ()
    further: Sequence["Page"] = ()
    when: Callable[[Any], bool] = lambda owner: True
    for_admins: bool = False


class Tabs(NamedTuple):
    owner: str  # its name in a page's context
    label: str
    under: Page | None  # the project's tab that lists such owners
    pages: Sequence[Page]


def _has_opened(campaign: Campaign) -> bool:
    return campaign.state != Campaign.State.DRAFT


def _takes_answers(campaign: Campaign) -> bool:
    return campaign.state != Campaign.State.CLOSED


def _compares(campaign: Campaign) -> bool:
    return not campaign.confirms_findings


# A catalogue has no tabs of its own: newcomers land there, and go on to the project's people and releases.
CATALOGUE = ["translation:catalogue", "campaigns:catalogue_campaigns", "listings:catalogue_settings"]
SETS = Page(
    "Sets",
    "listings:sets",
    ["exchange:*", *CATALOGUE],
    [Page("Glossary", "glossaries:glossary", ["glossaries:*"])],
)
GOALS = ["planning:goals", "planning:catalogue_goals"]
CAMPAIGNS = Page(
    "Campaigns",
    "campaigns:list",
    ["campaigns:*", "judgments:*", "people:assign_campaign", "people:assign_catalogue", *GOALS],
)
PROJECT = [
    Page(
        "Overview",
        "project",
        further=[Page("Jobs", "worker:jobs", ["worker:*"]), Page("Log", "accounts:log", for_admins=True)],
    ),
    SETS,
    Page(
        "Systems",
        "translation:project_systems",
        further=[
            Page("Translators", "services:translators", ["services:*"]),
            Page("Models", "training:models", ["training:*"]),
            Page("Study in one step", "study:studies", ["study:*"]),
            Page("Compare corpora", "training:corpora"),
        ],
    ),
    CAMPAIGNS,
    Page("Releases", "releases:programmes", ["releases:*"]),
    Page(
        "People",
        "people:people",
        ["people:*"],
        [Page("Members", "accounts:members", ["accounts:*", "people:invite"], for_admins=True)],
    ),
]
SET = [
    Page(
        lambda one: f"{one.whole_word.capitalize()}s",
        "translation:set",
        further=[Page("Pictures", "exchange:pictures", for_admins=True)],
    ),
    Page(
        "Systems",
        "translation:systems",
        ["translation:edit_run", "translation:edit_system", "training:choose_model"],
    ),
    Page("Checks", "findings:checks"),
    Page(
        "Scores",
        "scoring:scores",
        further=[
            Page("Compare two systems", "scoring:differences"),
            Page("Invented words", "scoring:invented"),
            Page("Learned metrics", "scoring:learned", ["scoring:start_learned"]),
            Page("Upload scores", "meta:upload", for_admins=True),
        ],
    ),
    Page("Export", "exchange:export"),
    Page("Settings", "exchange:set_settings", for_admins=True),
]
CAMPAIGN = [
    Page(
        "Overview",
        "campaigns:campaign",
        ["campaigns:extend"],
        [
            Page("Plan", "planning:plan", when=lambda one: _compares(one) and not one.imported),
            Page(
                "Practice and attention checks",
                "campaigns:examples",
                when=lambda one: _compares(one) and _takes_answers(one),
            ),
            Page("Crowd", "campaigns:open_link", when=_takes_answers),
            Page("Imported file", "judgments:interpretation", when=lambda one: one.imported),
        ],
    ),
    Page(
        "Results",
        "analytics:results",
        ["analytics:*", "findings:confirmations"],
        [
            Page("Details", "analytics:details", when=_compares),
            Page("Metrics", "meta:metrics", when=_compares),
            Page("Export", "analytics:export", when=_compares),
        ],
        _has_opened,
    ),
    Page("Errors", "errors:errors", ["errors:*"], when=lambda one: _has_opened(one) and has_remarks(one)),
    Page("Edits", "edits:edits", ["edits:*"], when=lambda one: _has_opened(one) and has_edits(one)),
    Page("Annotators", "quality:annotators", ["quality:*", "campaigns:edit_annotator"], when=_has_opened),
    Page("Settings", "campaigns:settings"),
]
ALL_LANGUAGES = [
    Page("Overview", "campaigns:catalogue_campaign"),
    Page("Results", "analytics:languages", further=[Page("Details", "analytics:language_details")]),
]
TABS = [
    Tabs("group", "Campaign", CAMPAIGNS, ALL_LANGUAGES),
    Tabs("campaign", "Campaign", CAMPAIGNS, CAMPAIGN),
    Tabs("set", "Set", SETS, SET),
    Tabs("project", "Project", None, PROJECT),
]


class TabLink(NamedTuple):
    label: str
    url: str
    current: bool = False


class Navigation(NamedTuple):
    label: str
    of_project: bool
    crumbs: list[TabLink]  # after the project
    tabs: list[TabLink]
    further: list[TabLink]


@register.simple_tag(takes_context=True)
def navigation(context: template.Context) -> Navigation | None:
    request, project = context.get("request"), context.get("project")
    if not request or not project or is_viewer(request.user, project):
        return None
    route = request.resolver_match.view_name
    found = next((place for place in _places(route) if context.get(place[0].owner)), None)
    if found is None:
        return None
    tabs, tab, page = found
    owner, admin = context[tabs.owner], is_admin(request.user, project)

    def links(pages: Sequence[Page]) -> list[TabLink]:
        shown = (one for one in pages if one is tab or ((admin or not one.for_admins) and one.when(owner)))
        return [_link(one, owner, current=one is tab) for one in shown]

    crumbs = [_link(tabs.under, project)] if tabs.under else []
    catalogues = {"project": context.get("catalogue"), "set": getattr(owner, "catalogue", None)}
    if catalogue := catalogues.get(tabs.owner):
        url = catalogue.get_absolute_url()
        crumbs.append(TabLink(str(catalogue), url, current=url == request.path))
    if page is not tab:
        crumbs += [TabLink(str(owner), owner.get_absolute_url())] if tabs.under else []
        crumbs.append(_link(page, owner, current=route == page.route))
    further = links(tab.further) if route == tab.route else []
    return Navigation(tabs.label, tabs.under is None, crumbs, links(tabs.pages), further)


def _places(route: str) -> Iterator[tuple[Tabs, Page, Page]]:
    """The tabs, the tab and the page that a route stands under, the closest match first."""
    for name in (route, f"{route.partition(':')[0]}:*"):
        for tabs in TABS:
            for tab in tabs.pages:
                yield from ((tabs, tab, one) for one in (tab, *tab.further) if name in (one.route, *one.also))


def _link(page: Page, owner: Any, *, current: bool = False) -> TabLink:
    label = page.label if isinstance(page.label, str) else page.label(owner)
    return TabLink(label, reverse(page.route, args=[owner.pk]), current)
