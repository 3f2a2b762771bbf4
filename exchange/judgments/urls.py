from django.urls import path

from exchange.judgments import views

app_name = "judgments"
urlpatterns = [
    path("campaigns/<id:campaign_id>/judgments/", views.export, name="export"),
]
