from html.parser import HTMLParser

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from campaigns.models import Campaign
from evalsite.navigation import TABS
from tests import make, study
from tests.analytics import marking
from tests.releases import shop


class Frame(HTMLParser):
    """A page's breadcrumb, rows of tabs and further links, each as a list of (label, address, is current)."""

    def __init__(self, response):
        super().__init__()
        assert response.status_code == 200
        self.rows, self.row, self.link = {"crumbs": [], "tabs": [], "further": []}, None, None
        self.feed(response.content.decode())

    def handle_starttag(self, tag, attributes):
        attributes = dict(attributes)
        if attributes.get("class") in self.rows:
            self.row = []
            self.rows[attributes["class"]].append(self.row)
        elif self.row is not None:
            self.link = attributes.get("href"), "aria-current" in attributes

    def handle_data(self, data):
        if self.link:
            self.row.append((data, *self.link))
            self.link = None

    def handle_endtag(self, tag):
        if tag in ("nav", "p"):
            self.row = None

    def labels(self, kind):
        return [label for row in self.rows[kind] for label, _, _ in row]


def test_every_page_that_tabs_lead_to_has_one_row_of_them_and_says_where_it_is(project, as_admin):
    judged = marking.marked(project)
    pages = [project, judged, judged.listing_set, study.opened(project, 1)]
    waiting, seen, reached = [one.get_absolute_url() for one in pages], set(), set()
    while waiting:
        if (address := waiting.pop()) in seen:
            continue
        seen.add(address)
        response = as_admin.get(address)
        reached.add(response.resolver_match.view_name)
        frame = Frame(response)
        ((crumbs,), (tabs,)) = frame.rows["crumbs"], frame.rows["tabs"]
        (marked,) = [url for _, url, current in tabs if current]
        assert len(tabs) <= 6 and crumbs[0][0] == project.name
        assert marked == address or crumbs[-1][2], address
        waiting += [url for row in (tabs, *frame.rows["further"]) for _, url, _ in row]
    of_one_language = [tabs for tabs in TABS if tabs.owner in ("project", "set", "campaign")]
    named = {page.route for tabs in of_one_language for tab in tabs.pages for page in (tab, *tab.further)}
    assert named - reached == {"edits:edits", "judgments:interpretation"}


def test_no_row_can_have_more_than_six_tabs():
    assert max(len(tabs.pages) for tabs in TABS) == 6


def test_a_page_below_a_tab_leads_back_up(project, as_lead):
    campaign = study.opened(project, 1)
    frame = Frame(as_lead.get(reverse("planning:plan", args=[campaign.pk])))
    assert frame.labels("crumbs") == [project.name, "Campaigns", campaign.name, "Plan"]
    assert frame.labels("tabs") == ["Overview", "Results", "Annotators", "Settings"]


def test_a_catalogue_keeps_the_projects_tabs_and_its_pages_lead_back_to_it(project, as_admin):
    catalogue = shop.catalogue(project, size=2)[0].catalogue
    home = catalogue.get_absolute_url()
    page = as_admin.get(home)
    assert Frame(page).rows["crumbs"][0][1:] == [(catalogue.name, None, True)]
    for route in (
        "campaigns:catalogue_campaigns",
        "listings:catalogue_settings",
        "exchange:catalogue_outputs",
    ):
        url = reverse(route, args=[catalogue.pk])
        assert f'href="{url}"' in page.text
        frame = Frame(as_admin.get(url))
        ((crumbs,), (tabs,)) = frame.rows["crumbs"], frame.rows["tabs"]
        assert tabs == Frame(page).rows["tabs"][0] and crumbs[-1] == (catalogue.name, home, False)
    assert [label for label, _, current in tabs if current] == ["Sets"] and tabs[-1][0] == "People"
    preview = as_admin.post(url, {"files": SimpleUploadedFile("new.csv", b"id,output_de\n1,Stuhl\n")}).url
    for address in (preview, reverse("people:assign_catalogue", args=[catalogue.pk])):
        assert Frame(as_admin.get(address)).rows["crumbs"][0][-1] == (catalogue.name, home, False)
    language = Frame(as_admin.get(catalogue.published_sets[0].get_absolute_url()))
    assert language.labels("crumbs") == [project.name, "Sets", catalogue.name]


def test_training_stands_under_systems_and_a_lead_is_offered_no_page_of_admins(project, as_lead):
    listing_set = make.listing_set(project, 2)
    make.run(listing_set, "Ours", lambda n: f"Stuhl {n}")
    response = as_lead.get(reverse("translation:project_systems", args=[project.pk]))
    assert Frame(response).labels("further") == [
        "Translators",
        "Models",
        "Study in one step",
        "Compare corpora",
    ]
    assert "Ours" in response.text and "Train a model" not in response.text
    assert Frame(as_lead.get(project.get_absolute_url())).labels("further") == ["Jobs"]
    assert "Settings" not in Frame(as_lead.get(listing_set.get_absolute_url())).labels("tabs")


def test_a_viewer_has_no_tabs(project):
    viewer = make.browser_of(make.member(project, "viewer"))
    assert Frame(viewer.get(project.get_absolute_url())).labels("tabs") == []


def test_a_campaign_named_after_its_set_does_not_say_so_twice(project, as_lead):
    campaign = study.opened(project, 1, name="First round")
    name = campaign.listing_set.name
    assert f">{name}</a>." in as_lead.get(campaign.get_absolute_url()).text
    Campaign.objects.update(name=name)
    heading = as_lead.get(campaign.get_absolute_url()).text.partition("<h1>")[2].partition("</div>")[0]
    assert heading.count(name) == 1 and campaign.listing_set.get_absolute_url() in heading
