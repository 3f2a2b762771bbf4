from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def hold_sets(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    database = schema_editor.connection.alias
    sets = apps.get_model("listings", "ListingSet").objects.using(database)
    for study in apps.get_model("study", "Study").objects.using(database).filter(finished_at=None):
        single = [study.sets.get(role) for role in ("test_set", "dev_set", "monolingual_set")]
        set_ids = [*study.sets.get("training_sets", []), *filter(None, single)]
        for each in sets.filter(pk__in=set_ids, published=True):
            study.held_sets.create(listing_set=each)


class Migration(migrations.Migration):
    dependencies = [("study", "0002_held_sets")]

    operations = [migrations.RunPython(hold_sets, migrations.RunPython.noop)]
