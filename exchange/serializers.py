from rest_framework import serializers

from exchange.formats import limits
from exchange.formats.ambiguity import Alternative
from exchange.formats.files import Problem
from exchange.formats.listings import FORMATS, ColumnRole
from exchange.models import Upload, UploadFile
from exchange.preview_contents import (
    FilePreview,
    NewSystem,
    OutputCount,
    Preview,
    PreviewCell,
    PreviewColumn,
    PreviewListing,
    PreviewPart,
    PreviewSet,
)
from web.serializers import ByNameField, serializer_for

ProblemSerializer = serializer_for(Problem)


class UploadFileSerializer(serializers.ModelSerializer):
    class Meta:
        model = UploadFile
        fields = ["id", "name", "size", "holds_pictures"]


class UploadSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text="waiting, importing or imported. A failed import waits again.")
    files = UploadFileSerializer(many=True)
    problems = ProblemSerializer(many=True, help_text="What the import found.")
    sets = serializers.ListField(
        source="set_ids",
        child=serializers.IntegerField(),
        read_only=True,
        help_text="One for each language of the catalogue, or else `listing_set`.",
    )

    class Meta:
        model = Upload
        fields = [
            "id", "project", "kind", "listing_set", "catalogue", "sets", "name", "state", "files",
            "fetch_pictures", "job", "problems", "created_at",
        ]  # fmt: skip


class FilesSerializer(serializers.Serializer):
    files = serializers.ListField(child=serializers.FileField(allow_empty_file=True), allow_empty=False)


class ChoicesSerializer(serializers.Serializer):
    """Only what is sent changes. An empty value is guessed again."""

    name = serializers.CharField(
        max_length=200, required=False, allow_blank=True, help_text="Of the new set."
    )
    fetch_pictures = serializers.BooleanField(required=False)
    file = serializers.CharField(required=False, help_text="Of several files of outputs, the one meant.")
    source_language = serializers.CharField(required=False, allow_blank=True)
    target_language = serializers.CharField(required=False, allow_blank=True, help_text="Or `none`.")
    format = serializers.ChoiceField(list(FORMATS), required=False, allow_blank=True)
    encoding = serializers.CharField(max_length=40, required=False, allow_blank=True)
    sheet = serializers.CharField(max_length=200, required=False, allow_blank=True, trim_whitespace=False)
    header_row = serializers.IntegerField(
        min_value=0, max_value=limits.ROWS, required=False, allow_null=True, help_text="0 for no header."
    )
    roles = ByNameField(
        child=serializers.ChoiceField([role.value for role in ColumnRole]),
        required=False,
        help_text="By column.",
    )
    systems = ByNameField(
        child=serializers.CharField(allow_blank=True), required=False, help_text="Names, by a system's key."
    )
    parts = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Those to read, or `all` that have translations.",
    )
    without_languages = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Target languages that get no set."
    )
    column_languages = ByNameField(child=serializers.CharField(allow_blank=True), required=False)
    column_parts = ByNameField(child=serializers.CharField(allow_blank=True), required=False)
    trust_order = serializers.BooleanField(
        required=False, help_text="Take outputs as they are matched, though they seem out of order."
    )


NewSystemSerializer = serializer_for(
    NewSystem, without=["has_run"], extends="For further listings, the set's run that gets these outputs."
)
ColumnSerializer = serializer_for(PreviewColumn, without=["system"], role=serializers.CharField())
AlternativeSerializer = serializer_for(
    Alternative, roles=serializers.DictField(child=serializers.CharField())
)
FilePreviewSerializer = serializer_for(
    FilePreview,
    without=["choices", "label", "unreadable"],
    file="Empty for listings, whose files are read together.",
    matched="How outputs are matched to listings.",
    columns=ColumnSerializer(many=True),
    systems=NewSystemSerializer(many=True),
    alternatives=AlternativeSerializer(
        many=True,
        help_text="If the file leaves a question. To choose one, send its roles, format or trust_order.",
    ),
)
SampleSerializer = serializer_for(PreviewListing, without=["thumbnail"])
PreviewSetSerializer = serializer_for(
    PreviewSet, without=["systems"], parts=serializer_for(PreviewCell)(many=True)
)
PreviewSerializer = serializer_for(
    Preview,
    without=["pictures_named", "offered", "order", "has_documents"],
    error="Why the upload cannot be confirmed yet. Empty if it can.",
    guessed_languages="`source`, `target`: those that the file does not show.",
    files=FilePreviewSerializer(many=True),
    references="Listings with a reference.",
    pictures="Listings that a picture was found for.",
    pictures_replaced="Those of them whose present picture it replaces.",
    photographs="All the pictures that were found for them.",
    addresses="Pictures that could be fetched.",
    listings="In the first set, where each part of a product is one.",
    languages="All the target languages of a file of listings.",
    parts=serializer_for(PreviewPart)(many=True, help_text="All that its products have."),
    sets=PreviewSetSerializer(many=True, help_text="Those that it becomes."),
    lacking="The set's runs that lack outputs for further listings.",
    outputs=serializer_for(OutputCount)(many=True, help_text="Of outputs: by language, system and part."),
    samples=SampleSerializer(many=True),
    problems=ProblemSerializer(many=True, source="all_problems"),
    line_order=serializers.ListField(child=serializers.CharField(), source="order.statements"),
)
