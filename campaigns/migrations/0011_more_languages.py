from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("campaigns", "0010_quotas_and_campaign_runs")]

    # The database knows nothing of choices, so a further language needs no migration.
    operations = [
        migrations.AlterField(
            "campaign", "language", models.CharField(blank=True, choices=settings.LANGUAGES, max_length=10)
        )
    ]
