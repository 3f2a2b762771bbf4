from campaigns.catalogues.languages import start_campaigns
from tests.routes import LEAD, VIEWER, Route
from tests.routes.spine import catalogue


def group(world, open=True):
    catalogue(world)
    systems = [run.name for run in world.runs]
    made = start_campaigns(
        world.admin, world.set.catalogue, {world.set: 1}, systems, {"adequacy": {}}, open=open
    )
    return [made.pk]


def drafts(world):
    return group(world, open=False)


def table(world):
    return [*group(world), "adequacy-languages.csv"]


ROUTES = {
    "campaigns:catalogue_campaigns": Route(LEAD, catalogue),
    "campaigns:new_catalogue_campaign": Route(LEAD, catalogue, "get post"),
    "campaigns:catalogue_campaign": Route(LEAD, group),
    "campaigns:catalogue_links": Route(LEAD, drafts),
    "campaigns:open_languages": Route(LEAD, drafts, "post"),
    "campaigns:pause_languages": Route(LEAD, group, "post"),
    "campaigns:close_languages": Route(LEAD, group, "post"),
    "planning:catalogue_goals": Route(LEAD, catalogue, "get post"),
    "planning:catalogue_form_answer": Route(LEAD, catalogue, "post"),
    "analytics:languages": Route(VIEWER, group),
    "analytics:language_details": Route(VIEWER, group),
    "analytics:languages_file": Route(VIEWER, table),
    "api:catalogue_campaigns": Route(LEAD, catalogue, "get post"),
    "api:catalogue_campaign": Route(LEAD, drafts),
    "api:open_languages": Route(LEAD, drafts, "post"),
    "api:pause_languages": Route(LEAD, group, "post"),
    "api:close_languages": Route(LEAD, group, "post"),
    "api:language_results": Route(LEAD, drafts),
    "api:languages_file": Route(LEAD, table),
}
