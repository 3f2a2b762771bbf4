from collections.abc import Callable

from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.access import access_project
from accounts.endpoints import Endpoint
from accounts.models import User
from listings.access import access_set
from listings.models import ListingSet
from training import archives, serializers
from training.access import access_model, access_trial, models_of, set_by_id, with_sets
from training.experiments import trials
from training.experiments.back_translation import start_back_translation
from training.experiments.corpus_comparison import corpus_studies_of, start_corpus_study
from training.experiments.picture_check import start_picture_check
from training.lifecycle import delete_model, start_training
from training.models import TrainedModel
from training.plans import TrainingPlan
from training.serializers import TrainedModelSerializer, TrialSerializer
from training.split_job import start_split
from training.translate_job import start_translation
from translation.access import access_run
from translation.engines import all_engines
from worker.api import JobSerializer
from worker.models import Job

QUEUED = {202: JobSerializer}


class Engines(Endpoint):
    serializer_class = serializers.EngineSerializer

    @extend_schema(responses=serializers.EngineSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page(all_engines())


class Models(Endpoint):
    serializer_class = TrainedModelSerializer

    @extend_schema(responses=TrainedModelSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.page(models_of(access_project(self.user, project_id)).prefetch_related("uses"))

    @extend_schema(request=serializers.NewModelSerializer, responses={202: TrainedModelSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        """Train a model."""
        project = access_project(self.user, project_id, admin=True)
        plan = TrainingPlan(**with_sets(project, self.valid(serializers.NewModelSerializer)))
        return self.one(start_training(self.user, project, plan), 202)


class ModelUploads(Endpoint):
    serializer_class = TrainedModelSerializer
    parser_classes = [MultiPartParser]

    @extend_schema(request=serializers.ModelUploadSerializer, responses={202: TrainedModelSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        project = access_project(self.user, project_id, admin=True)
        values = self.valid(serializers.ModelUploadSerializer)
        return self.one(archives.upload_model(self.user, project, **values), 202)


class OneModel(Endpoint):
    serializer_class = TrainedModelSerializer

    def get(self, request: Request, model_id: int) -> Response:
        return self.one(access_model(self.user, model_id))

    def delete(self, request: Request, model_id: int) -> Response:
        delete_model(self.user, access_model(self.user, model_id, admin=True))
        return Response(status=204)


class Archive(Endpoint):
    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, model_id: int) -> FileResponse:
        return archives.download_model(self.user, access_model(self.user, model_id, admin=True))


class Arpa(Endpoint):
    serializer_class = JobSerializer

    @extend_schema(responses={(200, "application/gzip"): OpenApiTypes.BINARY})
    def get(self, request: Request, model_id: int) -> FileResponse:
        return archives.download_arpa(self.user, access_model(self.user, model_id, admin=True))

    @extend_schema(request=None, responses=QUEUED)
    def post(self, request: Request, model_id: int) -> Response:
        """Write a PBSMT model's language model as an ARPA file, which GET then gives."""
        model = access_model(self.user, model_id, admin=True)
        return self.one(archives.start_arpa_export(self.user, model), 202)


class OnSet(Endpoint):
    serializer_class = JobSerializer
    start: Callable[[User, TrainedModel, ListingSet], Job]

    @extend_schema(request=serializers.ChosenSetSerializer, responses=QUEUED)
    def post(self, request: Request, model_id: int) -> Response:
        model = access_model(self.user, model_id, admin=True)
        listing_set = set_by_id(model.project, self.valid(serializers.ChosenSetSerializer)["listing_set"])
        return self.one(self.start(self.user, model, listing_set), 202)


class Translate(OnSet):
    """Translate a set. The job's result has the new `run`, and a `warning` of listings seen in training."""

    start = staticmethod(start_translation)


class BackTranslate(OnSet):
    """Back-translate a monolingual set. The job's result has the new, synthetic `listing_set`."""

    start = staticmethod(start_back_translation)


class CheckPictures(OnSet):
    """Translate a set with its own and with shuffled pictures. The job's result has `uses_picture`."""

    start = staticmethod(start_picture_check)


class Split(Endpoint):
    serializer_class = JobSerializer

    @extend_schema(request=serializers.SplitSerializer, responses=QUEUED)
    def post(self, request: Request, set_id: int) -> Response:
        """Copy a set's listings into new sets. The job's result has their ids, by name, in `sets`."""
        listing_set = access_set(self.user, set_id, admin=True)
        return self.one(start_split(self.user, listing_set, **self.valid(serializers.SplitSerializer)), 202)


class CorpusStudies(Endpoint):
    """Perplexities of language models of some sets on others. They are the job's result."""

    serializer_class = JobSerializer

    @extend_schema(responses=JobSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return self.page(corpus_studies_of(access_project(self.user, project_id)))

    @extend_schema(request=serializers.CorpusStudySerializer, responses=QUEUED)
    def post(self, request: Request, project_id: int) -> Response:
        project = access_project(self.user, project_id, admin=True)
        values = with_sets(project, self.valid(serializers.CorpusStudySerializer))
        return self.one(start_corpus_study(self.user, project, **values), 202)


class TryTitle(Endpoint):
    serializer_class = TrialSerializer

    @extend_schema(request=serializers.NewTrialSerializer, responses={202: TrialSerializer})
    def post(self, request: Request, model_id: int) -> Response:
        model = access_model(self.user, model_id)
        values = self.valid(serializers.NewTrialSerializer)
        return self.one(trials.try_title(self.user, model, values["source"], values.get("picture")), 202)


class Explain(Endpoint):
    serializer_class = TrialSerializer

    @extend_schema(request=serializers.ChosenListingSerializer, responses={202: TrialSerializer})
    def post(self, request: Request, run_id: int) -> Response:
        run = access_run(self.user, run_id)
        listing_id = self.valid(serializers.ChosenListingSerializer)["listing"]
        return self.one(trials.explain_output(self.user, run, listing_id), 202)


class OneTrial(Endpoint):
    serializer_class = TrialSerializer

    def get(self, request: Request, trial_id: int) -> Response:
        return self.one(access_trial(self.user, trial_id))


urlpatterns = [
    path("engines/", Engines.as_view(), name="engines"),
    path("projects/<id:project_id>/models/", Models.as_view(), name="models"),
    path("projects/<id:project_id>/models/upload/", ModelUploads.as_view(), name="upload_model"),
    path("projects/<id:project_id>/corpus-studies/", CorpusStudies.as_view(), name="corpus_studies"),
    path("models/<id:model_id>/", OneModel.as_view(), name="model"),
    path("models/<id:model_id>/archive/", Archive.as_view(), name="model_archive"),
    path("models/<id:model_id>/arpa/", Arpa.as_view(), name="model_arpa"),
    path("models/<id:model_id>/translate/", Translate.as_view(), name="translate"),
    path("models/<id:model_id>/back-translate/", BackTranslate.as_view(), name="back_translate"),
    path("models/<id:model_id>/check-pictures/", CheckPictures.as_view(), name="check_pictures"),
    path("models/<id:model_id>/try/", TryTitle.as_view(), name="try_title"),
    path("runs/<id:run_id>/explain/", Explain.as_view(), name="explain"),
    path("trials/<id:trial_id>/", OneTrial.as_view(), name="trial"),
    path("sets/<id:set_id>/split/", Split.as_view(), name="split_set"),
]
