from django.urls import path

from listings import views

app_name = "listings"
urlpatterns = [
    path("projects/<id:project_id>/sets/", views.set_list, name="sets"),
    path("sets/<id:set_id>/rename/", views.rename_set, name="rename_set"),
    path("sets/<id:set_id>/delete/", views.delete_set, name="delete_set"),
    path("pictures/<id:picture_id>/", views.picture, name="picture"),
    path("pictures/<id:picture_id>/small/", views.thumbnail, name="thumbnail"),
]
