"""A look no longer lists what it saw, since each screen has the number of the first look that saw it."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [
        ("analytics", "0002_one_result_cache"),
        ("analytics", "0004_evaluations_in_the_result_cache"),
        ("analytics", "0005_screens_know_their_look"),
    ]

    operations = [
        migrations.AlterModelTable("StoredLook", None),
        migrations.RemoveField("StoredLook", "listing_ids"),
        migrations.RemoveField("StoredLook", "last_screen_id"),
    ]
