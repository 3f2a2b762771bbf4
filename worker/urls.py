from django.urls import path

from worker import views

app_name = "worker"
urlpatterns = [
    path("projects/<id:project_id>/jobs/", views.job_list, name="jobs"),
    path("jobs/<id:job_id>/", views.job_page, name="job"),
    path("jobs/<id:job_id>/progress/", views.job_progress, name="progress"),
    path("jobs/<id:job_id>/cancel/", views.cancel, name="cancel"),
    path("jobs/<id:job_id>/retry/", views.retry, name="retry"),
]
