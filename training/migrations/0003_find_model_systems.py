from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def find_systems(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A model's system is that of its latest run, whatever it has been renamed to."""
    database = schema_editor.connection.alias
    origins = apps.get_model("training", "Origin").objects.using(database).filter(model__isnull=False)
    models = apps.get_model("training", "TrainedModel").objects.using(database)
    for model, system in dict(origins.order_by("run_id").values_list("model", "run__system")).items():
        models.filter(pk=model).update(system=system)


class Migration(migrations.Migration):
    dependencies = [("training", "0002_model_system")]
    operations = [migrations.RunPython(find_systems, migrations.RunPython.noop)]
