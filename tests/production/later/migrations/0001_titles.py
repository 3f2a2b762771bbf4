from django.db import migrations, models


def lengthen_set_names(apps, editor):
    """SQLite can alter a column only by copying its table."""
    sets = apps.get_model("listings", "ListingSet")
    longer = models.CharField(max_length=999)
    longer.set_attributes_from_name("name")
    editor.alter_field(sets, sets._meta.get_field("name"), longer)


class Migration(migrations.Migration):
    dependencies = [("accounts", "__latest__"), ("listings", "__latest__")]
    operations = [
        migrations.RunSQL("ALTER TABLE accounts_project RENAME COLUMN created_at TO title"),
        migrations.RunSQL("UPDATE accounts_project SET title = upper(name)"),
        migrations.RunPython(lengthen_set_names),
    ]
