from django.urls import path

from analytics.results import language_views, sharing, views

app_name = "analytics"
urlpatterns = [
    path("campaigns/<id:campaign_id>/results/", views.results, name="results"),
    path("campaigns/<id:campaign_id>/results/details/", views.details, name="details"),
    path("campaigns/<id:campaign_id>/results/files/<str:name>", views.file, name="file"),
    path("campaigns/<id:campaign_id>/results/listings/", views.listings, name="listings"),
    path("campaigns/<id:campaign_id>/results/slices/", views.slices, name="slices"),
    path("campaigns/<id:campaign_id>/results/slices/files/<str:name>", views.slices_file, name="slices_file"),
    path("campaigns/<id:campaign_id>/export/", views.export, name="export"),
    path("catalogue-campaigns/<id:group_id>/results/", language_views.results, name="languages"),
    path(
        "catalogue-campaigns/<id:group_id>/results/details/", language_views.details, name="language_details"
    ),
    path(
        "catalogue-campaigns/<id:group_id>/results/files/<str:name>",
        language_views.file,
        name="languages_file",
    ),
    path("campaigns/<id:campaign_id>/share/", sharing.sharing, name="sharing"),
    path("shared-links/<id:link_id>/revoke/", sharing.revoke, name="unshare"),
    path("r/<slug:secret>/", sharing.shared_page, name="shared"),
]
