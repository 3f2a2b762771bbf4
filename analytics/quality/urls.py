from django.urls import path

from analytics.quality import views

app_name = "quality"
urlpatterns = [
    path("campaigns/<id:campaign_id>/annotators/", views.annotator_list, name="annotators"),
    path("campaigns/<id:campaign_id>/annotators/links.csv", views.links, name="links"),
    path("campaigns/<id:campaign_id>/annotators/time-worked.csv", views.time_worked, name="time_worked"),
    path("annotators/<id:annotator_id>/", views.annotator_page, name="annotator"),
    path("annotators/<id:annotator_id>/exclude/", views.exclude, name="exclude"),
    path("annotators/<id:annotator_id>/restore/", views.restore, name="restore"),
    path("annotators/<id:annotator_id>/erase/", views.erase, name="erase"),
]
