"""Campaigns with too little to say give pages that explain themselves."""

import re

import pytest
from django.urls import reverse

from campaigns.lifecycle import close_campaign
from campaigns.protocols import PROTOCOLS
from tests import study
from tests.analytics.reading import details_url, imported, results_url, words_of

BOTH = ("adequacy", "ranking")
HEADER = "annotator,listing,system,score,rank\n"


def grid(score, rank, annotators="ab", listings="123"):
    rows = (
        f"{a},{n},{s},{score(a, n, s)},{rank(a, n, s)}\n" for a in annotators for n in listings for s in "AB"
    )
    return HEADER + "".join(rows)


def varied(annotator, listing, system):
    return 1 + (ord(annotator) + ord(listing) * ord(system)) % 2


FILES = {
    "one annotator": (grid(varied, varied, annotators="a"), "Nothing was judged by two annotators"),
    "one listing": (grid(varied, varied, listings="1"), "cannot be tested"),
    "all answers equal": (grid(lambda *_: 3, lambda *_: 1), "every comparison of the two was a tie"),
    "an unbeaten system": (
        grid(lambda a, n, s: "BA".index(s), lambda a, n, s: 1 + (s == "B")),
        "Bradley-Terry",
    ),
    "no overlap": (
        "annotator,listing,system,score\na,1,A,1\na,2,A,2\nb,3,B,4\nb,4,B,3\n",
        "cannot be compared",
    ),
    "one answer": ("annotator,listing,system,score\na,1,A,1\n", "nothing to compare it with"),
}


def every_page(browser, campaign):
    """The words of the details, once all pages and charts have been seen to be sound."""
    urls = [
        results_url(campaign, rest) for rest in ("details/", "", "listings/", "slices/", "files/report.html")
    ]
    pages = [words_of(browser.get(url)) for url in (*urls, reverse("analytics:export", args=[campaign.pk]))]
    for page in pages:
        assert not re.findall(r"\b(?:nan|NaN|inf|None(?! of it))\b", page)
    return pages[0]


@pytest.mark.parametrize("case", FILES)
def test_a_degenerate_file_gives_a_page_that_explains_itself(api, as_lead, project, case):
    content, explanation = FILES[case]
    assert explanation in every_page(as_lead, imported(api, project, content))


def test_a_campaign_without_judgments_says_what_to_do(as_lead, project):
    campaign = study.opened(project, 2, BOTH)
    assert "Send each annotator their link" in every_page(as_lead, campaign)
    close_campaign(None, campaign)
    assert "closed before any answer counted" in every_page(as_lead, campaign)


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_protocol_gets_a_verdict(as_lead, project, protocol):
    pictures = PROTOCOLS[protocol].studies_pictures
    campaign = study.judged(project, 2, [protocol], pictures=pictures, annotators=2, annotators_per_listing=2)
    assert "Download everything" in words_of(as_lead.get(results_url(campaign)))
    page = words_of(as_lead.get(details_url(campaign)))
    # A protocol that shows no translations judges the listings.
    assert ("Alpha and Gamma" if PROTOCOLS[protocol].screen_size else "Difficulty") in page
    assert ("Standardised scores" in page) == (protocol in ("direct_assessment", "error_spans"))
