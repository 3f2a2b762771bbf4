from django.urls import path

from analytics.planning import goal_views, views

app_name = "planning"
urlpatterns = [
    path("sets/<id:set_id>/campaigns/goal/", goal_views.for_set, name="goals"),
    path("catalogues/<id:catalogue_id>/campaigns/goal/", goal_views.for_catalogue, name="catalogue_goals"),
    path("sets/<id:set_id>/plan/", views.form_answer, name="form_answer"),
    path("catalogues/<id:catalogue_id>/plan/", views.catalogue_form_answer, name="catalogue_form_answer"),
    path("campaigns/<id:campaign_id>/plan/", views.plan, name="plan"),
    path("campaigns/<id:campaign_id>/larger/", goal_views.larger, name="larger"),
    path("projects/<id:project_id>/plan/<str:file>", views.chart, name="chart"),
]
