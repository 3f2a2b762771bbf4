from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("scoring", "0002_one_result_cache"),
    ]

    operations = [
        migrations.AddField(
            model_name="setup",
            name="with_seen",
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
