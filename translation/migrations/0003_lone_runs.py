from collections import defaultdict

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def unnumber_lone_runs(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A second run kept its number when the first was deleted."""
    runs = apps.get_model("translation", "Run").objects.using(schema_editor.connection.alias)
    groups, names = defaultdict(list), set()
    for run in runs.filter(published=True).select_related("system"):
        groups[run.listing_set_id, run.system_id].append(run)
        name = run.system.name if run.number == 1 else f"{run.system.name} (run {run.number})"
        names.add((run.listing_set_id, name))
    for run, *others in groups.values():
        if not others and (run.listing_set_id, run.system.name) not in names:
            runs.filter(pk=run.pk).update(number=1)


class Migration(migrations.Migration):
    dependencies = [("translation", "0002_run_order")]
    operations = [migrations.RunPython(unnumber_lone_runs, migrations.RunPython.noop)]
