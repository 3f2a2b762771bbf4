from campaigns.findings.confirming import start_confirming
from checking.findings import FindingSelection
from checking.glossary import store_upload
from checking.status import kept_checked, status_of
from tests.jobs import run_queued
from tests.routes import LEAD, VIEWER, Route
from tests.routes.spine import listing_set, project
from translation.checks import Entry


def checked(world):
    kept_checked(world.set)
    run_queued()
    return [world.set.pk]


def confirming(world):
    checked(world)
    return [start_confirming(world.lead, FindingSelection(status_of(world.set))).pk]


def entry(world):
    return [world.project.glossary_entries.create(term="Apple", do_not_translate=True).pk]


def upload(world):
    return [store_upload(world.project, "terms.csv", [Entry("Apple", do_not_translate=True)], []).pk]


def glossary_file(world):
    return [world.project.pk, "csv"]


ROUTES = {
    "findings:checks": Route(LEAD, checked, "get post"),
    "findings:baseline": Route(LEAD, listing_set, "post"),
    "findings:download": Route(LEAD, checked),
    "findings:confirm": Route(LEAD, checked, "post"),
    "findings:confirmations": Route(VIEWER, confirming),
    "findings:confirmations_file": Route(LEAD, confirming),
    "glossaries:glossary": Route(LEAD, project),
    "glossaries:add": Route(LEAD, project, "get post"),
    "glossaries:upload": Route(LEAD, project, "get post"),
    "glossaries:download": Route(LEAD, glossary_file),
    "glossaries:edit": Route(LEAD, entry, "get post"),
    "glossaries:delete": Route(LEAD, entry, "post"),
    "glossaries:preview": Route(LEAD, upload, "get post"),
    "glossaries:discard": Route(LEAD, upload, "post"),
    "api:checks": Route(LEAD, checked),
    "api:check_settings": Route(LEAD, listing_set, "get patch"),
    "api:findings": Route(LEAD, checked),
    "api:findings_file": Route(LEAD, checked),
    "api:confirm_findings": Route(LEAD, checked, "post"),
    "api:confirmations": Route(VIEWER, confirming),
    "api:glossary": Route(LEAD, project, "get post"),
    "api:glossary_uploads": Route(LEAD, project, "get post"),
    "api:glossary_file": Route(LEAD, glossary_file),
    "api:glossary_entry": Route(LEAD, entry, "get patch delete"),
    "api:glossary_upload": Route(LEAD, upload, "get patch delete"),
}
