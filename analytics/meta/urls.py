from django.urls import path

from analytics.meta import views

app_name = "meta"
urlpatterns = [
    path("campaigns/<id:campaign_id>/metrics/", views.metrics, name="metrics"),
    path("campaigns/<id:campaign_id>/metrics/files/<str:name>", views.file, name="file"),
    path("sets/<id:set_id>/scores/uploads/", views.upload, name="upload"),
    path("sets/<id:set_id>/scores/uploads/delete/", views.delete_scores, name="delete_scores"),
    path("sets/<id:set_id>/scores/files/<str:name>", views.scores_file, name="scores_file"),
]
