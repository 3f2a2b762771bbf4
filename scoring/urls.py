from django.urls import path

from scoring import views

app_name = "scoring"
urlpatterns = [
    path("sets/<id:set_id>/scores/", views.scores, name="scores"),
    path("sets/<id:set_id>/scores/differences/", views.differences, name="differences"),
    path("sets/<id:set_id>/scores/invented-words/", views.invented, name="invented"),
]
