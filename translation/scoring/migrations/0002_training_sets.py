from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("scoring", "0001_initial")]

    operations = [migrations.AddField("setup", "training_set_ids", models.JSONField(default=list))]
