from django.urls import path

from training.views import library, model, trials

app_name = "training"
urlpatterns = [
    path("projects/<id:project_id>/models/", library.model_list, name="models"),
    path("projects/<id:project_id>/models/new/", library.new_model, name="new"),
    path("projects/<id:project_id>/models/upload/", library.upload, name="upload"),
    path("projects/<id:project_id>/split/", library.split, name="split"),
    path("projects/<id:project_id>/corpus-studies/", library.corpora, name="corpora"),
    path("models/<id:model_id>/", model.model_page, name="model"),
    path("models/<id:model_id>/curves/", model.curves, name="curves"),
    path("models/<id:model_id>/curves/<slug:name>.svg", model.chart, name="chart"),
    path("models/<id:model_id>/archive/", model.download, name="download"),
    path("models/<id:model_id>/arpa/", model.arpa, name="arpa"),
    path("models/<id:model_id>/delete/", model.delete, name="delete"),
    *(
        path(
            f"models/<id:model_id>/{action.replace('_', '-')}/",
            model.use_on_set,
            {"action": action},
            name=action,
        )
        for action in model.ACTIONS
    ),
    path("sets/<id:set_id>/translate/", model.choose_model, name="choose_model"),
    path("models/<id:model_id>/try/", trials.try_title, name="try"),
    path("runs/<id:run_id>/explain/", trials.explain, name="explain"),
    path("trials/<id:trial_id>/", trials.trial_page, name="trial"),
]
