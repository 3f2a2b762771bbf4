from rest_framework import serializers

from exchange.formats import limits
from exchange.formats.listings import FORMATS, Role
from exchange.models import Upload, UploadFile


class ProblemSerializer(serializers.Serializer):
    row = serializers.IntegerField(allow_null=True)
    message = serializers.CharField()


class UploadFileSerializer(serializers.ModelSerializer):
    class Meta:
        model = UploadFile
        fields = ["id", "name", "size", "holds_pictures"]


class UploadSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text="waiting, importing or imported. A failed import waits again.")
    files = UploadFileSerializer(many=True)
    problems = ProblemSerializer(many=True, help_text="What the import found.")

    class Meta:
        model = Upload
        fields = [
            "id", "project", "kind", "listing_set", "name", "state", "files", "fetch_pictures", "job",
            "problems", "created_at",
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
    roles = serializers.DictField(
        child=serializers.ChoiceField([role.value for role in Role]), required=False, help_text="By column."
    )
    systems = serializers.DictField(
        child=serializers.CharField(allow_blank=True), required=False, help_text="Names, by a system's key."
    )
    trust_order = serializers.BooleanField(
        required=False, help_text="Take outputs as they are matched, though they seem out of order."
    )

    def validate(self, attrs: dict) -> dict:
        keys = "".join([*attrs.get("roles", []), *attrs.get("systems", [])])
        serializers.CharField(allow_blank=True).run_validation(keys)  # no database stores NUL or surrogates
        return attrs


class NewSystemSerializer(serializers.Serializer):
    key = serializers.CharField()
    name = serializers.CharField()
    extends = serializers.CharField(help_text="For further listings, the set's run that gets these outputs.")


class ColumnSerializer(serializers.Serializer):
    name = serializers.CharField()
    role = serializers.CharField()
    examples = serializers.ListField(child=serializers.CharField())


class AlternativeSerializer(serializers.Serializer):
    label = serializers.CharField()  # type: ignore[assignment]
    example = serializers.CharField()
    roles = serializers.DictField(child=serializers.CharField())
    format = serializers.CharField()
    trust_order = serializers.BooleanField()


class FilePreviewSerializer(serializers.Serializer):
    file = serializers.CharField(help_text="Empty for listings, whose files are read together.")
    format = serializers.CharField()
    encoding = serializers.CharField()
    sheet = serializers.CharField()
    sheets = serializers.ListField(child=serializers.CharField())
    header_row = serializers.IntegerField(allow_null=True)
    matched = serializers.CharField(help_text="How outputs are matched to listings.")
    columns = ColumnSerializer(many=True)
    systems = NewSystemSerializer(many=True)
    alternatives = AlternativeSerializer(
        many=True,
        help_text="If the file leaves a question. To choose one, send its roles, format or trust_order.",
    )


class SampleSerializer(serializers.Serializer):
    id = serializers.CharField()
    source = serializers.CharField()  # type: ignore[assignment]
    references = serializers.ListField(child=serializers.CharField())
    outputs = serializers.DictField(child=serializers.CharField(allow_null=True))


class PreviewSerializer(serializers.Serializer):
    error = serializers.CharField(help_text="Why the upload cannot be confirmed yet. Empty if it can.")
    name = serializers.CharField()
    source_language = serializers.CharField()
    target_language = serializers.CharField()
    guessed_languages = serializers.ListField(
        child=serializers.CharField(), help_text="`source`, `target`: those that the file does not show."
    )
    files = FilePreviewSerializer(many=True)
    listings = serializers.IntegerField()
    references = serializers.IntegerField(help_text="Listings with a reference.")
    pictures = serializers.IntegerField(help_text="Listings that a picture was found for.")
    addresses = serializers.IntegerField(help_text="Listings whose picture could be fetched.")
    lacking = serializers.ListField(
        child=serializers.CharField(), help_text="The set's runs that lack outputs for further listings."
    )
    samples = SampleSerializer(many=True)
    problems = ProblemSerializer(many=True)
