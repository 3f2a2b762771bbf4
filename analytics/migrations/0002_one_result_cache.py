"""Results move to the worker's cache, where they are computed again."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("analytics", "0001_initial")]

    operations = [migrations.DeleteModel("StoredResult")]
