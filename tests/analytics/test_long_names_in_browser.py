from tests.analytics.reading import imported, results_url
from tests.analytics.sample_site import TWELVE
from tests.browsers import DESKTOP, PHONE


def test_long_names_leave_their_figures_in_sight(open_page, api, lead, project):
    rows = "".join(f"ann,L{n},{name},{n + at}\n" for n in range(3) for at, name in enumerate(TWELVE[4:9]))
    campaign = imported(api, project, "annotator,listing,system,score\n" + rows)
    page = open_page(results_url(campaign), lead)
    for size in (DESKTOP, PHONE):
        page.set_viewport_size(size)
        for name in ("systems", "score-leaderboard"):
            frame, figure = (
                page.locator(f"#table-{name} {part}").first.bounding_box() for part in (".scroll", "td")
            )
            assert figure["x"] + figure["width"] <= frame["x"] + frame["width"] + 1
