from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("listings", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="listingset",
            name="revision",
            field=models.PositiveIntegerField(db_default=0, default=0),
        ),
    ]
