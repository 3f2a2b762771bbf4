from uuid import uuid4

from tests.routes import ADMIN, LEAD, SIGNED_IN, Route
from tests.routes.spine import listing_set, project, run


def made(world):
    point = {"step": 10, "loss": 2.0, "dev_bleu": None, "seconds_left": None}
    return world.project.trained_models.create(name=uuid4().hex, engine="pbsmt", curve=[point])


def model(world):
    return [made(world).pk]


def trial(world):
    return [made(world).trials.create(source="red chair").pk]


def study(world):
    sets = {"training_sets": [world.set.pk], "test_set": world.set.pk}
    return [world.project.studies.create(name="Study", sets=sets).pk]


def read_and_add(arguments, adding="post"):
    return [Route(LEAD, arguments), Route(ADMIN, arguments, adding)]


ROUTES = {
    "training:models": Route(LEAD, project),
    "training:new": Route(ADMIN, project, "get post"),
    "training:upload": Route(ADMIN, project, "post"),
    "training:split": Route(ADMIN, project, "get post"),
    "training:corpora": read_and_add(project),
    "training:model": Route(LEAD, model),
    "training:curves": Route(LEAD, model),
    "training:chart": Route(LEAD, lambda world: [*model(world), "loss"]),
    "training:download": Route(ADMIN, model),
    "training:arpa": Route(ADMIN, model, "get post"),
    "training:delete": Route(ADMIN, model, "post"),
    "training:translate": Route(ADMIN, model, "post"),
    "training:back_translate": Route(ADMIN, model, "post"),
    "training:check_pictures": Route(ADMIN, model, "post"),
    "training:choose_model": Route(ADMIN, listing_set),
    "training:try": Route(LEAD, model, "post"),
    "training:explain": Route(LEAD, run, "post"),
    "training:trial": Route(LEAD, trial),
    "api:engines": Route(SIGNED_IN),
    "api:models": read_and_add(project),
    "api:upload_model": Route(ADMIN, project, "post"),
    "api:corpus_studies": read_and_add(project),
    "api:model": read_and_add(model, "delete"),
    "api:model_archive": Route(ADMIN, model),
    "api:model_arpa": Route(ADMIN, model, "get post"),
    "api:translate": Route(ADMIN, model, "post"),
    "api:back_translate": Route(ADMIN, model, "post"),
    "api:check_pictures": Route(ADMIN, model, "post"),
    "api:try_title": Route(LEAD, model, "post"),
    "api:explain": Route(LEAD, run, "post"),
    "api:trial": Route(LEAD, trial),
    "api:split_set": Route(ADMIN, listing_set, "post"),
    "study:studies": read_and_add(project),
    "study:demo": Route(ADMIN, project, "get post"),
    "study:study": Route(LEAD, study),
    "study:steps": Route(LEAD, study),
    "study:resume": Route(ADMIN, study, "post"),
    "study:delete": Route(ADMIN, study, "post"),
    "api:studies": read_and_add(project),
    "api:demo_study": Route(ADMIN, project, "post"),
    "api:study": read_and_add(study, "delete"),
    "api:resume_study": Route(ADMIN, study, "post"),
}
