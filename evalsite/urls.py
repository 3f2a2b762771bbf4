from importlib.util import find_spec

from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView

from evalsite import views

PAGES = [
    "accounts.urls",
    "worker.urls",
    "listings.urls",
    "translation.urls",
    "translation.scoring.urls",
    "translation.training.urls",
    "campaigns.urls",
    "exchange.urls",
    "exchange.judgments.urls",
    "analytics.urls",
    "analytics.meta.urls",
    "analytics.planning.urls",
    "analytics.quality.urls",
    "evalsite.study.urls",
]


def there(module: str) -> bool:
    try:
        return find_spec(module) is not None
    except ModuleNotFoundError:
        return False


API = [module.removesuffix("urls") + "api" for module in PAGES]

api = [
    path("", login_not_required(SpectacularSwaggerSplitView.as_view(url_name="api:schema")), name="docs"),
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    *(path("", include(module)) for module in API if there(module)),
]
urlpatterns = [
    # First, since patterns are tried in order and nearly every request is an annotator's.
    path("", include("campaigns.annotating.urls")),
    path("", views.home, name="home"),
    path("healthz", views.health, name="health"),
    path("demo/", views.add_demo, name="add_demo"),
    path("projects/<id:project_id>/", views.project_page, name="project"),
    path("api/v1/", include((api, "api"))),
    *(path("", include(module)) for module in PAGES if there(module)),
]
