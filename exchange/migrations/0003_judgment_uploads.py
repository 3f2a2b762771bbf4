"""Judgment uploads become rows of the one table of uploads."""

from typing import Any

import django.db.models.deletion
from django.core.files.storage import default_storage
from django.core.management.color import no_style
from django.db import migrations, models

CHOICES = (
    *("format", "encoding", "sheet", "score_columns", "lower_is_better"),
    *("source_language", "target_language"),
)


def move_uploads(apps: Any, editor: Any) -> None:
    Upload, UploadFile = (apps.get_model("exchange", name) for name in ("Upload", "UploadFile"))
    earlier = apps.get_model("exchange", "JudgmentUpload").objects.order_by("id")
    if not earlier.exists():
        return
    # The job of a discarded upload still names its id, and can be retried.
    jobs = apps.get_model("worker", "Job").objects.filter(kind__startswith="import_")
    named = [arguments.get("upload_id", 0) for arguments in jobs.values_list("arguments", flat=True)]
    highest = max([0, *named, *Upload.objects.values_list("id", flat=True)])
    for old in earlier:
        # No new id is below its former one, so no later upload can get an id that is a former one.
        upload = Upload.objects.create(
            id=highest + old.pk,
            former_id=old.pk,
            kind="judgments",
            project_id=old.project_id,
            name=old.name,
            choices={name: getattr(old, name) for name in CHOICES},
            job_id=old.job_id,
            campaign_id=old.campaign_id,
            imported=old.campaign_id is not None,
        )
        Upload.objects.filter(pk=upload.pk).update(created_at=old.created_at)
        files = {old.file_name: old.file.name}
        if old.texts_name:
            files[f"texts/{old.texts_name}"] = old.texts.name
        for name, stored in files.items():
            size = default_storage.size(stored) if stored and default_storage.exists(stored) else 0
            UploadFile.objects.create(upload=upload, name=name, file=stored, size=size, holds_pictures=False)
    for statement in editor.connection.ops.sequence_reset_sql(no_style(), [Upload]):
        editor.execute(statement)
    # PostgreSQL alters no table while checks of its new rows are put off.
    editor.connection.check_constraints([Upload._meta.db_table, UploadFile._meta.db_table])


class Migration(migrations.Migration):
    dependencies = [("exchange", "0002_judgment_upload_table")]

    operations = [
        migrations.AlterField(
            model_name="upload",
            name="kind",
            field=models.CharField(
                choices=[
                    ("listings", "Listings"),
                    ("outputs", "Outputs"),
                    ("pictures", "Pictures"),
                    ("judgments", "Judgments"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="upload",
            name="campaign",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="uploads",
                to="campaigns.campaign",
            ),
        ),
        migrations.AddField(
            model_name="upload", name="former_id", field=models.PositiveBigIntegerField(null=True)
        ),
        migrations.RunPython(move_uploads),
        migrations.DeleteModel("JudgmentUpload"),
    ]
