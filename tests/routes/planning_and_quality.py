from tests.routes import LEAD, Route
from tests.routes.campaigns import annotator, campaign, draft, judged

ROUTES = {
    "planning:goals": Route(LEAD, lambda w: [w.set.pk], "get post"),
    "planning:form_answer": Route(LEAD, lambda w: [w.set.pk], "post"),
    "planning:plan": [Route(LEAD, draft), Route(LEAD, judged)],
    "planning:larger": Route(LEAD, judged),
    "planning:chart": Route(LEAD, lambda w: [w.project.pk, "power.svg"]),
    "api:plan": Route(LEAD, draft),
    "api:looks": Route(LEAD, campaign),
    "quality:annotators": [Route(LEAD, campaign), Route(LEAD, judged)],
    "quality:links": Route(LEAD, campaign),
    "quality:time_worked": Route(LEAD, campaign),
    "quality:annotator": Route(LEAD, annotator),
    "quality:exclude": Route(LEAD, annotator, "post"),
    "quality:restore": Route(LEAD, annotator, "post"),
    "quality:erase": Route(LEAD, annotator, "post"),
    "api:quality": Route(LEAD, judged),
    "api:time_worked": Route(LEAD, campaign),
    "api:exclude": Route(LEAD, annotator, "post"),
    "api:restore": Route(LEAD, annotator, "post"),
    "api:erase": Route(LEAD, annotator, "get post"),
}
