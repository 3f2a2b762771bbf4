from tests.routes import LEAD, Route
from tests.routes.campaigns import campaign, draft, judged


def file(name):
    return lambda world: [*judged(world), name]


ANY_CAMPAIGN = [Route(LEAD, draft), Route(LEAD, campaign), Route(LEAD, judged)]

ROUTES = {
    "analytics:results": ANY_CAMPAIGN,
    "analytics:listings": ANY_CAMPAIGN,
    "analytics:slices": ANY_CAMPAIGN,
    "analytics:export": ANY_CAMPAIGN,
    "analytics:file": Route(LEAD, file("systems.csv")),
    "analytics:slices_file": Route(LEAD, file("slices.csv")),
    "judgments:export": Route(LEAD, judged),
}
