"""Every page of a set with as many systems as it may have, and of its campaigns."""

import re
from html import unescape

from accounts.models import Project, User
from benchmarks.growth.site import cpu_seconds, run_jobs, translated_set
from benchmarks.reporting import report
from campaigns.assignment.subsets import subset_plan
from campaigns.design.drafts import create_campaign
from campaigns.lifecycle import close_campaign, open_campaign
from campaigns.team.annotators import add_annotators
from tests import make
from tests.study import simulate
from translation.access import runs_of

SYSTEMS = 100
SET_PAGES = [
    *("", "?q=L7", "systems/", "settings/", "checks/", "campaigns/goal/", "campaigns/new/"),
    *("scores/", "scores/differences/", "scores/invented-words/", "scores/learned/"),
    *("pictures/", "translate/", "output-uploads/"),
]
CAMPAIGN_PAGES = [
    *("", "settings/", "examples/", "extend/", "annotators/", "errors/", "plan/", "share/"),
    *("results/", "results/details/", "results/listings/", "results/slices/", "metrics/", "export/"),
]
DRAFT_PAGES = ["", "settings/", "plan/", "try/", "examples/"]
PROTOCOL_PAGES = {"direct_assessment": [], "ranking": [], "error_spans": [], "post_editing": ["edits/"]}
PROJECT_PAGES = ["", "sets/", "systems/", "campaigns/", "jobs/"]


def visit(browser, name: str, address: str) -> list[bool]:
    """The slower of two visits: one asks for the page's jobs, and the next shows their result."""
    replies = []

    def get(address: str) -> float:
        seconds = cpu_seconds(lambda: replies.append(browser.get(address, SERVER_NAME="localhost")))
        assert replies[-1].status_code == 200, (address, replies[-1].status_code)
        return seconds

    first, jobs, second = get(address), cpu_seconds(run_jobs), get(address)
    page = replies[-1].content.decode()
    note = f"{len(page) / 1e6:.2f} MB" + (f", after jobs of {jobs:.1f} s" if jobs > 0.1 else "")
    met = [report(f"{name} {address}", max(first, second), "s", at_most=1, note=note) and len(page) < 2e6]
    if charts := re.findall(r'<img src="([^"]+/files/[^"]+)"', page):
        met.append(report("  its slowest chart", max(get(unescape(one)) for one in charts), "s", at_most=1))
    return met


def judge(campaign) -> None:
    """By three simulated annotators, who prefer longer outputs."""
    annotators = add_annotators(campaign, 3)
    open_campaign(None, campaign)
    for annotator in annotators:
        simulate(annotator, lambda screen: [hash((len(text), 1)) % 100 / 100 for text in screen.texts])
    close_campaign(None, campaign)


def measure(project: Project, admin: User, share: float) -> list[bool]:
    browser, met = make.browser_of(admin), []
    met.append(
        report(
            "The plan of which systems meet", cpu_seconds(lambda: subset_plan(SYSTEMS, 5, 0)), "s", at_most=1
        )
    )
    for name, length in (("titles", 1), ("paragraphs", 25)):
        listing_set = translated_set(project, 30, SYSTEMS, length)
        for page in SET_PAGES:
            met += visit(browser, f"{SYSTEMS} systems' {name}:", f"/sets/{listing_set.pk}/{page}")
        for protocol, own_pages in PROTOCOL_PAGES.items():
            campaign = create_campaign(
                listing_set, list(runs_of(listing_set)), {protocol: {}}, seed=1, annotators_per_listing=2
            )
            for page in DRAFT_PAGES:
                met += visit(browser, f"  {protocol}, a draft:", f"/campaigns/{campaign.pk}/{page}")
            judge(campaign)
            for page in (*CAMPAIGN_PAGES, *own_pages):
                met += visit(browser, f"  {protocol}:", f"/campaigns/{campaign.pk}/{page}")
    for page in PROJECT_PAGES:
        met += visit(browser, "Their project:", f"/projects/{project.pk}/{page}")
    return met
