from django.urls import path

from exchange.judgments import views

app_name = "judgments"
urlpatterns = [
    path("campaigns/<id:campaign_id>/judgments/", views.export, name="export"),
    path("campaigns/<id:campaign_id>/import/", views.interpretation, name="interpretation"),
    path("campaigns/<id:campaign_id>/import/again/", views.read_again, name="read_again"),
    path("projects/<id:project_id>/judgment-uploads/", views.upload, name="upload"),
    path("judgment-uploads/<id:upload_id>/", views.preview, name="preview"),
    path("judgment-uploads/<id:upload_id>/discard/", views.discard, name="discard"),
]
